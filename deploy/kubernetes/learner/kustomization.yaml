# Gives the coordinator and the workers the learner in model.py. Build the image with its packages:
#   docker build -f deploy/Dockerfile --build-arg PYTHON_PACKAGES=scikit-learn .
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: featfarm-learner
    files: [model.py]
patches:
  - target: { kind: Job|Deployment }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --learner=python:/learner/model.py:model
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: learner, mountPath: /learner, readOnly: true }
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: learner, configMap: { name: featfarm-learner } }
