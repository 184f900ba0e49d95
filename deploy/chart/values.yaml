# One image holds every service and the sidecar. None is published: build it from deploy/Dockerfile.
image:
  repository: tidegate
  tag: "" # The chart's appVersion.
  digest: "" # Wins over the tag.
  pullPolicy: IfNotPresent
# For Tidegate's own pods. Nodes must be able to pull the sidecar in every namespace that uses it.
imagePullSecrets: []

# Policy for workloads that do not set the key themselves: any key of docs/policy.md. `null` removes one.
defaults:
  min-scale: 1 # So that zero is a choice.
  max-scale: 100
  max-scale-limit: 1000 # No workload may set a higher max-scale.

# Kinds to scale beside Deployments and StatefulSets. Each needs a scale subresource. See docs/workload-kinds.md.
workloadKinds: []
#  - { apiVersion: argoproj.io/v1alpha1, kind: Rollout }
#  - { apiVersion: example.com/v1, kind: Factory, plural: factories, templatePath: spec.worker.template }

# Signatures keep one namespace's sidecars from reporting for another's workloads. See docs/tenants.md.
reports:
  # optional: reports are signed, and those of older sidecars, which are not, still count.
  # required: unsigned reports are dropped. Only this keeps namespaces apart.
  # disabled: nothing is signed, and Tidegate writes no Secret outside its own namespace.
  signatures: optional
  # With the key `secret`, of 32 characters or more. If empty, it is generated in the Secret tidegate-reports.
  existingSecret: ""

# What is kept in NATS of each revision's past. Lowering either value deletes what no longer fits. See docs/history.md.
history:
  retention: 35d # In whole hours or days, from 1h to 400d. 0 records none.
  # The room for all revisions together; a usual one takes 300 KB. If empty, it is the most that NATS' volume can
  # spare, which is 320Mi of 2Gi. With no such volume it stays as NATS has it, and is 512Mi at first.
  size: ""

logLevel: info
listenAddress: 0.0.0.0 # "::" on an IPv6 or dual-stack cluster.
prometheusAnnotations: true # Puts prometheus.io/scrape and prometheus.io/port on the services' pods.

# For all of Tidegate's pods, NATS included. Each also takes these under its own name, which wins.
pods:
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: [] # If empty, copies prefer different nodes and zones.
  priorityClassName: ""
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile:
      type: RuntimeDefault

# Every service also takes extraArgs, env, envFrom, volumes, volumeMounts and serviceAccountAnnotations.
activator:
  replicas: 2
  resources:
    requests: { cpu: 200m, memory: 128Mi }
    limits: { memory: 1Gi }
  # Each port of a workload's Services gets one of these, for life.
  ports: { first: 20000, last: 29999 }
  # Longer than the longest request that a stopping activator should finish, the wait for a pod included.
  terminationGracePeriodSeconds: 330
  networkPolicy:
    enabled: true
    # Who may send requests through the activator, as NetworkPolicy peers. Empty means anyone.
    # A workload that admits the activator admits all of these.
    from: []
    # Who may reach /metrics besides the actuator. Empty means any pod in the cluster.
    metricsFrom: []

aggregator:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 1Gi }
  # An HPA on CPU in place of `replicas`. It needs metrics-server.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    targetCPUUtilizationPercentage: 70

actuator:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 1Gi }

injector:
  replicas: 2
  resources:
    # On a busy node its share of the CPU follows its request, and a late answer means a pod without a sidecar.
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 256Mi }
  # With Ignore, a pod starts without a sidecar while the injector is down. With Fail, labelled pods wait for it.
  failurePolicy: Ignore
  namespaceSelector: {}
  # Sidecars read their NATS credential from a Secret of this name in their own namespace, which you
  # distribute. Otherwise the injector writes it into each pod's environment.
  sidecarSecret: ""

gateway:
  enabled: true
  replicas: 2
  resources:
    requests: { cpu: 50m, memory: 96Mi }
    limits: { memory: 512Mi }
  existingSecret: "" # With the key `token`. If empty, a token is generated in the Secret tidegate-gateway.
  tlsSecret: "" # With the keys tls.crt and tls.key.
  service:
    type: ClusterIP
    annotations: {}

queueWatcher:
  enabled: true
  replicas: 2
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  # The servers that a workload's queue-uri or query-server may name, as SCHEME://HOST:PORT. Empty allows none.
  allow: []
  # A Secret whose key `allow` lists more of them, with white space between. These may hold USER:PASSWORD@.
  allowSecret: ""
  # A Secret whose keys become the watcher's environment, such as AWS_ACCESS_KEY_ID.
  credentialsSecret: ""
  # A Secret whose keys become files in /etc/tidegate/servers, for an entry's token-file, ca-file and the like.
  filesSecret: ""

nats:
  # false uses the server under `external`.
  enabled: true
  image: nats:2.11-alpine
  replicas: 3 # 1, 3 or 5
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  persistence:
    enabled: true
    size: 2Gi # To change it later, see docs/upgrading.md.
    storageClassName: ""
  # With the keys control-password, sidecar-password and route-password.
  # If empty, they are generated in the Secret tidegate-nats.
  existingSecret: ""
  # Lets only NATS pods reach the port that its servers cluster on.
  networkPolicy:
    enabled: true
  extraConfig: ""

  # Your own NATS, 2.9 or later, with JetStream.
  external:
    url: "" # nats://HOST:PORT or tls://HOST:PORT, or several with commas between
    streamReplicas: 3
    # With any of the keys control-user, control-password, control-token, sidecar-user, sidecar-password
    # and sidecar-token.
    existingSecret: ""
    # The keys of that Secret that hold files for Tidegate's services.
    credsKey: ""
    caKey: ""
    certKey: ""
    keyKey: ""
