{{- /* The Kubernetes quantity `text`, in bytes. `name` is the value that it came from. */}}
{{- define "tidegate.bytes" -}}
{{- $number := regexFind "^[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?" .text }}
{{- $units := dict "n" 1e-9 "u" 1e-6 "m" 1e-3 "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18 }}
{{- $bytes := 1 }}
{{- range list "Ki" "Mi" "Gi" "Ti" "Pi" "Ei" }}{{ $bytes = mul $bytes 1024 }}{{ $_ := set $units . $bytes }}{{ end }}
{{- $unit := get $units (trimPrefix $number .text) }}
{{- if not (and $number $unit) }}{{ fail (printf "%s must be a quantity such as 512Mi or 2Gi, not %q" .name .text) }}{{ end }}
{{- mulf (float64 $number) $unit | ceil | int64 }}
{{- end }}

{{- define "tidegate.wantedVolumeBytes" -}}
{{ include "tidegate.bytes" (dict "name" "nats.persistence.size" "text" .Values.nats.persistence.size) }}
{{- end }}

{{- /* What NATS' smallest volume holds. A claim that exists does not grow with the value, so it may be less. */}}
{{- define "tidegate.volumeBytes" -}}
{{- $least := include "tidegate.wantedVolumeBytes" . }}
{{- range until (int .Values.nats.replicas) }}
{{- with lookup "v1" "PersistentVolumeClaim" $.Release.Namespace (printf "data-tidegate-nats-%d" .) }}
{{- $size := dig "status" "capacity" "storage" .spec.resources.requests.storage . }}
{{- $least = min $least (include "tidegate.bytes" (dict "name" .metadata.name "text" $size)) }}
{{- end }}
{{- end }}
{{- $least }}
{{- end }}

{{- /* Kubernetes refuses the change too, but only when the rest of the upgrade has been applied, and names no fix. */}}
{{- define "tidegate.checkNatsVolume" -}}
{{- $own := .Values.nats.persistence }}
{{- $held := lookup "apps/v1" "StatefulSet" .Release.Namespace "tidegate-nats" }}
{{- range $own.enabled | ternary (dig "spec" "volumeClaimTemplates" list $held) list }}
{{- $size := .spec.resources.requests.storage }}
{{- if ne (include "tidegate.bytes" (dict "name" "the claim's size" "text" $size)) (include "tidegate.wantedVolumeBytes" $) }}
{{- $lines := list
  (printf "nats.persistence.size cannot go from %s to %s by itself, since Kubernetes does not let a StatefulSet's volumes change." $size $own.size)
  (printf "Set nats.persistence.size=%s, or follow \"Growing the volume\" in docs/upgrading.md, which keeps all that is stored." $size)
  "A volume can shrink only by being emptied, as \"Changing the chart's NATS\" on that page says." }}
{{- fail (join "\n" $lines) }}
{{- end }}
{{- end }}
{{- end }}
