// Leases tasks to workers and ensures that every candidate gets exactly one outcome. It is independent of gRPC.
//
//   queued ──assign──▶ leased ──report──▶ completed
//      ▲                 │ crash, hang, lost worker, drain
//      └─────────────────┘ (retry.ts limits the retries)
import { addAbortListener } from 'node:events';
import type { Log } from '../../shared/diagnostics/log.ts';
import { DEFAULT_LEASE_SECONDS, HEARTBEAT_SECONDS, MAX_TEXT_LENGTH } from '../../shared/protocol/limits.ts';
import type { FarmStatus, Hello, Report, WorkerMessage } from '../../shared/protocol/messages.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { Outcome } from '../../shared/tasks/task.ts';
import { LruCache } from '../../shared/util/lru-cache.ts';
import type { Dispatcher, Work, WorkerStatus } from './dispatcher.ts';
import { IdlenessMonitor } from './idleness.ts';
import { assignQueuedWork, rebalanceLeases } from './placement.ts';
import { Queue } from './queue.ts';
import {
  computeDefaultTimeoutSeconds,
  createNoWorkerError,
  createRetryTasks,
  getEligibleWorkers,
  hasExhaustedRetries,
  PENALTY,
} from './retry.ts';
import { FarmStats } from './stats.ts';
import { CostEstimate, PendingWork, type Submission } from './tasks.ts';
import { assertProtocol, findLearnerMismatch, parseOutcomes } from './validation.ts';
import { WorkerConnection, type Lease, type ThreadSlot, type WorkerChannel } from './worker-connection.ts';

/** Heartbeat timeouts count ticks instead of wall time, so that suspending this process expires no lease. */
const TICK_SECONDS = 0.1;

export interface SchedulerOptions {
  /** Seconds without a message after which a worker's leases expire. */
  readonly lease?: number;
  /** Seconds after which a task counts as hung. */
  readonly taskTimeout?: number;
}

export class Scheduler implements Dispatcher {
  /** Whether workers from other processes can join. */
  acceptsWorkers = false;
  readonly leaseSeconds: number;
  private readonly idlenessMonitor: IdlenessMonitor;
  private readonly submissions = new Set<Submission>();
  private readonly queue = new Queue();
  private readonly costEstimates = new LruCache<string, CostEstimate>(256);
  private readonly connections = new Set<WorkerConnection>();
  /** The fingerprint of each learner that submitted work has required. */
  private readonly learnerFingerprints = new Map<string, string>();
  private readonly stats = new FarmStats();
  private readonly tickTimer = setInterval(() => this.onTick(), TICK_SECONDS * 1000).unref();
  /** The threads that accept new tasks. */
  private slots: ThreadSlot[] = [];
  private isDispatchScheduled = false;
  private stopReason?: Error;
  private readonly options: SchedulerOptions;
  private readonly log: Log;

  constructor(options: SchedulerOptions, log: Log) {
    this.options = options;
    this.log = log;
    this.leaseSeconds = options.lease ?? DEFAULT_LEASE_SECONDS;
    this.idlenessMonitor = new IdlenessMonitor(log);
  }

  async run(work: readonly Work[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.stopReason) throw this.stopReason;
    const remainingCount = sum(work.map(({ candidates }) => candidates.length));
    if (remainingCount === 0) return;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const submission: Submission = { work, isOpen: true, remainingCount, resolve, reject };
    this.enqueue(submission);
    using _abortListener = addAbortListener(signal, () => this.cancelSubmission(submission, signal.reason));
    await promise;
  }

  listWorkers(): WorkerStatus[] {
    return this.stats.listWorkers();
  }

  getStatus(): Omit<FarmStatus, 'build'> {
    const { counts, errors, elapsedSeconds, resultsPerSecond } = this.stats;
    const queued = this.queue.candidateCount;
    const leased = sum([...this.submissions].map((submission) => submission.remainingCount)) - queued;
    return {
      ...counts,
      errors,
      seconds: elapsedSeconds,
      resultsPerSecond,
      queued,
      leased,
      workers: this.listWorkers(),
    };
  }

  /** Returns the dataset blob, split or attachment with this `hash`, if an open submission uses it. */
  findBlob(hash: string): Uint8Array | undefined {
    for (const { work } of this.submissions) {
      for (const { dataset, split, attachment } of work) {
        const bytes =
          dataset.blobs.get(hash) ?? [split, attachment].find((blob) => blob?.hash === hash)?.bytes;
        if (bytes) return bytes;
      }
    }
    return undefined;
  }

  /** Rejects all current and future submissions with `reason`. */
  stop(reason: Error): void {
    this.stopReason ??= reason;
    clearInterval(this.tickTimer);
    for (const submission of this.submissions) this.cancelSubmission(submission, reason);
  }

  addWorker(hello: Hello, channel: WorkerChannel): WorkerConnection {
    const worker = new WorkerConnection(hello, channel);
    this.connections.add(worker);
    this.stats.recordJoin(worker);
    this.slots.push(...worker.slots);
    this.refuseIfIncompatible(worker);
    this.scheduleDispatch();
    return worker;
  }

  /** Throws a ProtocolError if the message is invalid. */
  handleMessage(worker: WorkerConnection, { heartbeat, reports, drain }: WorkerMessage): void {
    if (!this.connections.has(worker)) return;
    worker.secondsSinceMessage = 0;
    for (const report of reports) this.handleReport(worker, report);
    for (const id of heartbeat?.running ?? []) this.enforceTaskTimeout(worker.leases.get(id));
    if (drain) this.drainWorker(worker);
    if (worker.isDraining && worker.leases.size === 0) worker.channel.send({ dismissed: true });
    if (reports.length > 0) this.scheduleDispatch();
  }

  /** Removes a disconnected worker and requeues its tasks. */
  removeWorker(worker: WorkerConnection): void {
    if (!this.connections.delete(worker)) return;
    this.slots = this.slots.filter((slot) => slot.worker !== worker);
    for (const slot of worker.slots) {
      for (const lease of slot.leases.slice(1)) this.revokeLease(lease);
      if (slot.leases.length > 0)
        this.revokeLease(slot.leases[0], PENALTY.lostWorker, 'Connection lost, possibly out of memory');
    }
    this.stats.recordLeave(worker);
  }

  private enqueue(submission: Submission): void {
    this.submissions.add(submission);
    for (const work of submission.work) {
      this.requireLearner(work);
      const costKey = `${work.dataset.hash} ${work.learner} ${work.shared} ${JSON.stringify(work.request)}`;
      const cost = this.costEstimates.getOrInsertComputed(costKey, () => new CostEstimate());
      if (work.candidates.length > 0) this.queue.add(new PendingWork(work, submission, cost));
    }
    this.scheduleDispatch();
  }

  private requireLearner({ learner, fingerprint }: Work): void {
    if (this.learnerFingerprints.get(learner) === fingerprint) return;
    this.learnerFingerprints.set(learner, fingerprint);
    for (const worker of this.connections) this.refuseIfIncompatible(worker);
  }

  /** Refusing incompatible workers guarantees that every connected worker can run any task. */
  private refuseIfIncompatible(worker: WorkerConnection): void {
    const mismatch = findLearnerMismatch(worker.hello, this.learnerFingerprints);
    if (!mismatch) return;
    worker.channel.refuse(mismatch);
    this.removeWorker(worker);
  }

  private cancelSubmission(submission: Submission, reason: unknown): void {
    if (!this.submissions.delete(submission)) return;
    submission.isOpen = false;
    this.queue.removeClosedSubmissions();
    for (const worker of this.connections) {
      for (const lease of worker.leases.values())
        if (lease.task.pending.submission === submission) worker.cancelLease(lease);
    }
    submission.reject(reason);
    this.scheduleDispatch();
  }

  private handleReport(worker: WorkerConnection, report: Report): void {
    const lease = worker.leases.get(report.id);
    assertProtocol(lease !== undefined, `the worker has no lease with id ${report.id}`);
    const { task, duplicate } = lease;
    const outcomes = parseOutcomes(report, task);
    const wasActive = !lease.isCancelled;
    this.stats.recordBusyTime(worker, report.seconds);
    if (outcomes.length === 0) {
      const crash = report.crash.slice(0, MAX_TEXT_LENGTH);
      this.revokeLease(lease, crash ? PENALTY.crash : 0, crash);
    }
    worker.releaseLease(lease);
    if (!wasActive || outcomes.length === 0) return;
    worker.isFailing = false;
    duplicate?.slot.worker.cancelLease(duplicate);
    const { cost, submission } = task.pending;
    cost.record(report.seconds, task.candidateCount);
    submission.maxTaskSeconds = Math.max(submission.maxTaskSeconds ?? 0, report.seconds);
    this.deliverOutcomes(lease, outcomes);
  }

  private deliverOutcomes(
    { task: { pending, startIndex }, slot }: Lease,
    outcomes: readonly Outcome[],
  ): void {
    const { submission } = pending;
    try {
      for (let offset = 0; offset < outcomes.length && submission.isOpen; offset++) {
        pending.work.onOutcome(startIndex + offset, outcomes[offset]);
        this.stats.recordOutcome(slot.worker, outcomes[offset]);
        submission.remainingCount--;
      }
    } catch (error) {
      this.cancelSubmission(submission, error);
    }
    if (submission.remainingCount > 0) return;
    this.submissions.delete(submission);
    submission.isOpen = false;
    submission.resolve();
  }

  /** Cancels `lease` and requeues its task, unless a duplicate lease is still active. */
  private revokeLease(lease: Lease, penalty = 0, reason = ''): void {
    if (lease.isCancelled) return;
    const { task, duplicate } = lease;
    const { worker } = lease.slot;
    worker.cancelLease(lease);
    this.scheduleDispatch();
    if (penalty > 0) {
      worker.isFailing = true;
      task.penalty += penalty;
      task.failures.set(worker.name, {
        reason,
        penalty: penalty + (task.failures.get(worker.name)?.penalty ?? 0),
      });
      this.stats.counts.retried += duplicate ? 0 : task.candidateCount;
    }
    if (penalty === PENALTY.crash && this.stats.recordError(`${worker.name}: ${reason}`))
      this.log.warn({ worker: worker.name, problem: reason }, 'A worker could not finish a task');
    if (!duplicate) this.queue.requeuedTasks.unshift(...createRetryTasks(task, this.getActiveWorkers()));
  }

  private getActiveWorkers(): WorkerConnection[] {
    return [...this.connections].filter(({ isDraining }) => !isDraining);
  }

  /**
   * Fails the submission of a task that has had no eligible worker for `timeoutSeconds`, the time allowed for one to
   * join.
   */
  private failUnschedulableTasks(timeoutSeconds: number): void {
    const workers = this.getActiveWorkers();
    for (const task of this.queue.requeuedTasks) {
      if (!hasExhaustedRetries(task) || getEligibleWorkers(task, workers).length > 0) continue;
      task.unschedulableSeconds += TICK_SECONDS;
      if (task.unschedulableSeconds > timeoutSeconds)
        this.cancelSubmission(task.pending.submission, createNoWorkerError(task));
    }
  }

  private enforceTaskTimeout(lease: Lease | undefined): void {
    if (!lease) return;
    const timeoutSeconds = this.options.taskTimeout ?? computeDefaultTimeoutSeconds(lease.task);
    // The first heartbeat may arrive just as the task starts, so it counts as 0 seconds.
    if (lease.heartbeatCount++ * HEARTBEAT_SECONDS < timeoutSeconds) return;
    this.revokeLease(
      lease,
      PENALTY.crash,
      `The task timed out after ${Math.round(timeoutSeconds)} s (see --task-timeout)`,
    );
  }

  private drainWorker(worker: WorkerConnection): void {
    worker.isDraining = true;
    this.slots = this.slots.filter((slot) => slot.worker !== worker);
    for (const slot of worker.slots) for (const lease of slot.leases.slice(1)) this.revokeLease(lease);
  }

  private onTick(): void {
    const leaseSeconds = this.leaseSeconds;
    for (const worker of this.connections) {
      worker.secondsSinceMessage += TICK_SECONDS;
      if (worker.secondsSinceMessage <= leaseSeconds) continue;
      worker.channel.drop(`No heartbeat for ${leaseSeconds} s`);
      this.removeWorker(worker);
    }
    this.failUnschedulableTasks(this.acceptsWorkers ? leaseSeconds : 0);
    this.stats.recordSample();
    if (this.submissions.size === 0) return;
    if (this.acceptsWorkers) this.idlenessMonitor.recordSample(this.slots, TICK_SECONDS);
    this.scheduleDispatch();
  }

  /** Coalesces the events of one event loop iteration into one dispatch, with one message per worker. */
  private scheduleDispatch(): void {
    if (this.isDispatchScheduled) return;
    this.isDispatchScheduled = true;
    setImmediate(() => {
      this.isDispatchScheduled = false;
      const idleSlots = assignQueuedWork(this.slots, this.queue);
      const connectedSlots = [...this.connections].flatMap((worker) =>
        idleSlots.length > 0 ? worker.slots : [],
      );
      this.stats.counts.duplicated += rebalanceLeases(connectedSlots, idleSlots);
      for (const worker of this.connections) worker.flushMessages();
    });
  }
}
