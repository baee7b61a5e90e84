import { EventEmitter } from 'node:events';
import { Piscina, queueOptionsSymbol } from 'piscina';
import { FeatfarmError, getErrorMessage } from '../../shared/errors.ts';
import { resolvePackageFile } from '../../shared/util/package-files.ts';
import { limitKernelMemory } from './address-space.ts';
import { listLearnerOffers, type LearnerOffer } from './offers.ts';
import {
  CANCELLED_FLAG_INDEX,
  RUNNING_FLAG_INDEX,
  type ThreadData,
  type ThreadResult,
  type ThreadTask,
} from './thread-task.ts';

/** A thread that is still running a cancelled task after this period is terminated and replaced. */
const CANCEL_GRACE_PERIOD_MS = 1000;

/** If a task's thread exits more often than this before the task starts, the pool reports that threads cannot start. */
const MAX_START_RETRIES = 8;

/** Lets the main thread monitor and cancel one task. */
export class TaskHandle {
  readonly flags = new Uint8Array(new SharedArrayBuffer(2));
  /** Its `abort` event makes Piscina terminate the task's thread. An AbortController is several times slower. */
  readonly abortEmitter = new EventEmitter();

  get isRunning(): boolean {
    return Atomics.load(this.flags, RUNNING_FLAG_INDEX) === 1;
  }

  get isCancelled(): boolean {
    return Atomics.load(this.flags, CANCELLED_FLAG_INDEX) === 1;
  }

  /** Cancels cooperatively at the next candidate, which preserves the thread's caches; else terminates the thread. */
  cancel(): void {
    Atomics.store(this.flags, CANCELLED_FLAG_INDEX, 1);
    if (!this.isRunning) return;
    setTimeout(() => this.isRunning && this.abortEmitter.emit('abort'), CANCEL_GRACE_PERIOD_MS).unref();
  }
}

export type PoolResult = ThreadResult & { readonly crash?: string };

export interface PoolOptions extends Partial<ThreadData> {
  /** The threads' entry point. */
  readonly filename?: string;
}

/** A Piscina pool with indexed threads, so that a task can be routed to the thread that has cached its split. */
export class Pool {
  private readonly piscina: Piscina;
  /** Rejects if threads cannot start. */
  readonly startFailure: Promise<never>;
  /** Piscina's id of the current thread at each thread index. */
  private readonly threadIds: number[] = [];
  private isClosed = false;
  readonly learnerOffers: LearnerOffer[];
  readonly threadCount: number;

  constructor(
    threadCount: number,
    {
      filename = resolvePackageFile('dist/thread.cjs'),
      learner = 'maxent',
      userLearners = [],
    }: PoolOptions = {},
  ) {
    this.threadCount = threadCount;
    this.learnerOffers = listLearnerOffers(userLearners);
    limitKernelMemory(threadCount);
    this.piscina = new Piscina({
      filename,
      workerData: { learner, userLearners } satisfies ThreadData,
      minThreads: threadCount,
      maxThreads: threadCount,
      // Queued tasks wait in the thread's message port. With atomics it would run them all before posting a result.
      atomics: 'disabled',
      // Inheriting the host program's flags, such as loaders, would only slow startup.
      execArgv: [],
      recordTiming: false,
      // By default each thread reserves 512 MB of address space for compiled code, which counts toward `ulimit -v`.
      resourceLimits: { codeRangeSizeMb: 32 },
      loadBalancer: (task, workers) =>
        this.selectThread(task[queueOptionsSymbol] as { thread: number }, workers),
    });
    this.startFailure = new Promise((_, reject) =>
      this.piscina.on('error', (error) => reject(createStartError(error))),
    );
    this.startFailure.catch(() => undefined);
  }

  /** Returns the thread at index `thread`, or else an unassigned one, which replaces a terminated thread. */
  private selectThread<Worker extends { id: number }>(
    { thread }: { thread: number },
    workers: Worker[],
  ): Worker | null {
    const worker =
      workers.find(({ id }) => id === this.threadIds[thread]) ??
      workers.find(({ id }) => !this.threadIds.includes(id));
    if (worker) this.threadIds[thread] = worker.id;
    return worker ?? null;
  }

  /** Runs `task`. If its thread exits, a running task is reported as crashed and a queued one is resubmitted. */
  async run(task: Omit<ThreadTask, 'flags'>, handle: TaskHandle): Promise<PoolResult> {
    const message = {
      ...task,
      flags: handle.flags,
      [queueOptionsSymbol]: { thread: task.assignment.thread },
    };
    for (let retryCount = 0; !handle.isCancelled && !this.isClosed; retryCount++) {
      try {
        return (await this.piscina.run(message, { signal: handle.abortEmitter })) as ThreadResult;
      } catch (error) {
        if (handle.isRunning) return { seconds: 0, outcomes: [], crash: describeThreadError(error) };
        if (retryCount === MAX_START_RETRIES) throw createStartError(error);
      }
    }
    return { seconds: 0, outcomes: [] };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.piscina.destroy();
  }
}

/**
 * Node terminates a thread when any allocation fails, even that of an ArrayBuffer, before the thread can catch the
 * RangeError. Its message always reports a full JavaScript heap.
 */
function describeThreadError(error: unknown): string {
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ERR_WORKER_OUT_OF_MEMORY')
    return 'Probably out of memory: a heap or buffer allocation failed';
  return getErrorMessage(error) || 'Unknown error';
}

function createStartError(error: unknown): FeatfarmError {
  return new FeatfarmError(`Cannot start a compute thread: ${describeThreadError(error)}`);
}
