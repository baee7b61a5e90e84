import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Coordinator } from '../../coordinator/farm/coordinator.ts';
import type { SchedulerOptions } from '../../coordinator/farm/scheduler.ts';
import { SILENT_LOG, type Log } from '../../shared/diagnostics/log.ts';
import { readJoinFile, type JoinInfo } from '../../shared/protocol/join-file.ts';
import { Dialer } from '../../worker/runtime/dialer.ts';
import { BUILD } from '../../worker/runtime/offers.ts';
import { Pool } from '../../worker/runtime/pool.ts';
import { Worker } from '../../worker/runtime/worker.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

export interface TestCoordinator {
  readonly coordinator: Coordinator;
  readonly joinFile: string;
  readonly joinInfo: JoinInfo;
}

/** A coordinator on loopback that is closed when the test ends. */
export async function startCoordinator(
  options: SchedulerOptions & { joinFile?: string; build?: string; log?: Log } = {},
): Promise<TestCoordinator> {
  const { joinFile = join(createTempDirectory(), 'join.json'), build = BUILD, log = SILENT_LOG } = options;
  const coordinator = new Coordinator(build, options, log);
  onTestFinished(() => coordinator.close(true));
  await coordinator.listen('127.0.0.1:0', joinFile);
  return { coordinator, joinFile, joinInfo: readJoinFile(joinFile)! };
}

export interface TestWorkerOptions {
  readonly name?: string;
  readonly threadCount?: number;
  readonly threadFile?: string;
  readonly waitSeconds?: number;
  readonly log?: Log;
}

/** A real worker in this process. `exited` settles as `featfarm worker` would. */
export function startWorker(
  joinFile: string,
  options: TestWorkerOptions = {},
): { worker: Worker; exited: Promise<void> } {
  const { name = 'tester', threadCount = 1, threadFile, waitSeconds = 60, log = SILENT_LOG } = options;
  const pool = new Pool(threadCount, {
    filename: threadFile,
    userLearners: [{ name: 'broken', fingerprint: '' }],
  });
  const worker = new Worker(name, pool, log);
  const exited = worker
    .run(new Dialer(joinFile, waitSeconds, false, log).connect)
    .finally(() => pool.close());
  const settled = exited.catch(() => undefined);
  onTestFinished(() => {
    worker.stop();
    return settled;
  });
  return { worker, exited };
}

/** Returns a log that records its lines as JSON. */
export function createRecordingLog(): Log & { lines: string[] } {
  const lines: string[] = [];
  const writeLine = (fields: object, message: string): void =>
    void lines.push(JSON.stringify({ ...fields, message }));
  return { lines, debug: writeLine, info: writeLine, warn: writeLine, error: writeLine };
}
