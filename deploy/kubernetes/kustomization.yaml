# run.sh applies this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - coordinator.yaml
  - workers.yaml
  - files.yaml
# For a learner of your own, see learner/kustomization.yaml.
# components: [learner]
images:
  # The image that you built from deploy/Dockerfile and pushed.
  - name: featfarm
    newName: registry.example.com/featfarm
    newTag: 0.1.0
secretGenerator:
  - name: featfarm-coordinator
    files: [join.json, join.json.key]
  # Workers do not receive the private key.
  - name: featfarm-worker
    files: [join.json]
