// A worker's main loop: connects to the coordinator, runs tasks, and reconnects whenever the connection is lost.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../shared/diagnostics/log.ts';
import type { FarmClient } from '../../shared/protocol/messages.ts';
import { BlobCache } from './blob-cache.ts';
import { CoordinatorConnection, type WorkerResources } from './coordinator-connection.ts';
import { BUILD } from './offers.ts';
import type { Pool } from './pool.ts';

/** Prevents a tight reconnect loop when a connection fails immediately. */
const RECONNECT_DELAY_MS = 100;

/** Resolves with a client, or with undefined if the run has finished or `signal` aborts. */
export type Connect = (signal: AbortSignal) => Promise<FarmClient | undefined>;

export class Worker {
  private readonly resources: WorkerResources;
  private readonly stopController = new AbortController();
  private connection?: CoordinatorConnection;
  private readonly log: Log;

  constructor(
    name: string,
    pool: Pool,
    log: Log,
    {
      blobCache = new BlobCache(log),
      download,
    }: Partial<Pick<WorkerResources, 'blobCache' | 'download'>> = {},
  ) {
    this.log = log;
    const hello = { build: BUILD, name, threads: pool.threadCount, learners: pool.learnerOffers };
    this.resources = { hello, pool, blobCache, download };
  }

  /** Runs tasks until the run finishes, or until `drain` or `stop` is called. It does not close the pool. */
  async run(connect: Connect): Promise<void> {
    try {
      await Promise.race([this.runConnectionLoop(connect), this.resources.pool.startFailure]);
    } finally {
      this.stop();
    }
  }

  /** Stops once the running tasks have been reported. */
  drain(): void {
    this.stopController.abort();
    this.connection?.drain();
  }

  /** Stops immediately. */
  stop(): void {
    this.stopController.abort();
    this.connection?.disconnect();
  }

  private async runConnectionLoop(connect: Connect): Promise<void> {
    const { signal } = this.stopController;
    while (!signal.aborted) {
      const client = await connect(signal);
      if (!client || signal.aborted) return client?.close();
      this.connection = new CoordinatorConnection(client, this.resources);
      const { disconnectReason } = await this.connection.ended;
      if (disconnectReason === undefined) return;
      this.log.warn({ reason: disconnectReason }, 'The connection to the coordinator was lost');
      await sleep(RECONNECT_DELAY_MS);
    }
  }
}
