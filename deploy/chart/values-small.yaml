# For trying Tidegate on one node with 2 CPUs. With one copy of each part, scaling pauses while any of them is down.
activator:
  replicas: 1
  resources:
    requests: { cpu: 50m }
aggregator:
  replicas: 1
  resources:
    requests: { cpu: 25m }
actuator:
  replicas: 1
  resources:
    requests: { cpu: 25m }
injector:
  replicas: 1
gateway:
  replicas: 1
  resources:
    requests: { cpu: 10m }
queueWatcher:
  replicas: 1
  resources:
    requests: { cpu: 10m }
nats:
  replicas: 1
  resources:
    requests: { cpu: 50m }
