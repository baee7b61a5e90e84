// Runs in a compute thread: evaluates a task's candidates and returns their outcomes.
import { setImmediate } from 'node:timers/promises';
import type { Dataset } from '../../shared/data/dataset.ts';
import { getErrorMessage } from '../../shared/errors.ts';
import { findRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { MAX_CACHED_SPLITS_PER_THREAD, MAX_TEXT_LENGTH } from '../../shared/protocol/limits.ts';
import { MachineError } from '../../shared/protocol/machine-error.ts';
import type { TaskRequest } from '../../shared/tasks/task.ts';
import { LruCache } from '../../shared/util/lru-cache.ts';
import type { Learner, TrainTestSplit } from '../learners/learner.ts';
import { performTask } from '../tasks/perform.ts';
import { openDataset } from './shared-dataset.ts';
import {
  CANCELLED_FLAG_INDEX,
  RUNNING_FLAG_INDEX,
  type ThreadOutcome,
  type ThreadResult,
  type ThreadTask,
} from './thread-task.ts';

/** The datasets that this thread has opened. An entry is removed after the worker evicts the dataset. */
const datasetCache = new LruCache<string, { data: Dataset; evicted: Uint8Array }>(
  MAX_CACHED_SPLITS_PER_THREAD,
);
const splitCache = new LruCache<string, TrainTestSplit>(MAX_CACHED_SPLITS_PER_THREAD);

function removeEvictedDatasets(): void {
  for (const [hash, { evicted }] of [...datasetCache])
    if (Atomics.load(evicted, 0) === 1) datasetCache.delete(hash);
  const cachedDatasets = new Set([...datasetCache.values()].map(({ data }) => data));
  for (const [key, { data }] of [...splitCache]) if (!cachedDatasets.has(data)) splitCache.delete(key);
}

function getTrainTestSplit({ assignment, dataset, split }: ThreadTask): TrainTestSplit {
  const { data } = datasetCache.getOrInsertComputed(assignment.dataset, () => {
    removeEvictedDatasets();
    return { data: openDataset(assignment.dataset, dataset), evicted: dataset.evicted };
  });
  const key = assignment.dataset + assignment.split;
  return splitCache.getOrInsertComputed(key, () => ({
    data,
    train: findRows(split, TRAIN),
    test: findRows(split, TEST),
  }));
}

/** Throws if `error` may be specific to this machine. A kernel whose memory cannot grow traps with a RuntimeError. */
function rethrowIfMachineError(error: unknown): void {
  if (!(error instanceof Error)) return;
  if (error instanceof MachineError || 'syscall' in error) throw error;
  if (error instanceof RangeError ? /alloc|memory/i.test(error.message) : error.name === 'RuntimeError')
    throw new MachineError(`Probably out of memory: ${error.message}`);
}

/** Returns one outcome per candidate, or fewer if `task` is cancelled. */
async function evaluateCandidates(
  task: ThreadTask,
  learner: Learner,
  candidates: readonly LearnerCandidate[],
): Promise<ThreadOutcome[]> {
  const isCancelled = (): boolean => Atomics.load(task.flags, CANCELLED_FLAG_INDEX) === 1;
  const outcomes: ThreadOutcome[] = [];
  if (isCancelled()) return outcomes;
  try {
    const request = JSON.parse(task.assignment.request) as TaskRequest;
    for await (const outcome of performTask(
      learner,
      getTrainTestSplit(task),
      candidates,
      request,
      task.attachment,
    )) {
      outcomes.push(outcome);
      if (isCancelled()) break;
    }
    return outcomes;
  } catch (error) {
    rethrowIfMachineError(error);
    if (candidates.length === 1)
      return [{ error: getErrorMessage(error).slice(0, MAX_TEXT_LENGTH) || 'Unknown error' }];
    // Candidates share computation, so any remaining candidate may have caused the error. Bisection isolates it.
    const remainingCandidates = candidates.slice(outcomes.length);
    const middle = Math.ceil(remainingCandidates.length / 2);
    const halves = [remainingCandidates.slice(0, middle), remainingCandidates.slice(middle)].filter(
      (half) => half.length > 0,
    );
    for (const half of halves) outcomes.push(...(await evaluateCandidates(task, learner, half)));
    return outcomes;
  }
}

async function runTask(task: ThreadTask, learnerPromise: Promise<Learner>): Promise<ThreadResult> {
  Atomics.store(task.flags, RUNNING_FLAG_INDEX, 1);
  const learner = await learnerPromise;
  const startMs = performance.now();
  const candidates = JSON.parse(task.assignment.candidates) as LearnerCandidate[];
  const outcomes = await evaluateCandidates(task, learner, candidates);
  Atomics.store(task.flags, RUNNING_FLAG_INDEX, 0);
  const seconds = (performance.now() - startMs) / 1000;
  return { seconds, outcomes: outcomes.length === candidates.length ? outcomes : [] };
}

/** Terminates the thread, whose kernels may be inconsistent. Piscina then rejects its tasks and starts another. */
function crashThread(error: unknown): Promise<never> {
  return new Promise(() =>
    process.nextTick(() => {
      throw error;
    }),
  );
}

/** Returns the function that Piscina calls for each task. `preloadedLearner` starts loading before the first task. */
export function createTaskRunner(
  loadLearner: (learner: string) => Promise<Learner>,
  preloadedLearner: string,
): (task: ThreadTask) => Promise<ThreadResult> {
  const learners = new Map<string, Promise<Learner>>();
  const getLearner = (name: string): Promise<Learner> =>
    learners.getOrInsertComputed(name, () => loadLearner(name));
  // A load failure is reported by the first task that needs this learner.
  getLearner(preloadedLearner).catch(() => undefined);
  // Tasks run sequentially, because a learner may await another process and is not reentrant.
  let previousTask: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = previousTask.then(async () => {
      // Yields to the event loop, so that the previous task's result is posted first.
      await setImmediate();
      return runTask(task, getLearner(task.assignment.learner)).catch(crashThread);
    });
    previousTask = result.catch(() => undefined);
    return result;
  };
}
