# kubeadm makes only the certificates and kubeconfigs.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: { advertiseAddress: 10.200.0.1 }
nodeRegistration: { name: node, criSocket: "unix:///run/containerd/containerd.sock" }
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.0 # Or kubeadm would ask the internet.
encryptionAlgorithm: ECDSA-P256
networking: { serviceSubnet: 10.96.0.0/16 }
