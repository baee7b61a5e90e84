// Opens the farm (coordinator and local thread pool) that evaluates a run's candidates.
import { checkHost } from '../coordinator/farm/ssh-command.ts';
import type { Log } from '../shared/diagnostics/log.ts';
import { InputError } from '../shared/errors.ts';
import { getDefaultThreadCount } from '../worker/runtime/cpus.ts';
import { Pool } from '../worker/runtime/pool.ts';
import type { ThreadData } from '../worker/runtime/thread-task.ts';
import type { Farm, FarmOptions } from './coordinator.ts';

export type { Farm, FarmOptions };

function checkFarmOptions({ threads, ssh = [], listen, joinFile, advertise }: FarmOptions): void {
  ssh.forEach(checkHost);
  if ((listen === undefined) !== (joinFile === undefined))
    throw new InputError('--listen and --join-file must be used together');
  if (listen !== undefined) return;
  if (advertise !== undefined) throw new InputError('--advertise needs --listen');
  if (threads === 0 && ssh.length === 0)
    throw new InputError(
      'With --threads 0 only remote workers compute: add --ssh, or --listen and --join-file',
    );
}

/** Opens a farm. After `close`, none of its handles keeps the process alive. */
export async function openFarm(options: FarmOptions & Partial<ThreadData>, log: Log): Promise<Farm> {
  checkFarmOptions(options);
  const { threads = getDefaultThreadCount(), learner, userLearners } = options;
  const pool = threads > 0 ? new Pool(threads, { learner, userLearners }) : undefined;
  // The compute threads start while the main thread loads gRPC and the certificate library, which takes about 100 ms.
  return (await import('./coordinator.ts')).startCoordinator(options, pool, log);
}
