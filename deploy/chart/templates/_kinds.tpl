{{- /* The further kinds of workload, each with its group, version and plural, as the list `kinds` in JSON. */}}
{{- define "tidegate.workloadKinds" -}}
{{- $kinds := list }}
{{- range .Values.workloadKinds }}
{{- $parts := splitList "/" .apiVersion }}
{{- $plural := .plural | default (print (lower .kind) "s") }}
{{- $kinds = append $kinds (merge (dict "group" (first $parts) "version" (last $parts) "plural" $plural) .) }}
{{- end }}
{{- toJson (dict "kinds" $kinds) }}
{{- end }}

{{- define "tidegate.workloadKindArgs" -}}
{{- range (include "tidegate.workloadKinds" . | fromJson).kinds }}
- --workload-kind={{ .apiVersion }}/{{ .kind }},plural={{ .plural }}{{ with .templatePath }},template={{ . }}{{ end }}
{{- end }}
{{- end }}
