// Creates a standalone worker, fetches a running coordinator's status, and generates credentials in advance.
import { parseAddress, listReachableAddresses } from '../coordinator/farm/addresses.ts';
import { getKeyFilePath, loadOrCreateCredentials, writeJoinFile } from '../coordinator/farm/credentials.ts';
import type { Log } from '../shared/diagnostics/log.ts';
import { FeatfarmError, InputError } from '../shared/errors.ts';
import { CLUSTER_OPTIONS } from '../shared/options/farm.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { dialCoordinator } from '../shared/protocol/client.ts';
import { readJoinFile } from '../shared/protocol/join-file.ts';
import type { FarmStatus } from '../shared/protocol/messages.ts';
import { getDefaultThreadCount } from '../worker/runtime/cpus.ts';
import { WorkerDaemon } from '../worker/runtime/daemon.ts';
import { openUserLearners } from './user-learner.ts';

export type { FarmStatus };

const STATUS_TIMEOUT_MS = 30_000;

export function createWorker(options: CommandOptions<'worker'>, log: Log): WorkerDaemon {
  const { join, name, threads: threadCount = getDefaultThreadCount(), stay = false } = options;
  if (threadCount === 0) throw new InputError('--threads must be at least 1 for a worker');
  const waitSeconds = options.wait ?? (stay ? Infinity : CLUSTER_OPTIONS.wait.default);
  const describeLearners = openUserLearners(options, log).describe;
  return new WorkerDaemon({ joinFile: join, name, threadCount, waitSeconds, stay, describeLearners }, log);
}

export async function fetchStatus(joinFile: string): Promise<FarmStatus> {
  const joinInfo = readJoinFile(joinFile);
  if (!joinInfo) throw new InputError(`The join file ${joinFile} does not exist`);
  const { client } = await dialCoordinator(joinInfo).catch((error: unknown) => {
    throw joinInfo.finishedAt ? new FeatfarmError(`The run ended at ${joinInfo.finishedAt}`) : error;
  });
  return new Promise<FarmStatus>((resolve, reject) => {
    client.Status({}, { deadline: Date.now() + STATUS_TIMEOUT_MS }, (error, status) => {
      if (status) resolve(status);
      else reject(new FeatfarmError(`The coordinator's Status call failed: ${error?.details}`));
    });
  }).finally(() => client.close());
}

/** Writes `joinFile` and its key file, and returns the key file's path. */
export async function writeCredentials(joinFile: string, advertise: string): Promise<string> {
  const address = parseAddress('--advertise', advertise);
  if (address.port === 0)
    throw new InputError('--advertise needs the port that the coordinator will listen on');
  const { token, certificate } = await loadOrCreateCredentials(joinFile, advertise);
  await writeJoinFile(joinFile, { addresses: listReachableAddresses(address), token, certificate });
  return getKeyFilePath(joinFile);
}
