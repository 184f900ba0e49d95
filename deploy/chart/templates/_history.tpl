{{- /* `helm upgrade --reuse-values` from a release without `history` leaves that value out. And 0 is not unset. */}}
{{- define "tidegate.historyRetention" -}}
{{- $given := (.Values.history).retention }}
{{- $text := kindIs "invalid" $given | ternary "35d" (toString $given) }}
{{- $hours := mul (regexFind "^[0-9]+" $text | atoi) (hasSuffix "d" $text | ternary 24 1) }}
{{- if or (not (regexMatch "^(0|[1-9][0-9]{0,3}[hd])$" $text)) (gt $hours (mul 400 24)) }}
{{- fail (printf "history.retention must be whole hours or days from 1h to 400d, or 0 to record none, not %q" $text) }}
{{- end }}
{{- $text }}
{{- end }}

{{- /*
The aggregators' `retention` and `mebibytes`, and a `note` for whoever installs.

History gets a quarter of what the volume has beyond 768Mi. At each start JetStream takes 75% of the disk's free space
as its limit, and does not open a stream whose max_bytes no longer fits in that, be it the decisions'. So history must
fit beside their 256Mi even when both are full, when the file system has taken a tenth, and when history takes twice its
size on disk, as it can before NATS compacts a block. Every server of a cluster may hold every stream.

max_file_store would allow more, but a rollback would take it away and leave a server that cannot open its streams.
*/}}
{{- define "tidegate.history" -}}
{{- $mebibyte := 1048576 }}
{{- $othersMebibytes := 768 }}
{{- $volumePerHistory := 4 }}
{{- $usualRevisionBytes := 300000 }}
{{- $history := dict "retention" (include "tidegate.historyRetention" .) }}
{{- $size := (.Values.history).size }}
{{- $wanted := 0 }}
{{- if $size }}
{{- $wanted = div (include "tidegate.bytes" (dict "name" "history.size" "text" $size)) $mebibyte }}
{{- if lt $wanted 1 }}{{ fail (printf "history.size must be at least 1Mi, not %s. To record none, set history.retention=0" $size) }}{{ end }}
{{- end }}

{{- if and .Values.nats.enabled .Values.nats.persistence.enabled }}
{{- $volume := div (include "tidegate.volumeBytes" .) $mebibyte }}
{{- $room := max 0 (div (sub $volume $othersMebibytes) $volumePerHistory) }}
{{- $growing := "see \"Growing the volume\" in docs/upgrading.md" }}
{{- if gt $wanted $room }}
{{- $lines := list
  (printf "history.size is %s, but NATS' volume of %dMi can spare %dMi. With more, NATS could fail to store decisions after a restart." $size $volume $room)
  (printf "Lower history.size or leave it empty, or give NATS a volume of at least %dMi. For one that exists, %s." (add $othersMebibytes (mul $wanted $volumePerHistory)) $growing) }}
{{- fail (join "\n" $lines) }}
{{- end }}
{{- $wanted = $wanted | default $room }}
{{- if not $wanted }}
{{- $_ := set $history "retention" "0" }}
{{- $_ := set $history "note" (printf "No history is recorded, since NATS' volume of %dMi has no room to spare.\nTo keep some, %s." $volume $growing) }}
{{- else if ne $history.retention "0" }}
{{- $revisions := div (mul $wanted $mebibyte) $usualRevisionBytes }}
{{- $_ := set $history "note" (printf "History has %dMi, enough for 35 days of about %d usual workloads.\nFor more, %s." $wanted $revisions $growing) }}
{{- end }}
{{- end }}
{{- set $history "mebibytes" (ternary (toString $wanted) "" (gt $wanted 0)) | toYaml }}
{{- end }}
