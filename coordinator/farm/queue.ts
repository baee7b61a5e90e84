// The queue of unassigned work, and its partitioning into tasks.
import { TARGET_MESSAGE_BYTES } from '../../shared/protocol/limits.ts';
import type { PendingWork, Task } from './tasks.ts';

/** A task should be long enough to amortize its messages, and short enough for its results to be committed promptly. */
const MIN_TASK_SECONDS = 0.002;
const MAX_TASK_SECONDS = 0.05;

/** How many queue entries are searched for a split that the thread has cached. */
const MAX_LOOKAHEAD = 128;

/** The splits that a requesting thread has used. */
export interface SplitHistory {
  readonly lastSplit?: string;
  hasCachedSplit(split: string): boolean;
}

/** The threads that share the queue. */
export interface ThreadCounts {
  readonly threadCount: number;
  /** The threads that have no lease. */
  readonly idleCount: number;
}

/**
 * Ranks highest the thread's last split, then work that has no leases, then the most unassigned candidates per lease.
 */
function computeAffinity(pending: PendingWork, thread: SplitHistory): number {
  const { hash } = pending.work.split;
  if (hash === thread.lastSplit) return 3;
  if (pending.leaseCount === 0) return thread.hasCachedSplit(hash) ? 2 : 1;
  return 1 - 1 / (1 + pending.unassignedCount / pending.leaseCount);
}

export class Queue {
  /** Work with unassigned candidates, oldest submission first. */
  private pendingWork: PendingWork[] = [];
  /** Tasks whose leases were revoked. They have priority, because their submission is waiting for them. */
  requeuedTasks: Task[] = [];

  /** How many threads the queue can occupy without partitioning candidates that share computation. */
  unitCount = 0;

  get candidateCount(): number {
    const unassignedCount = this.pendingWork.reduce((total, pending) => total + pending.unassignedCount, 0);
    return this.requeuedTasks.reduce((total, task) => total + task.candidateCount, unassignedCount);
  }

  add(pending: PendingWork): void {
    this.pendingWork.push(pending);
    this.unitCount += pending.unitCount;
  }

  /** Removes the work of cancelled or failed submissions. */
  removeClosedSubmissions(): void {
    this.pendingWork = this.pendingWork.filter((pending) => pending.submission.isOpen);
    this.requeuedTasks = this.requeuedTasks.filter((task) => task.pending.submission.isOpen);
    this.unitCount = this.pendingWork.reduce((total, pending) => total + pending.unitCount, 0);
  }

  takeTask(thread: SplitHistory, threadCounts: ThreadCounts): Task {
    const index = this.selectWorkIndex(thread);
    const pending = this.pendingWork[index];
    const size = this.computeTaskSize(pending, threadCounts);
    this.unitCount -= pending.unitCount;
    const task = pending.takeTask(size, TARGET_MESSAGE_BYTES);
    this.unitCount += pending.unitCount;
    if (pending.unassignedCount === 0) this.pendingWork.splice(index, 1);
    return task;
  }

  /** Returns the index of the work with the highest affinity to `thread`, within the oldest submission. */
  private selectWorkIndex(thread: SplitHistory): number {
    const { submission } = this.pendingWork[0];
    let [bestIndex, bestAffinity] = [0, -1];
    for (
      let index = 0;
      index < MAX_LOOKAHEAD && this.pendingWork[index]?.submission === submission;
      index++
    ) {
      const affinityScore = computeAffinity(this.pendingWork[index], thread);
      if (affinityScore > bestAffinity) [bestIndex, bestAffinity] = [index, affinityScore];
    }
    return bestIndex;
  }

  /** Shared work gets a proportional number of the idle threads, provided that one remains for every other unit. */
  private countSharedWorkPartitions(pending: PendingWork, idleCount: number): number {
    if (idleCount <= this.unitCount) return 1;
    const proportionalCount = Math.floor((idleCount * pending.unassignedCount) / this.candidateCount);
    return Math.max(1, Math.min(proportionalCount, idleCount - this.unitCount + 1));
  }

  /** Tasks shrink as the queue empties, so that all threads finish a submission at about the same time. */
  private computeTaskSize(pending: PendingWork, { threadCount, idleCount }: ThreadCounts): number {
    if (pending.work.shared)
      return Math.ceil(pending.unassignedCount / this.countSharedWorkPartitions(pending, idleCount));
    const { secondsPerCandidate } = pending.cost;
    if (secondsPerCandidate === undefined) return 1;
    const targetSeconds = (this.unitCount * secondsPerCandidate) / (2 * threadCount);
    const size = Math.max(
      1,
      Math.min(Math.max(targetSeconds, MIN_TASK_SECONDS), MAX_TASK_SECONDS) / secondsPerCandidate,
    );
    // Equal sizes avoid a tiny last task.
    return Math.ceil(
      pending.unassignedCount / Math.max(1, Math.round(pending.unassignedCount / Math.floor(size))),
    );
  }
}
