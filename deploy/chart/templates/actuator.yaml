{{- define "tidegate.actuator.pod" -}}
args:
- --id=$(POD_NAME)
- --system-namespace={{ .Release.Namespace }}
- --activator-service=tidegate-activator
- --activator-ports={{ .Values.activator.ports.first }}-{{ .Values.activator.ports.last }}
{{- include "tidegate.defaultArgs" . }}
{{- include "tidegate.workloadKindArgs" . }}
env:
  {{- include "tidegate.reportSecret" (dict "root" .) | nindent 2 }}
{{- end }}

{{- define "tidegate.actuator.clusterRules" }}
# It reads what decides whether a workload can be scaled safely.
- { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch] }
- { apiGroups: [""], resources: [pods, services, namespaces], verbs: [list, watch] }
- { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch] }
- { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch] }
- { apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], verbs: [update] }
# It reads the use of CPU and memory, for workloads with a target for either.
- { apiGroups: [metrics.k8s.io], resources: [pods], verbs: [list] }
# It marks busy pods with a deletion cost, so that idle ones go first.
- { apiGroups: [""], resources: [pods], verbs: [patch] }
# It routes a Service to the activators.
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete] }
# OpenShift asks for this before it admits a slice with the address of a pod. Elsewhere it grants nothing.
- { apiGroups: [discovery.k8s.io], resources: [endpointslices/restricted], verbs: [create] }
- { apiGroups: [""], resources: [events], verbs: [create, patch] }
{{- range (include "tidegate.workloadKinds" . | fromJson).kinds }}
# It scales each {{ .kind }}, and learns from the CRD which field has the number.
- { apiGroups: [{{ .group }}], resources: [{{ .plural }}], verbs: [list, watch] }
- { apiGroups: [{{ .group }}], resources: [{{ .plural }}/scale], verbs: [update] }
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [{{ .plural }}.{{ .group }}]
  verbs: [get]
{{- end }}
{{- end }}

{{- define "tidegate.actuator.rules" }}
# RBAC cannot limit `create` by name.
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
- { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [tidegate-actuator], verbs: [get, update] }
- { apiGroups: [""], resources: [configmaps], verbs: [create] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [tidegate-state], verbs: [get, patch] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [tidegate-pause], verbs: [list, watch] }
{{- end }}

{{- $this := dict "root" . "component" "actuator" "own" .Values.actuator "usesApi" true }}
{{ include "tidegate.service" (merge (dict "pod" (include "tidegate.actuator.pod" .)) $this) }}
---
{{ include "tidegate.role" (merge (dict "kind" "ClusterRole" "rules" (include "tidegate.actuator.clusterRules" .)) $this) }}
---
{{ include "tidegate.role" (merge (dict "kind" "Role" "rules" (include "tidegate.actuator.rules" .)) $this) }}
