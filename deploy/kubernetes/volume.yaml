# The data and the store. The kustomization omits this claim, so that `kubectl delete -k .` keeps them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: featfarm-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 10Gi }
