# Scale at any time:  kubectl scale deployment featfarm-worker --replicas=32
# A Deployment replaces evicted workers, which a Job would count as done; run.sh deletes it at the end.
# A worker listens on no port and needs no probe: it exits if it cannot work.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: featfarm-worker
spec:
  replicas: 4
  selector:
    matchLabels: { app: featfarm, role: worker }
  template:
    metadata:
      labels: { app: featfarm, role: worker }
    spec:
      automountServiceAccountToken: false
      # Time to finish the running tasks. Unfinished tasks are reassigned to another worker.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: featfarm
          args: [worker, --join=/join/join.json, --stay]
          # The CPU limit sets the number of threads.
          resources:
            requests: { cpu: '4', memory: 4Gi }
            limits: { cpu: '4', memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: join, mountPath: /join, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: join
          # Mode 0440.
          secret: { secretName: featfarm-worker, defaultMode: 288 }
        - name: tmp
          emptyDir: {}
