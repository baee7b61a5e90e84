import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readJoinFile } from '../../shared/protocol/join-file.ts';
import type { FarmStatus } from '../../shared/protocol/messages.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { CLI_COMMAND, startCli, TestProcess } from '../support/process.ts';
import {
  createSearchDirectory,
  createSmallTableDirectory,
  expectReferenceResult,
  formatFoldScores,
  getReferenceRun,
  LOOPBACK_FLAGS,
  parseDeterministicResult,
  readStore,
  SEARCH_ARGS,
  WORKER_ARGS,
} from './processes.ts';

it('gives the same result on one and two threads, and computes nothing when repeated', async () => {
  const directory = createSearchDirectory();
  await expectReferenceResult(startCli(directory, ...SEARCH_ARGS, '--threads', '2'));
  expect(formatFoldScores(readStore(directory))).toEqual((await getReferenceRun()).foldScoreLines);
  const repeatedOutput = await startCli(directory, ...SEARCH_ARGS, ...LOOPBACK_FLAGS).waitForOutput();
  expect(JSON.parse(repeatedOutput)).toMatchObject({ evaluations: { computed: 0 } });
});

it('reports the status of a running farm, drains a worker, and retains workers across an interruption', async () => {
  const directory = createSearchDirectory();
  const first = startCli(directory, ...SEARCH_ARGS, ...LOOPBACK_FLAGS, '--metrics', '127.0.0.1:0');
  const drainingWorker = startCli(directory, ...WORKER_ARGS, '--name', 'leaving');
  await first.waitForLog('Step');
  expect(await drainingWorker.kill('SIGTERM')).toBe(0);

  const runStatusCommand = (...flags: string[]): Promise<string> =>
    startCli(directory, 'status', '--join', 'join.json', ...flags).waitForOutput();
  const status = JSON.parse(await runStatusCommand('--json')) as FarmStatus;
  expect(status).toMatchObject({
    leased: 0,
    failures: 0,
    retried: 0,
    workers: [{ name: 'leaving', connected: false }],
  });
  expect(Math.min(status.queued, status.results)).toBeGreaterThan(0);
  expect(await runStatusCommand()).toMatch(
    RegExp(`${status.queued} waiting[^]*leaving +disconnected +1 +${status.results} `),
  );
  const port = /"port":(\d+)/.exec(first.stderr)![1];
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(metrics).toContain(`featfarm_results_total ${status.results}\n`);

  const persistentWorker = startCli(directory, ...WORKER_ARGS);
  await first.waitForLog('A worker joined', 2);
  expect(await first.kill('SIGTERM')).toBe(130);
  const waitingWorker = startCli(directory, ...WORKER_ARGS);
  await waitingWorker.waitForLog('Waiting for the coordinator');
  const second = startCli(directory, 'resume', '--json', ...LOOPBACK_FLAGS);
  await expectReferenceResult(second);
  expect(await Promise.all([persistentWorker.exited, waitingWorker.exited])).toEqual([0, 0]);

  const { token } = readJoinFile(join(directory, 'join.json'))!;
  for (const { stdout, stderr } of [first, second, drainingWorker, persistentWorker])
    expect(stdout + stderr).not.toContain(token);
  expect(readFileSync(join(directory, 'featfarm.db')).includes(token)).toBe(false);
  const lateStatusCommand = startCli(directory, 'status', '--join', 'join.json');
  expect([await lateStatusCommand.exited, lateStatusCommand.stderr]).toEqual([
    1,
    expect.stringContaining('The run ended at'),
  ]);
});

it('serves three runs from one --stay worker, which fetches each column once', async () => {
  const directory = createSmallTableDirectory();
  const worker = new TestProcess([...CLI_COMMAND, ...WORKER_ARGS, '--stay'], directory, {
    FEATFARM_LOG: 'debug',
  });
  for (const run of [
    ['evaluate'],
    ['select', '--max-features=2'],
    ['evaluate', '--learner=knn', '--features=n0,n1'],
  ]) {
    const command = [run[0], 'data.csv', ...run.slice(1), '--json'];
    const localOutput = await startCli(directory, ...command, '--db=local.db', '--threads=1').waitForOutput();
    expect(
      parseDeterministicResult(await startCli(directory, ...command, ...LOOPBACK_FLAGS).waitForOutput()),
    ).toEqual(parseDeterministicResult(localOutput));
  }
  const [first, ...laterCounts] = [...worker.stderr.matchAll(/"blobs":(\d+)/g)].map(([, count]) =>
    Number(count),
  );
  expect([Math.sign(first), sum(laterCounts), worker.countLogLines('Reached the coordinator')]).toEqual([
    1, 0, 3,
  ]);
  expect(await worker.kill('SIGTERM')).toBe(0);
});

it.each([
  [['worker', '--join', 'data.csv'], /data\.csv exists, but is not a featfarm-join-1 file/],
  [['worker', '--join', 'join.json', '--threads', '0'], /--threads must be at least 1/],
  [['status', '--join', 'join.json'], /join\.json does not exist/],
  [['credentials', '--join-file', 'join.json', '--advertise', 'localhost'], /needs HOST:PORT/],
  [['credentials', '--join-file', 'absent/join.json', '--advertise', 'localhost:1'], /Cannot write absent/],
])('refuses %j with status 2', async (args, message) => {
  const command = startCli(createSearchDirectory(), ...args);
  expect([await command.exited, command.stderr]).toEqual([2, expect.stringMatching(message)]);
});
