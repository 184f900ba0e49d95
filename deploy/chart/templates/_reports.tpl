{{- /* `helm upgrade --reuse-values` from a release without `reports` leaves that value out. */}}
{{- define "tidegate.signatures" -}}
{{ (.Values.reports).signatures | default "optional" }}
{{- end }}

{{- /* Not empty where reports are signed. */}}
{{- define "tidegate.signsReports" -}}
{{ if ne (include "tidegate.signatures" .) "disabled" }}true{{ end }}
{{- end }}

{{- /* The variables of a service that signs reports or hands out keys, and with `checks`, of the one that checks them. */}}
{{- define "tidegate.reportSecret" -}}
{{- if include "tidegate.signsReports" .root }}
{{- $secret := (.root.Values.reports).existingSecret | default "tidegate-reports" | quote }}
- name: TIDEGATE_REPORT_SECRET
  valueFrom:
    secretKeyRef: { name: {{ $secret }}, key: secret }
{{- if .checks }}
- name: TIDEGATE_FORMER_REPORT_SECRET
  valueFrom:
    secretKeyRef: { name: {{ $secret }}, key: former-secret, optional: true }
- { name: TIDEGATE_REQUIRE_SIGNATURES, value: "{{ eq (include "tidegate.signatures" .root) "required" }}" }
{{- end }}
{{- end }}
{{- end }}
