// The scheduler's data model: a submission is a list of `Work`, and each `Work` is partitioned into tasks.
import type { Assignment } from '../../shared/protocol/messages.ts';
import type { Work } from './dispatcher.ts';

const BYTES_PER_FEATURE = 7;
/** Covers the settings, and lets a task whose candidates all fail with long error messages fit in a message. */
const BYTES_PER_CANDIDATE = 256;

/** The factor by which each new measurement decays the earlier ones. */
const COST_DECAY = 0.7;

/** An exponential moving average of the time per candidate, for one learner and request on one dataset. */
export class CostEstimate {
  private totalSeconds = 0;
  private totalCandidateCount = 0;

  /** Undefined until a task has finished. */
  get secondsPerCandidate(): number | undefined {
    return this.totalCandidateCount === 0
      ? undefined
      : Math.max(1e-6, this.totalSeconds / this.totalCandidateCount);
  }

  record(seconds: number, candidateCount: number): void {
    this.totalSeconds = this.totalSeconds * COST_DECAY + seconds;
    this.totalCandidateCount = this.totalCandidateCount * COST_DECAY + candidateCount;
  }
}

/** One call of `Dispatcher.run`. */
export interface Submission {
  readonly work: readonly Work[];
  /** False once the call has settled. */
  isOpen: boolean;
  /** The number of candidates without an outcome. */
  remainingCount: number;
  /** The thread time of its longest finished task. */
  maxTaskSeconds?: number;
  resolve(): void;
  reject(reason: unknown): void;
}

/** Consecutive candidates of one `Work`. A task is either queued, or leased to threads until one reports outcomes. */
export interface Task {
  readonly pending: PendingWork;
  readonly startIndex: number;
  readonly candidateCount: number;
  /** Increases with each failure that this task may have caused; see retry.ts. */
  penalty: number;
  /** By worker name: the latest failure of this task on that worker, and the sum of its penalties there. */
  readonly failures: Map<string, { readonly reason: string; readonly penalty: number }>;
  /** How long the task has been queued without an eligible worker. */
  unschedulableSeconds: number;
}

/** One `Work`, and which of its candidates are already assigned to tasks. */
export class PendingWork {
  /** The number of active leases on its tasks. */
  leaseCount = 0;
  private nextIndex = 0;
  readonly work: Work;
  readonly submission: Submission;
  readonly cost: CostEstimate;

  constructor(work: Work, submission: Submission, cost: CostEstimate) {
    this.work = work;
    this.submission = submission;
    this.cost = cost;
  }

  get unassignedCount(): number {
    return this.work.candidates.length - this.nextIndex;
  }

  /** The number of unassigned candidates, counting those that share computation as one. */
  get unitCount(): number {
    return this.work.shared ? Math.min(1, this.unassignedCount) : this.unassignedCount;
  }

  /**
   * Returns a task of the next `maxCount` candidates, or fewer if its assignment and report would exceed `maxBytes`.
   */
  takeTask(maxCount: number, maxBytes: number): Task {
    const startIndex = this.nextIndex;
    const { outcomeBytes } = this.work;
    for (
      let byteCount = 0;
      this.nextIndex < startIndex + maxCount && byteCount < maxBytes;
      this.nextIndex++
    ) {
      byteCount +=
        BYTES_PER_CANDIDATE +
        outcomeBytes +
        BYTES_PER_FEATURE * this.work.candidates[this.nextIndex].features.length;
    }
    return this.createTask(startIndex, this.nextIndex - startIndex);
  }

  createTask(startIndex: number, candidateCount: number): Task {
    return {
      pending: this,
      startIndex,
      candidateCount,
      penalty: 0,
      failures: new Map(),
      unschedulableSeconds: 0,
    };
  }
}

/** Returns the task's expected thread time, or undefined if there is no measurement yet. */
export function estimateTaskSeconds({ pending, candidateCount }: Task): number | undefined {
  return pending.cost.secondsPerCandidate && pending.cost.secondsPerCandidate * candidateCount;
}

export function createAssignment(
  { pending: { work }, startIndex, candidateCount }: Task,
  id: number,
  threadIndex: number,
): Assignment {
  const { learner, attachment } = work;
  const request = JSON.stringify(work.request);
  const candidates = JSON.stringify(
    work.candidates
      .slice(startIndex, startIndex + candidateCount)
      .map(({ features, settings }) => ({ features, settings })),
  );
  const [dataset, split] = [work.dataset.hash, work.split.hash];
  return {
    id,
    thread: threadIndex,
    dataset,
    split,
    learner,
    request,
    attachment: attachment?.hash ?? '',
    candidates,
  };
}
