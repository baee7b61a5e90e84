import type { Blob, PackedDataset } from '../../shared/data/pack.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { Outcome, TaskRequest } from '../../shared/tasks/task.ts';

/** Candidates to evaluate on one split. The scheduler partitions them into tasks. */
export interface Work {
  readonly dataset: PackedDataset;
  readonly split: Blob;
  readonly learner: string;
  /** Identifies the learner's code. A worker that offers the learner with a different fingerprint is refused. */
  readonly fingerprint: string;
  readonly request: TaskRequest;
  /** An additional input of `request`, such as residuals. */
  readonly attachment?: Blob;
  /** The maximum size of one outcome's summary and payload. */
  readonly outcomeBytes: number;
  readonly candidates: readonly LearnerCandidate[];
  /** True if the candidates share computation, so that they are partitioned only to occupy idle threads. */
  readonly shared: boolean;
  /** Called exactly once per candidate, with its index in `candidates`. */
  onOutcome(index: number, outcome: Outcome): void;
}

export interface WorkerStatus {
  readonly name: string;
  readonly threads: number;
  readonly connected: boolean;
  /** Fold results accepted from this worker. */
  readonly results: number;
  /** Thread time spent on tasks. */
  readonly busySeconds: number;
  readonly connectedSeconds: number;
}

/** The interface between the evaluator and the network. */
export interface Dispatcher {
  /**
   * Resolves when every candidate has an outcome. Calls may overlap, and are served in FIFO order. If `signal` aborts,
   * the work is cancelled and the promise rejects with the signal's reason. If a task fails on every eligible worker,
   * it rejects with a FeatfarmError that lists those workers.
   */
  run(work: readonly Work[], signal: AbortSignal): Promise<void>;
  /** Returns every worker that has connected, including those that have since disconnected. */
  listWorkers(): WorkerStatus[];
}
