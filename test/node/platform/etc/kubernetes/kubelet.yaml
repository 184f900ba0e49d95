apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: { x509: { clientCAFile: /etc/kubernetes/pki/ca.crt } }
authorization: { mode: AlwaysAllow }
clusterDNS: [10.200.0.1]
clusterDomain: cluster.local
resolvConf: ""
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false

# The machine's settings are not the node's to change, nor its swap and disks the node's to judge.
protectKernelDefaults: true
oomScoreAdj: 0
failSwapOn: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: "0%" }
