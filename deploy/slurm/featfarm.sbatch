#!/bin/bash
# Runs a featfarm command as one Slurm job: a coordinator, and one worker per task.
#
#   sbatch --ntasks=16 --cpus-per-task=8 --mem-per-cpu=2G featfarm.sbatch select ned.train
#
# Submit it from a directory that all nodes share. A job that is requeued repeats the command, which resumes
# the run. One that nears its time limit, or loses all its workers, requeues itself if it has made progress.
#
#SBATCH --job-name=featfarm
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --signal=B:USR1@90
#SBATCH --output=featfarm-%j.out
#SBATCH --error=featfarm-%j.log
#SBATCH --open-mode=append
set -u

featfarm=${FEATFARM:-featfarm}
join_file=featfarm-$SLURM_JOB_ID.join
max_restarts=100

# A worker runs the user's learner only if its own command line names it.
worker_command=("$featfarm" worker --join "$join_file")
previous_argument=
for argument; do
  case $previous_argument in --learner | --python) worker_command+=("$previous_argument" "$argument") ;; esac
  case $argument in --learner=* | --python=*) worker_command+=("$argument") ;; esac
  previous_argument=$argument
done

"$featfarm" "$@" --threads 0 --listen "${FEATFARM_LISTEN:-0.0.0.0:0}" --join-file "$join_file" &
coordinator_pid=$!

# The other workers continue when a worker or its node fails. If all fail, srun is run again, up to 3 times in total.
run_workers() {
  for _ in 1 2 3; do
    srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --no-kill --kill-on-bad-exit=0 --wait=0 "${worker_command[@]}" && return
    sleep 2
  done
  kill -USR1 $$
}
run_workers &

should_requeue=false
stop_coordinator() {
  trap '' USR1
  if "$featfarm" status --join "$join_file" --json | grep -Eq '"results": *[1-9]'; then
    ((${SLURM_RESTART_COUNT:-0} < max_restarts)) && should_requeue=true
  fi
  $should_requeue || echo "The job is not requeued: it has finished no task, or has had $max_restarts restarts." \
    "Give it more --time or --mem-per-cpu, and submit it again." >&2
  kill -TERM "$coordinator_pid"
}
trap stop_coordinator USR1
# On a requeue or cancellation Slurm signals the coordinator too. This shell must keep running until it exits.
trap : TERM

# A signal ends `wait` early, while the coordinator is still saving.
while kill -0 "$coordinator_pid" 2>/dev/null; do wait "$coordinator_pid"; done
wait "$coordinator_pid"
exit_status=$?

if ((exit_status == 0)); then
  rm -f "$join_file" "$join_file.key"
elif $should_requeue; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$exit_status"
