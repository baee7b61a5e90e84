// The messages between a worker's main thread and its compute threads.
import type { Assignment, WireOutcome } from '../../shared/protocol/messages.ts';
import type { UserLearner } from './offers.ts';
import type { SharedDataset } from './shared-dataset.ts';

/** A thread's `workerData`. It is fixed at startup, so a coordinator cannot add learners to it. */
export interface ThreadData {
  /** The learner to load ahead of the first task. */
  readonly learner: string;
  readonly userLearners: readonly UserLearner[];
}

/** Indexes into `ThreadTask.flags`, which both threads can access while the task runs. */
export const CANCELLED_FLAG_INDEX = 0;
export const RUNNING_FLAG_INDEX = 1;

export interface TaskInputs {
  readonly dataset: SharedDataset;
  readonly split: Uint8Array;
  readonly attachment?: Uint8Array;
}

export interface ThreadTask extends TaskInputs {
  readonly assignment: Assignment;
  readonly flags: Uint8Array;
}

export interface ThreadResult {
  readonly seconds: number;
  /** Empty if the task was cancelled. */
  readonly outcomes: ThreadOutcome[];
}

export type ThreadOutcome = Partial<Omit<WireOutcome, 'payload'> & { payload: Uint8Array }>;
