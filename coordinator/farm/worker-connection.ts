// The scheduler's state for a connected worker: its threads, and the tasks leased to each.
import { groupIntoMessages, MAX_CACHED_SPLITS_PER_THREAD } from '../../shared/protocol/limits.ts';
import type { Assignment, Hello, Orders } from '../../shared/protocol/messages.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { LruCache } from '../../shared/util/lru-cache.ts';
import type { SplitHistory } from './queue.ts';
import { createAssignment, estimateTaskSeconds, type Task } from './tasks.ts';

/** The scheduler's end of a worker's connection. */
export interface WorkerChannel {
  send(orders: Partial<Orders>): void;
  /** Closes the connection. The worker reconnects. */
  drop(reason: string): void;
  /** Closes the connection and rejects the worker for the rest of the run. */
  refuse(reason: string): void;
}

/** The assignment of a task to one thread. */
export interface Lease {
  readonly id: number;
  readonly task: Task;
  readonly slot: ThreadSlot;
  /** A cancelled lease's outcomes are ignored, which guarantees one outcome per candidate. */
  isCancelled: boolean;
  /** Another active lease on the same task. */
  duplicate?: Lease;
  /** The number of heartbeats that listed the task as running. */
  heartbeatCount: number;
}

/** One thread of a worker. */
export class ThreadSlot implements SplitHistory {
  /** The first lease is running and the others are queued. */
  readonly leases: Lease[] = [];
  /** When `leases[0]` reached the head of the queue. */
  runningSinceMs = 0;
  lastSplit?: string;
  private readonly cachedSplits = new LruCache<string, true>(MAX_CACHED_SPLITS_PER_THREAD);
  readonly worker: WorkerConnection;
  readonly threadIndex: number;

  constructor(worker: WorkerConnection, threadIndex: number) {
    this.worker = worker;
    this.threadIndex = threadIndex;
  }

  get runningSeconds(): number {
    return (performance.now() - this.runningSinceMs) / 1000;
  }

  /** The total expected time of its leases. */
  get backlogSeconds(): number {
    return this.leases.reduce((total, { task }) => total + (estimateTaskSeconds(task) ?? Infinity), 0);
  }

  hasCachedSplit(split: string): boolean {
    return this.cachedSplits.has(split);
  }

  addLease(lease: Lease): void {
    if (this.leases.push(lease) === 1) this.runningSinceMs = performance.now();
    this.lastSplit = lease.task.pending.work.split.hash;
    this.cachedSplits.getOrInsertComputed(this.lastSplit, () => true);
  }

  removeLease(lease: Lease): void {
    const index = this.leases.indexOf(lease);
    this.leases.splice(index, 1);
    if (index === 0) this.runningSinceMs = performance.now();
  }
}

/** A worker, for the duration of one connection. */
export class WorkerConnection {
  readonly name: string;
  readonly slots: ThreadSlot[];
  readonly leases = new Map<number, Lease>();
  isDraining = false;
  /** Whether its latest task ended in a failure. */
  isFailing = false;
  secondsSinceMessage = 0;
  private lastLeaseId = 0;
  private pendingAssignments: Assignment[] = [];
  private pendingCancellations: number[] = [];
  readonly hello: Hello;
  readonly channel: WorkerChannel;

  constructor(hello: Hello, channel: WorkerChannel) {
    this.hello = hello;
    this.channel = channel;
    this.name = hello.name;
    this.slots = range(hello.threads).map((threadIndex) => new ThreadSlot(this, threadIndex));
  }

  createLease(task: Task, slot: ThreadSlot): Lease {
    this.lastLeaseId = (this.lastLeaseId + 1) >>> 0;
    const lease: Lease = { id: this.lastLeaseId, task, slot, isCancelled: false, heartbeatCount: 0 };
    this.leases.set(lease.id, lease);
    slot.addLease(lease);
    task.pending.leaseCount++;
    this.pendingAssignments.push(createAssignment(task, lease.id, slot.threadIndex));
    return lease;
  }

  /** A cancelled lease occupies its thread until the worker reports it. */
  cancelLease(lease: Lease): void {
    this.deactivateLease(lease);
    this.pendingCancellations.push(lease.id);
  }

  /** Frees the lease's thread. */
  releaseLease(lease: Lease): void {
    this.deactivateLease(lease);
    this.leases.delete(lease.id);
    lease.slot.removeLease(lease);
  }

  /** Sends the assignments and cancellations buffered since the last call. */
  flushMessages(): void {
    if (this.pendingAssignments.length === 0 && this.pendingCancellations.length === 0) return;
    const groups = groupIntoMessages(this.pendingAssignments, ({ candidates }) => candidates.length);
    groups.forEach((assignments, index) => {
      // Cancellations are sent last, because they may refer to any of these assignments.
      this.channel.send({
        assignments,
        cancelled: index === groups.length - 1 ? this.pendingCancellations : [],
      });
    });
    [this.pendingAssignments, this.pendingCancellations] = [[], []];
  }

  private deactivateLease(lease: Lease): void {
    if (lease.isCancelled) return;
    lease.isCancelled = true;
    lease.task.pending.leaseCount--;
    if (lease.duplicate) lease.duplicate.duplicate = undefined;
  }
}
