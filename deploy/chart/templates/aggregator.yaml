{{- define "tidegate.aggregator.pod" -}}
args:
  - --id=$(POD_NAME)
  {{- with include "tidegate.history" . | fromYaml }}
  - --history-retention={{ .retention }}
  {{- with .mebibytes }}
  - --history-size={{ . }}Mi
  {{- end }}
  {{- end }}
env: {{- include "tidegate.reportSecret" (dict "root" . "checks" true) | nindent 2 }}
{{- end }}

{{- $this := dict "root" . "component" "aggregator" "own" .Values.aggregator }}
{{ include "tidegate.service" (merge (dict "pod" (include "tidegate.aggregator.pod" .)) $this) }}
{{- with .Values.aggregator.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "tidegate.metadata" $this }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tidegate-aggregator }
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }} }
  # Each change hands revisions over, so shrink slowly.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 300 }
{{- end }}
{{- end }}
