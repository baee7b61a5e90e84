#!/bin/bash
# run.sh [FILE]...
# Copies the files to /data on the volume, runs the search in coordinator.yaml, and prints its log and result.
# It then removes the workers, and exits with status 0 only if the search succeeded. The store is kept, so
# running it again resumes the search, or starts an edited one with the cached scores.
set -euo pipefail
script_directory=$(dirname "$0")
job=job/featfarm-coordinator

[ -e "$script_directory/join.json" ] ||
  "${FEATFARM:-featfarm}" credentials --join-file "$script_directory/join.json" --advertise featfarm-coordinator:7070

# A Job's template cannot be edited, and its pod must release the volume.
kubectl delete "$job" pod/featfarm-files --ignore-not-found --cascade=foreground
kubectl apply -f "$script_directory/volume.yaml"

if (($# > 0)); then
  kubectl apply -k "$script_directory" --selector role=files
  kubectl wait pod/featfarm-files --for=condition=Ready --timeout=10m
  # `kubectl cp` parses a file name with a colon as POD:PATH, so tar is used instead.
  for file; do
    tar -C "$(dirname -- "$file")" -chf - "./$(basename -- "$file")" |
      kubectl exec -i featfarm-files -- tar -C /data -xf -
  done
  kubectl delete pod/featfarm-files
fi

kubectl apply -k "$script_directory" --selector 'role!=files'
echo "Follow the search with: kubectl logs -f $job"

# `kubectl wait` accepts one condition, and waiting for Complete would not return on a failure.
conditions=
until [[ $conditions =~ Complete|Failed ]]; do
  sleep 2
  # A deleted Job counts as failed, but a failed API request is retried.
  job_status=$(kubectl get "$job" --ignore-not-found -o 'jsonpath={.kind} {.status.conditions[?(@.status=="True")].type}') ||
    continue
  conditions=${job_status:-Failed}
done

kubectl delete deployment/featfarm-worker --ignore-not-found
kubectl logs --selector app=featfarm,role=coordinator --tail=-1 || true
[[ $conditions =~ Complete ]]
