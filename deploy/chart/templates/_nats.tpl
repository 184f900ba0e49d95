{{- define "tidegate.natsUrl" -}}
{{- if .Values.nats.enabled -}}
nats://tidegate-nats.{{ .Release.Namespace }}.svc:4222
{{- else -}}
{{ required "nats.enabled is false, so nats.external.url must name your NATS server" .Values.nats.external.url }}
{{- end }}
{{- end }}

{{- define "tidegate.natsSecret" -}}
{{ .Values.nats.existingSecret | default "tidegate-nats" }}
{{- end }}

{{- /* The variables that log `user` (control or sidecar) in to NATS. Their names start with `prefix`. */}}
{{- define "tidegate.natsLogin" -}}
{{- $nats := .root.Values.nats }}
{{- if $nats.enabled }}
- name: {{ .prefix }}_USER
  value: {{ .user }}
- name: {{ .prefix }}_PASSWORD
  valueFrom:
    secretKeyRef: { name: {{ include "tidegate.natsSecret" .root | quote }}, key: {{ .user }}-password }
{{- else if $nats.external.existingSecret }}
{{- range list "user" "password" "token" }}
- name: {{ $.prefix }}_{{ upper . }}
  valueFrom:
    secretKeyRef: { name: {{ $nats.external.existingSecret | quote }}, key: {{ $.user }}-{{ . }}, optional: true }
{{- end }}
{{- end }}
{{- end }}

{{- /* What a service needs to reach NATS, as the `args`, `env`, `volumes` and `volumeMounts` of its pod. */}}
{{- define "tidegate.natsClient" -}}
{{- $nats := .Values.nats }}
{{- $files := dict }}
{{- if not $nats.enabled }}
{{- range $kind := list "creds" "ca" "cert" "key" }}
{{- with get $nats.external (print $kind "Key") }}{{ $_ := set $files $kind . }}{{ end }}
{{- end }}
{{- end }}
args:
  - {{ print "--nats=" (include "tidegate.natsUrl" .) | quote }}
  {{- range $kind, $_ := $files }}
  - --nats-{{ $kind }}=/etc/tidegate/nats/{{ $kind }}
  {{- end }}
env:
  # A variable, since only the services that create streams have the flag.
  - { name: TIDEGATE_NATS_REPLICAS, value: "{{ ternary $nats.replicas $nats.external.streamReplicas $nats.enabled }}" }
  {{- include "tidegate.natsLogin" (dict "root" . "user" "control" "prefix" "TIDEGATE_NATS") | nindent 2 }}
{{- if $files }}
volumeMounts:
  - { name: nats, mountPath: /etc/tidegate/nats, readOnly: true }
volumes:
  - name: nats
    secret:
      secretName: {{ required "nats.external names keys, so it needs an existingSecret" $nats.external.existingSecret | quote }}
      items:
        {{- range $kind, $key := $files }}
        - { key: {{ $key | quote }}, path: {{ $kind }} }
        {{- end }}
{{- end }}
{{- end }}

{{- define "tidegate.natsConfig" -}}
server_name: $POD_NAME
port: 4222
http_port: 8222

jetstream {
  store_dir: /data
}

authorization {
  users: [
    {
      user: control
      password: $CONTROL_PASSWORD
      permissions: {
        publish: { allow: ["tidegate.>", "$JS.API.>", "$KV.tidegate-registry.>", "$KV.tidegate-checkpoints.>", "_INBOX.>"] }
        subscribe: { allow: ["tidegate.>", "_INBOX.>"] }
      }
    }
    # Every workload holds this one, so it can only report load.
    {
      user: sidecar
      password: $SIDECAR_PASSWORD
      permissions: { publish: { allow: ["tidegate.stats.>"] }, subscribe: { deny: [">"] } }
    }
  ]
}
{{- if gt (int .Values.nats.replicas) 1 }}

cluster {
  name: tidegate
  port: 6222
  # Clients should come back through the Service, not to the address of a pod that has gone.
  no_advertise: true
  authorization { user: route, password: $ROUTE_PASSWORD }
  routes: $ROUTES
}
{{- end }}
{{- with .Values.nats.extraConfig }}

{{ . }}
{{- end }}
{{- end }}

{{- /* How many servers wrote what is stored, or 0. Without a cluster to ask, as in `helm template`, it is 0. */}}
{{- define "tidegate.storedNatsReplicas" -}}
{{- $count := 0 }}
{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace "tidegate-nats" }}
{{- /* Its routes, since someone may have scaled it by hand. */}}
{{- range (first .spec.template.spec.containers).env }}
{{- if eq .name "ROUTES" }}{{ $count = len (fromJsonArray .value) }}{{ end }}
{{- end }}
{{- else }}
{{- /* Volumes outlive an uninstall. */}}
{{- range $size := ternary (list 1 3 5) (list) .Values.nats.persistence.enabled }}
{{- if lookup "v1" "PersistentVolumeClaim" $.Release.Namespace (printf "data-tidegate-nats-%d" (sub $size 1)) }}{{ $count = $size }}{{ end }}
{{- end }}
{{- end }}
{{- $count }}
{{- end }}

{{- /*
A lone server may not open a cluster's streams, a cluster drops a lone server's, and three servers that are left of
five have no majority as soon as one restarts. Only from three to five does NATS carry its streams over.
*/}}
{{- define "tidegate.checkNatsReplicas" -}}
{{- $stored := int (include "tidegate.storedNatsReplicas" .) }}
{{- $wanted := int .Values.nats.replicas }}
{{- if not (or (eq $stored 0 $wanted) (and (eq $stored 3) (eq $wanted 5))) }}
{{- $lines := list
  (printf "nats.replicas cannot go from %d to %d on the storage that NATS has now." $stored $wanted)
  (printf "Set nats.replicas=%d, or empty that storage and run this command again:" $stored)
  (printf "  kubectl -n %s delete statefulset,pvc -l app.kubernetes.io/name=tidegate,app.kubernetes.io/component=nats" .Release.Namespace)
  "Past decisions are then lost. Running pods keep their traffic, but nothing is scaled or woken until NATS is back." }}
{{- fail (join "\n" $lines) }}
{{- end }}
{{- end }}
