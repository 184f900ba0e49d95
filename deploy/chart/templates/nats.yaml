{{- $own := .Values.nats }}
{{- if $own.enabled }}
{{- include "tidegate.checkNatsReplicas" . }}
{{- include "tidegate.checkNatsVolume" . }}
{{- $config := include "tidegate.natsConfig" . }}
{{- $this := dict "root" . "component" "nats" "own" $own "annotations" (dict "checksum/config" (sha256sum $config)) }}
{{- $selector := include "tidegate.selector" $this }}
{{- $routes := list }}
{{- range until (int $own.replicas) }}
{{- $host := printf "tidegate-nats-%d.tidegate-nats-routes.%s.svc" . $.Release.Namespace }}
{{- $routes = append $routes (printf "nats://route:$(RAW_ROUTE_PASSWORD)@%s:6222" $host) }}
{{- end }}
{{ include "tidegate.accountAndBudget" $this }}
---
apiVersion: v1
kind: ConfigMap
{{ include "tidegate.metadata" $this }}
data:
  nats.conf: | {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "tidegate.metadata" $this }}
spec:
  replicas: {{ $own.replicas }}
  serviceName: tidegate-nats-routes
  # No server is healthy until a majority runs.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    {{- include "tidegate.podMetadata" $this | nindent 4 }}
    spec:
      {{- include "tidegate.podSpec" $this | nindent 6 }}
      containers:
        - name: nats
          image: {{ $own.image | quote }}
          args: [--config, /etc/nats/nats.conf]
          # NATS parses a variable as configuration, where a bare 4e2f is a broken number. Hence the quotes.
          env:
            - name: RAW_POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: POD_NAME, value: "'$(RAW_POD_NAME)'" }
            {{- range list "control" "sidecar" "route" }}
            - name: RAW_{{ upper . }}_PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ include "tidegate.natsSecret" $ | quote }}, key: {{ . }}-password }
            - { name: {{ upper . }}_PASSWORD, value: "'$(RAW_{{ upper . }}_PASSWORD)'" }
            {{- end }}
            - { name: ROUTES, value: {{ toJson $routes | quote }} }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: route, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          # A rollout moves on only once this server's streams have caught up.
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          # Reports need no JetStream leader, so an election must not take servers out of the Service.
          readinessProbe:
            httpGet: { path: "/healthz?js-enabled-only=true", port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: "/healthz?js-enabled-only=true", port: monitor }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $own.resources | nindent 12 }}
          {{- include "tidegate.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: tidegate-nats } }
        {{- if not $own.persistence.enabled }}
        - { name: data, emptyDir: {} }
        {{- end }}
  {{- if $own.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.persistence.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ $own.persistence.size | quote }} }
  {{- end }}
---
apiVersion: v1
kind: Service
{{ include "tidegate.metadata" $this }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: client, port: 4222, targetPort: client, appProtocol: tcp }
---
apiVersion: v1
kind: Service
{{ include "tidegate.metadata" (merge (dict "suffix" "-routes") $this) }}
spec:
  clusterIP: None
  # The servers must find each other in order to become ready.
  publishNotReadyAddresses: true
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: route, port: 6222, targetPort: route, appProtocol: tcp }
{{- if $own.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "tidegate.metadata" $this }}
spec:
  podSelector:
    matchLabels: {{- $selector | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # Sidecars connect from every namespace.
    - ports:
        - { protocol: TCP, port: 4222 }
    - ports:
        - { protocol: TCP, port: 6222 }
      from:
        - podSelector:
            matchLabels: {{- $selector | nindent 14 }}
{{- end }}
{{- end }}
