# A pod for copying files to the volume. run.sh deletes it after the copy.
apiVersion: v1
kind: Pod
metadata:
  name: featfarm-files
  labels: { role: files }
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: files
      image: featfarm
      command: [sleep, infinity]
      resources:
        requests: { cpu: 100m, memory: 64Mi }
        limits: { cpu: '1', memory: 256Mi }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: data, mountPath: /data }
  volumes:
    - name: data
      persistentVolumeClaim: { claimName: featfarm-data }
