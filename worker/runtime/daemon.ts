// A standalone worker process, which serves one run or, with `stay`, successive runs.
import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../../shared/diagnostics/log.ts';
import { getErrorMessage } from '../../shared/errors.ts';
import { TUNNEL_JOIN_PATH } from '../../shared/protocol/tunnel.ts';
import { BlobCache } from './blob-cache.ts';
import { RefusalError } from './coordinator-connection.ts';
import { Dialer } from './dialer.ts';
import type { UserLearner } from './offers.ts';
import { Pool } from './pool.ts';
import { openTunnel } from './tunnel.ts';
import { Worker, type Connect } from './worker.ts';

export interface DaemonOptions {
  readonly joinFile: string;
  readonly threadCount: number;
  readonly name?: string;
  readonly waitSeconds: number;
  readonly stay: boolean;
  /** Returns the user's learners, with the current fingerprints of their code. */
  describeLearners(): Promise<readonly UserLearner[]>;
}

export class WorkerDaemon {
  private readonly blobCache: BlobCache;
  private worker?: Worker;
  private isStopping = false;
  private readonly options: DaemonOptions;
  private readonly log: Log;

  constructor(options: DaemonOptions, log: Log) {
    this.options = options;
    this.log = log;
    this.blobCache = new BlobCache(log);
  }

  async run(): Promise<void> {
    const { options, log } = this;
    const { joinFile, stay, name = `${hostname()}:${process.pid}` } = options;
    let learners = await options.describeLearners();
    if (joinFile === TUNNEL_JOIN_PATH) {
      const tunnel = await openTunnel();
      return tunnel && this.serveRun(tunnel.name, learners, tunnel.connect);
    }
    const dialer = new Dialer(joinFile, options.waitSeconds, stay, log);
    if (!stay) return this.serveRun(name, learners, dialer.connect);
    while (!this.isStopping) {
      try {
        await this.serveRun(name, learners, dialer.connect);
      } catch (error) {
        if (!(error instanceof RefusalError)) throw error;
        // The user may have edited a learner since it was fingerprinted.
        const previousLearners = learners;
        learners = await options.describeLearners().catch((loadError: unknown) => {
          log.warn({ reason: getErrorMessage(loadError) }, 'Cannot reload a learner');
          return previousLearners;
        });
        if (!isDeepStrictEqual(learners, previousLearners)) continue;
        log.warn({ reason: error.message }, 'Skipping this run');
        dialer.skipCoordinator();
      }
    }
  }

  /** Stops once the running tasks have been reported. */
  drain(): void {
    this.isStopping = true;
    this.worker?.drain();
  }

  /** Stops immediately. */
  stop(): void {
    this.isStopping = true;
    this.worker?.stop();
  }

  /** Each run gets a new pool, which releases the kernels' memory and reloads edited learner code. */
  private async serveRun(
    name: string,
    userLearners: readonly UserLearner[],
    connect: Connect,
  ): Promise<void> {
    if (this.isStopping) return;
    const pool = new Pool(this.options.threadCount, { userLearners });
    this.worker = new Worker(name, pool, this.log, { blobCache: this.blobCache });
    await this.worker.run(connect).finally(() => pool.close());
  }
}
