// The retry policy for a task whose thread crashed, hung or disconnected. Such a failure is the machine's, never a
// candidate's outcome: the task is retried on another worker, and its submission fails if none is eligible.
import { FeatfarmError } from '../../shared/errors.ts';
import type { Task } from './tasks.ts';
import type { WorkerConnection } from './worker-connection.ts';

/** A lost worker has the lowest penalty, because pre-emption is a more likely cause than the task. */
export const PENALTY = { crash: 4, lostWorker: 1 } as const;

/** Three crashes, or twelve lost workers. */
const MAX_PENALTY = 12;

/** Prevents a task that crashes every worker from being tried on all workers of a large farm. */
const MAX_FAILED_WORKER_COUNT = 12;

const SECONDS_PER_HOUR = 3600;

/** Whether the task may be retried only on workers on which it has not crashed. */
export function hasExhaustedRetries({ penalty }: Task): boolean {
  return penalty >= MAX_PENALTY;
}

/** Returns the `workers` that may run `task` next. Untried workers take precedence, and among them healthy ones. */
export function getEligibleWorkers(
  task: Task,
  workers: readonly WorkerConnection[],
): readonly WorkerConnection[] {
  const { failures } = task;
  if (failures.size === 0) return workers;
  if (failures.size >= MAX_FAILED_WORKER_COUNT) return [];
  const untriedWorkers = workers.filter(({ name }) => !failures.has(name));
  if (untriedWorkers.length === 0) {
    // A worker that was only disconnected stays eligible, however often the task crashed on others.
    const workersWithoutCrash = workers.filter(({ name }) => failures.get(name)!.penalty < PENALTY.crash);
    return workersWithoutCrash.length > 0 || hasExhaustedRetries(task) ? workersWithoutCrash : workers;
  }
  return untriedWorkers.every(({ isFailing }) => isFailing)
    ? untriedWorkers
    : untriedWorkers.filter(({ isFailing }) => !isFailing);
}

/**
 * Returns the tasks that replace `task`. If every worker has failed on it, it is bisected: halves may need less memory
 * or time.
 */
export function createRetryTasks(task: Task, workers: readonly WorkerConnection[]): Task[] {
  const { pending, startIndex, candidateCount, penalty, failures } = task;
  if (candidateCount === 1 || penalty < PENALTY.crash || workers.some(({ name }) => !failures.has(name)))
    return [task];
  const halfCount = Math.ceil(candidateCount / 2);
  return [
    pending.createTask(startIndex, halfCount),
    pending.createTask(startIndex + halfCount, candidateCount - halfCount),
  ];
}

export function createNoWorkerError({ failures }: Task): FeatfarmError {
  const lines = [...failures].map(([name, { reason }]) => `\n  ${name}: ${reason}`);
  return new FeatfarmError(
    `No worker could finish a task, so the run has stopped. Fix the cause or add a worker, then resume the run.${lines.join('')}`,
  );
}

/**
 * Returns the task timeout that applies without --task-timeout. Normal tasks last from microseconds to hours, so it is
 * proportional to the longest finished task of the same submission, and increases with every retry.
 */
export function computeDefaultTimeoutSeconds({ pending, penalty }: Task): number {
  const { maxTaskSeconds } = pending.submission;
  return (
    (1 + penalty) *
    (maxTaskSeconds === undefined ? 24 * SECONDS_PER_HOUR : Math.max(SECONDS_PER_HOUR, 100 * maxTaskSeconds))
  );
}
