import { status, type ServiceError } from '@grpc/grpc-js';
import { FeatfarmError, getErrorMessage } from '../../shared/errors.ts';
import {
  groupIntoMessages,
  HEARTBEAT_SECONDS,
  MAX_MESSAGE_BYTES,
  TARGET_MESSAGE_BYTES,
} from '../../shared/protocol/limits.ts';
import type { Assignment, FarmClient, Hello, Orders } from '../../shared/protocol/messages.ts';
import type { BlobCache } from './blob-cache.ts';
import { createRemoteDownload, type Download } from './download.ts';
import { TaskHandle, type Pool, type PoolResult } from './pool.ts';

/** The state that a worker retains across connections. */
export interface WorkerResources {
  readonly hello: Hello;
  readonly pool: Pool;
  readonly blobCache: BlobCache;
  /** Replaces the Fetch RPC as the source of blobs. */
  readonly download?: Download;
}

/** `disconnectReason` is set if the connection was lost, and undefined if the worker was dismissed or stopped. */
export interface ConnectionEnd {
  readonly disconnectReason?: string;
}

type TaskReport = PoolResult & { readonly id: number };

/** The coordinator rejected this worker. The rejection is permanent, so the worker does not reconnect. */
export class RefusalError extends FeatfarmError {}

const REFUSAL_CODES = [status.FAILED_PRECONDITION, status.INVALID_ARGUMENT];

function estimateReportBytes({ outcomes }: TaskReport): number {
  let byteCount = 0;
  for (const { error, summary, payload } of outcomes) {
    byteCount += 16 + ((error ?? summary)?.length ?? 0) + (payload?.length ?? 0);
  }
  return byteCount;
}

/** One Work stream: receives assignments, runs them in the pool, and sends their reports. */
export class CoordinatorConnection {
  /** Rejects on a fatal error: the coordinator refuses this worker, or its threads cannot start. */
  readonly ended: Promise<ConnectionEnd>;
  private readonly stream: ReturnType<FarmClient['Work']>;
  private readonly tasks = new Map<number, TaskHandle>();
  private readonly heartbeatTimer = setInterval(() => this.sendHeartbeat(), HEARTBEAT_SECONDS * 1000);
  private pendingReports: TaskReport[] = [];
  private readonly completion = Promise.withResolvers<ConnectionEnd>();
  private isOpen = true;
  private readonly client: FarmClient;
  private readonly resources: WorkerResources;

  constructor(client: FarmClient, resources: WorkerResources) {
    this.client = client;
    this.resources = resources;
    this.ended = this.completion.promise.finally(() => this.close());
    this.stream = client.Work();
    this.stream.on('data', (orders: Orders) => this.handleOrders(orders));
    this.stream.on('end', () => this.completion.resolve({ disconnectReason: 'The coordinator has stopped' }));
    this.stream.on('error', ({ code, details }: ServiceError) => {
      if (REFUSAL_CODES.includes(code)) this.completion.reject(new RefusalError(details));
      else this.completion.resolve({ disconnectReason: details });
    });
    this.stream.write({ hello: resources.hello });
  }

  /** Requests dismissal once the running tasks have been reported. */
  drain(): void {
    if (this.isOpen) this.stream.write({ drain: true });
  }

  /** Closes the connection immediately. The coordinator reassigns its tasks. */
  disconnect(): void {
    this.completion.resolve({});
  }

  private handleOrders({ assignments, cancelled, dismissed }: Orders): void {
    if (!this.isOpen) return;
    for (const id of cancelled) this.tasks.get(id)?.cancel();
    for (const assignment of assignments) this.runTask(assignment).catch(this.completion.reject);
    if (dismissed) this.disconnect();
  }

  private async runTask(assignment: Assignment): Promise<void> {
    const { blobCache, pool, download = createRemoteDownload(this.client) } = this.resources;
    const handle = new TaskHandle();
    this.tasks.set(assignment.id, handle);
    const result = await blobCache.loadInputs(assignment, download).then(
      (inputs) => pool.run({ assignment, ...inputs }, handle),
      (error) => ({ seconds: 0, outcomes: [], crash: `Cannot load the data: ${getErrorMessage(error)}` }),
    );
    this.tasks.delete(assignment.id);
    let report: TaskReport = { id: assignment.id, ...result };
    // An oversized message would close the connection, and then that of every worker that retries the task.
    if (estimateReportBytes(report) > MAX_MESSAGE_BYTES - 2 * TARGET_MESSAGE_BYTES) {
      const crash = 'The results of one fold exceed 1 GB. Use more folds or fewer rows';
      report = { ...report, outcomes: [], crash };
    }
    if (this.pendingReports.push(report) === 1) setImmediate(() => this.flushReports());
  }

  /** Sends the reports of one event loop iteration as a batch. */
  private flushReports(): void {
    if (this.isOpen)
      for (const reports of groupIntoMessages(this.pendingReports, estimateReportBytes))
        this.stream.write({ reports });
    this.pendingReports = [];
  }

  private sendHeartbeat(): void {
    const running = [...this.tasks].filter(([, handle]) => handle.isRunning).map(([id]) => id);
    this.stream.write({ heartbeat: { running } });
  }

  private close(): void {
    this.isOpen = false;
    clearInterval(this.heartbeatTimer);
    for (const handle of this.tasks.values()) handle.cancel();
    this.stream.cancel();
    this.client.close();
  }
}
