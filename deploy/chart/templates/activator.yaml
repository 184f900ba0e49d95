{{- define "tidegate.activator.pod" -}}
args:
  - --id=$(POD_NAME)
  - --host={{ .Values.listenAddress }}
env: {{- include "tidegate.reportSecret" (dict "root" .) | nindent 2 }}
{{- end }}

{{- $own := .Values.activator }}
{{- $this := dict "root" . "component" "activator" "own" $own }}
{{- if gt (int $own.ports.first) (int $own.ports.last) }}{{ fail "activator.ports.first is above activator.ports.last" }}{{ end }}
{{ include "tidegate.service" (merge (dict "pod" (include "tidegate.activator.pod" .)) $this) }}
---
# The actuator finds the activators here. Requests reach them through each workload's own Service.
apiVersion: v1
kind: Service
{{ include "tidegate.metadata" $this }}
spec:
  clusterIP: None
  ipFamilyPolicy: {{ ternary "PreferDualStack" "SingleStack" (contains ":" .Values.listenAddress) }}
  selector: {{- include "tidegate.selector" $this | nindent 4 }}
  ports:
    - { name: admin, port: 9090, targetPort: admin }
{{- if $own.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "tidegate.metadata" $this }}
spec:
  podSelector:
    matchLabels: {{- include "tidegate.selector" $this | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - { protocol: TCP, port: {{ $own.ports.first }}, endPort: {{ $own.ports.last }} }
      {{- with $own.networkPolicy.from }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports:
        - { protocol: TCP, port: 9090 }
      from:
        - podSelector:
            matchLabels: {{- include "tidegate.selector" (dict "component" "actuator") | nindent 14 }}
        {{- $own.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toYaml | nindent 8 }}
{{- end }}
