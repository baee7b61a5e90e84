apiVersion: v1
kind: Service
metadata:
  name: featfarm-coordinator
spec:
  selector: { app: featfarm, role: coordinator }
  ports:
    - { name: farm, port: 7070 }
---
# Every new pod repeats the command on the same volume, which resumes the run.
apiVersion: batch/v1
kind: Job
metadata:
  name: featfarm-coordinator
spec:
  backoffLimit: 10
  # The old pod saves its results and terminates before the next one starts.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # Pre-emption and eviction do not count toward backoffLimit.
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      # Exit status 2 means invalid usage or input, which a retry cannot fix.
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    metadata:
      labels: { app: featfarm, role: coordinator }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: featfarm
          args:
            # Your search. The files that you give run.sh are under /data.
            - select
            - /app/examples/pumps.csv
            - --max-features=6
            # The farm.
            - --db=/data/featfarm.db
            - --threads=0
            - --listen=0.0.0.0:7070
            - --join-file=/join/join.json
            - --metrics=0.0.0.0:9464
          ports:
            - { name: farm, containerPort: 7070 }
            - { name: metrics, containerPort: 9464 }
          # The kubelet's gRPC probe does not support TLS, so the probes use the TCP port and the metrics endpoint.
          readinessProbe:
            tcpSocket: { port: farm }
            periodSeconds: 2
          # Reading a large file blocks the coordinator's event loop, so this allows ten minutes.
          livenessProbe:
            httpGet: { port: metrics, path: /metrics }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 20
          resources:
            requests: { cpu: '1', memory: 2Gi }
            limits: { cpu: '2', memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: join, mountPath: /join, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: featfarm-data }
        - name: join
          # Mode 0440.
          secret: { secretName: featfarm-coordinator, defaultMode: 288 }
        - name: tmp
          emptyDir: {}
