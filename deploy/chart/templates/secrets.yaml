{{- /* The keys that the injector's init container generates, by Secret, as JSON. */}}
{{- define "tidegate.generatedKeys" -}}
{{- $keys := dict }}
{{- if and .Values.nats.enabled (not .Values.nats.existingSecret) }}
{{- $_ := set $keys "tidegate-nats" (list "control-password" "sidecar-password" "route-password") }}
{{- end }}
{{- if and .Values.gateway.enabled (not .Values.gateway.existingSecret) }}
{{- $_ := set $keys "tidegate-gateway" (list "token") }}
{{- end }}
{{- if and (include "tidegate.signsReports" .) (not (.Values.reports).existingSecret) }}
{{- $_ := set $keys "tidegate-reports" (list "secret") }}
{{- end }}
{{- toJson $keys }}
{{- end }}

{{- range $name := include "tidegate.generatedKeys" . | fromJson | keys | sortAlpha | concat (list "tidegate-injector") }}
---
# Filled in the cluster, by the injector's pods.
apiVersion: v1
kind: Secret
{{ include "tidegate.metadata" (dict "root" $ "component" (trimPrefix "tidegate-" $name)) }}
  {{- if eq $name "tidegate-reports" }}
  annotations:
    # Running sidecars hold keys that came from it. After a rollback and a second upgrade they must still be valid.
    helm.sh/resource-policy: keep
  {{- end }}
type: Opaque
{{- end }}
