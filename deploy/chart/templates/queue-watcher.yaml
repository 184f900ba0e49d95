{{- define "tidegate.queueWatcher.pod" -}}
{{- $own := .Values.queueWatcher }}
env:
  {{- include "tidegate.reportSecret" (dict "root" .) | nindent 2 }}
  {{- $allow := $own.allow }}
  {{- with $own.allowSecret }}
  {{- $allow = append $allow "$(SECRET_ALLOW)" }}
  - name: SECRET_ALLOW
    valueFrom:
      secretKeyRef: { name: {{ quote . }}, key: allow }
  {{- end }}
  {{- with $allow }}
  - { name: TIDEGATE_ALLOW, value: {{ join " " . | quote }} }
  {{- end }}
{{- with $own.credentialsSecret }}
envFrom:
  - secretRef: { name: {{ quote . }} }
{{- end }}
{{- with $own.filesSecret }}
volumes:
  - name: server-files
    secret: { secretName: {{ quote . }} }
volumeMounts:
  - { name: server-files, mountPath: /etc/tidegate/servers, readOnly: true }
{{- end }}
{{- end }}

{{- $own := .Values.queueWatcher }}
{{- if $own.enabled }}
{{- $pod := include "tidegate.queueWatcher.pod" . }}
{{ include "tidegate.service" (dict "root" . "component" "queue-watcher" "own" $own "pod" $pod) }}
{{- end }}
