// Wires a coordinator to a worker in the same process.
import { Coordinator } from '../coordinator/farm/coordinator.ts';
import type { Dispatcher } from '../coordinator/farm/dispatcher.ts';
import type { Log } from '../shared/diagnostics/log.ts';
import { FeatfarmError } from '../shared/errors.ts';
import type { FARM_OPTIONS } from '../shared/options/farm.ts';
import type { GroupOptions } from '../shared/options/option.ts';
import { createClient } from '../shared/protocol/client.ts';
import { createLocalDownload } from '../worker/runtime/download.ts';
import { BUILD } from '../worker/runtime/offers.ts';
import type { Pool } from '../worker/runtime/pool.ts';
import type { ThreadData } from '../worker/runtime/thread-task.ts';
import { Worker, type Connect } from '../worker/runtime/worker.ts';

export type FarmOptions = GroupOptions<typeof FARM_OPTIONS>;

export interface Farm extends Dispatcher {
  /** If `isFinished`, remote workers exit; otherwise they wait for the run to be resumed. */
  close(isFinished: boolean): Promise<void>;
}

const LOCAL_WORKER_NAME = 'local';

async function startLocalWorker(coordinator: Coordinator, worker: Worker): Promise<void> {
  const joinInfo = await coordinator.listenPrivately();
  let attemptCount = 0;
  const connect: Connect = () => {
    if (
      attemptCount++ > 0 &&
      !coordinator.scheduler.listWorkers().some(({ name }) => name === LOCAL_WORKER_NAME)
    )
      throw new FeatfarmError(
        'Cannot reach the compute threads: the loopback interface (127.0.0.1) is down or blocked',
      );
    return Promise.resolve(createClient(joinInfo, joinInfo.addresses[0]));
  };
  worker.run(connect).catch((error: Error) => coordinator.scheduler.stop(error));
}

/** Closing the returned farm also closes `pool`. */
export async function startCoordinator(
  options: FarmOptions & Partial<ThreadData>,
  pool: Pool | undefined,
  log: Log,
): Promise<Farm> {
  const { ssh = [], userLearners = [], listen, joinFile, advertise, metrics } = options;
  const coordinator = new Coordinator(BUILD, options, log);
  const { scheduler } = coordinator;
  const download = createLocalDownload((hash) => scheduler.findBlob(hash));
  const worker = pool && new Worker(LOCAL_WORKER_NAME, pool, log, { download });
  const closeFarm = async (isFinished: boolean): Promise<void> => {
    worker?.stop();
    await Promise.all([coordinator.close(isFinished), pool?.close()]);
  };
  try {
    if (metrics !== undefined) await coordinator.serveMetrics(metrics);
    if (listen !== undefined) await coordinator.listen(listen, joinFile!, advertise);
    const workerFlags = userLearners.flatMap((learner) => learner.workerFlags ?? []);
    if (ssh.length > 0) await coordinator.startSshWorkers(ssh, workerFlags, !worker && listen === undefined);
    if (worker) await startLocalWorker(coordinator, worker);
  } catch (error) {
    await closeFarm(false);
    throw error;
  }

  return {
    run: (work, signal) => scheduler.run(work, signal),
    listWorkers: () => scheduler.listWorkers(),
    close: closeFarm,
  };
}
