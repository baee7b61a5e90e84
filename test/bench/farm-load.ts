// A coordinator's throughput, with simulated workers on real connections. On Linux: npm run bench -- farm-load
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJoinFile, type JoinInfo } from '../../shared/protocol/join-file.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import { spawnCli, REMOTE_FLAGS } from './farm-processes.ts';
import { simulateWorker, type TaskTiming } from './simulated-worker.ts';
import type { Suite } from './suite.ts';

const WORKER_COUNT = 1000;
const TICKS_PER_SECOND = 100;

/** One step of a simulated search: the tasks whose candidates have the same size. */
interface StepLoad {
  /** Each task's start and end, in milliseconds. */
  readonly taskIntervals: [number, number][];
  resultCount: number;
  /** The coordinator's resource usage at the start of the step. */
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

function readResourceUsage({ pid }: ChildProcess): Pick<StepLoad, 'cpuSeconds' | 'megabytes'> {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
  const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
  return { cpuSeconds: sum(ticks) / TICKS_PER_SECOND, megabytes: Math.round(kilobytes / 1024) };
}

/** Runs a real coordinator, store included. The first step, in which the workers join, is excluded. */
async function simulateSearch(
  scratchDirectory: string,
  columnCount: number,
  stepCount: number,
  timing: TaskTiming,
): Promise<StepLoad[]> {
  const directory = mkdtempSync(join(scratchDirectory, 'load-'));
  writeFileSync(join(directory, 'data.csv'), generateTableCsv({ rowCount: 100, numericCount: columnCount }));
  const coordinator = spawnCli(
    directory,
    'select',
    'data.csv',
    '--search=sfs',
    '--metric=accuracy',
    ...REMOTE_FLAGS,
  );
  const exited = once(coordinator, 'close');
  let joinInfo: JoinInfo | undefined;
  while (!(joinInfo = readJoinFile(join(directory, 'join.json')))) await sleep(20);
  const loads: StepLoad[] = [];
  const joinCallbacks = [];
  for (const workerIndex of range(WORKER_COUNT)) {
    joinCallbacks.push(
      await simulateWorker(joinInfo, `simulated ${workerIndex}`, timing, (candidates, start, end) => {
        const size = candidates[0].features.length;
        // Synthetic outcomes would be invalid for the detailed evaluations at the end of a run.
        if (size === stepCount + 2) coordinator.kill('SIGKILL');
        if (size >= stepCount + 2) return;
        const load = (loads[size] ??= {
          taskIntervals: [],
          resultCount: 0,
          ...readResourceUsage(coordinator),
        });
        load.taskIntervals.push([start, end]);
        load.resultCount += candidates.length;
      }),
    );
  }
  for (const start of joinCallbacks) start();
  await exited;
  if (!coordinator.killed) throw new Error('The simulated search ended early');
  return loads.slice(2);
}

/** Returns the elapsed time and the mean busy time per worker between the starts of a step's first and last tasks. */
function measureUtilization({ taskIntervals }: StepLoad): { seconds: number; busySeconds: number } {
  const starts = taskIntervals.map(([start]) => start).sort((a, b) => a - b);
  const lastStartMs = starts[starts.length - 1];
  const busyMs = sum(taskIntervals.map(([start, end]) => Math.min(end, lastStartMs) - start));
  return { seconds: (lastStartMs - starts[0]) / 1000, busySeconds: busyMs / WORKER_COUNT / 1000 };
}

export const suite: Suite = async function* ({ tempDirectory }) {
  const periods = (
    await simulateSearch(tempDirectory, 1000, 2, { actualSeconds: 0.5, reportedSeconds: 0.5 })
  ).map(measureUtilization);
  const elapsedSeconds = sum(periods.map(({ seconds }) => seconds));
  const peerSeconds = sum(periods.map(({ busySeconds }) => busySeconds));
  const utilizationNote = `${((100 * peerSeconds) / elapsedSeconds).toFixed(1)}% busy while tasks wait`;
  yield {
    job: `half-second tasks on ${WORKER_COUNT} workers`,
    peer: 'no idle time',
    peerSeconds,
    featfarmSeconds: elapsedSeconds,
    note: utilizationNote,
  };

  const steps = await simulateSearch(tempDirectory, 1000, 16, { actualSeconds: 0, reportedSeconds: 0.5 });
  const resultCount = sum(steps.slice(0, -1).map((step) => step.resultCount));
  const cpuSeconds = steps[steps.length - 1].cpuSeconds - steps[0].cpuSeconds;
  yield {
    job: `coordinator CPU for ${resultCount} results, one per task`,
    peer: `the half-second tasks of ${WORKER_COUNT} workers`,
    peerSeconds: resultCount / 2 / WORKER_COUNT,
    featfarmSeconds: cpuSeconds,
    note: `MB at every other step: ${steps.flatMap(({ megabytes }, index) => (index % 2 === 1 ? megabytes : [])).join(' ')}`,
  };
};
