---
apiVersion: v1
kind: PersistentVolume
metadata: { name: volume-NUMBER }
spec:
  storageClassName: standard
  accessModes: [ReadWriteOnce]
  capacity: { storage: 10Gi }
  local: { path: /var/lib/volumes/NUMBER }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kubernetes.io/hostname, operator: Exists }]
