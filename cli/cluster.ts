// The `featfarm worker`, `status` and `credentials` commands.
import { createWorker, fetchStatus, writeCredentials } from '../api/cluster.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { printLine, printJson } from './format/output.ts';
import { formatStatus } from './format/status.ts';
import { createLogger } from './logger.ts';

/** SIGTERM drains the worker; a second SIGTERM, or SIGINT, stops it immediately. The coordinator loses no results. */
export async function runWorker(options: CommandOptions<'worker'>): Promise<void> {
  const log = createLogger();
  const worker = createWorker(options, log);
  const onInterrupt = (): void => {
    process.exitCode = EXIT_STATUS.interrupted;
    worker.stop();
  };
  const onDrainSignal = (): void => {
    log.info({}, 'Draining: finishing the running tasks');
    process.once('SIGTERM', onInterrupt).off('SIGTERM', onDrainSignal);
    worker.drain();
  };
  process.once('SIGINT', onInterrupt).on('SIGTERM', onDrainSignal);
  await worker.run();
  log.info({}, 'Done');
}

export async function showStatus(joinFile: string, json?: boolean): Promise<void> {
  const status = await fetchStatus(joinFile);
  if (json) printJson(status);
  else printLine(formatStatus(status));
}

export async function createCredentials({
  joinFile,
  advertise,
}: CommandOptions<'credentials'>): Promise<void> {
  const keyFile = await writeCredentials(joinFile, advertise);
  printLine(`Workers need ${joinFile}. The coordinator needs it and ${keyFile}.`);
}
