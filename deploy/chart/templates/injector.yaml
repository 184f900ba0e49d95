{{- define "tidegate.injector.pod" -}}
{{- $own := .Values.injector }}
args:
- "--listen={{ include "tidegate.host" . }}:8443"
- --system-namespace={{ .Release.Namespace }}
- --service=tidegate-injector
- --certificate-secret=tidegate-injector
- --webhook-configuration=tidegate-injector
- {{ print "--sidecar-image=" (include "tidegate.image" .) | quote }}
- --sidecar-image-pull-policy={{ .Values.image.pullPolicy }}
- {{ print "--sidecar-nats=" (include "tidegate.natsUrl" .) | quote }}
{{- with $own.sidecarSecret }}
- --sidecar-secret={{ . }}
{{- end }}
{{- include "tidegate.defaultArgs" . }}
{{- include "tidegate.workloadKindArgs" . }}
env:
  {{- include "tidegate.reportSecret" (dict "root" .) | nindent 2 }}
  {{- if not $own.sidecarSecret }}
  {{- include "tidegate.natsLogin" (dict "root" . "user" "sidecar" "prefix" "TIDEGATE_SIDECAR_NATS") | nindent 2 }}
  {{- end }}
ports:
  - { name: webhook, containerPort: 8443 }
{{- $keys := include "tidegate.generatedKeys" . }}
{{- if fromJson $keys }}
initContainers:
  - name: generate-secrets
    image: {{ include "tidegate.image" . | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    command: [node, --input-type=module, --eval]
    args: {{ list (.Files.Get "files/generate-secrets.mjs") $keys | toJson }}
    env:
      - { name: NODE_EXTRA_CA_CERTS, value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt }
    resources: {{ toJson $own.resources }}
    {{- include "tidegate.containerSecurity" . | nindent 4 }}
{{- end }}
{{- end }}

{{- define "tidegate.injector.clusterRules" }}
# It publishes its certificate authority.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [tidegate-injector]
  verbs: [get, update]
# It reads a pod's workload for its policy, and its namespace for signs of a mesh.
- { apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get] }
{{- range (include "tidegate.workloadKinds" . | fromJson).kinds }}
- { apiGroups: [{{ .group }}], resources: [{{ .plural }}], verbs: [get] }
{{- end }}
- { apiGroups: [""], resources: [namespaces], verbs: [get] }
# It fits the sidecar's resources to what the namespace allows.
- { apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list] }
{{- if include "tidegate.signsReports" . }}
# It gives each namespace the key with which its sidecars sign their reports.
- { apiGroups: [""], resources: [secrets], resourceNames: [tidegate-report-key], verbs: [create, patch] }
{{- end }}
{{- end }}

{{- define "tidegate.injector.rules" }}
- { apiGroups: [""], resources: [secrets], resourceNames: [tidegate-injector], verbs: [get, update] }
{{- with include "tidegate.generatedKeys" . | fromJson | keys | sortAlpha }}
- { apiGroups: [""], resources: [secrets], resourceNames: {{ toJson . }}, verbs: [get, patch] }
{{- end }}
{{- end }}

{{- $this := dict "root" . "component" "injector" "own" .Values.injector "usesApi" true "withoutNats" true }}
{{ include "tidegate.service" (merge (dict "pod" (include "tidegate.injector.pod" .)) $this) }}
---
{{ include "tidegate.role" (merge (dict "kind" "ClusterRole" "rules" (include "tidegate.injector.clusterRules" .)) $this) }}
---
{{ include "tidegate.role" (merge (dict "kind" "Role" "rules" (include "tidegate.injector.rules" .)) $this) }}
---
apiVersion: v1
kind: Service
{{ include "tidegate.metadata" $this }}
spec:
  selector: {{- include "tidegate.selector" $this | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
