import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openFarm, type Farm, type FarmOptions } from '../../api/farm.ts';
import { parseAddress, startListening } from '../../coordinator/farm/addresses.ts';
import { getLabels, type Column } from '../../shared/data/dataset.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import { InputError, InterruptedError } from '../../shared/errors.ts';
import { findRows, TEST } from '../../shared/folds/split.ts';
import { dialCoordinator } from '../../shared/protocol/client.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import type { FoldResult } from '../../shared/tasks/task.ts';
import { WorkerDaemon } from '../../worker/runtime/daemon.ts';
import type { UserLearner } from '../../worker/runtime/offers.ts';
import { waitUntil } from '../support/process.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createRecordingLog, startCoordinator, startWorker } from './support.ts';
import {
  collectOutcomes,
  collectScores,
  computeScoresDirectly,
  createFoldWork,
  createRequest,
  createSingleFeatureCandidates,
} from './work.ts';

const table = generateTableDataset();
const workSpecs = createFoldWork(table, 5, createSingleFeatureCandidates(8));

async function openTestFarm(options: FarmOptions, log = SILENT_LOG): Promise<Farm> {
  const farm = await openFarm(options, log);
  onTestFinished(() => farm.close(true));
  return farm;
}

function createNumericColumns(columnCount: number, rowCount: number): Column[] {
  return range(columnCount).map((column) => ({
    kind: 'numeric',
    name: `x${column}`,
    numbers: new Float64Array(rowCount).map((_, row) => ((row * (column + 3)) % 17) + column),
  }));
}

describe('a farm with a local worker', () => {
  it.each([1, 3])(
    'gives the scores of a direct evaluation on %i threads, for several concurrent searches',
    async (threadCount) => {
      const farm = await openTestFarm({ threads: threadCount });
      const corpus = generateCorpusDataset({ tokenCount: 1500 });
      const corpusWork = createFoldWork(corpus, 3, createSingleFeatureCandidates(5), {
        request: createRequest('f1'),
        shared: true,
      });
      const lossWork = createFoldWork(table, 3, createSingleFeatureCandidates(4), {
        request: createRequest('log-loss'),
      });
      const scores = await Promise.all(
        [workSpecs, corpusWork, lossWork].map((specs) => collectScores(farm, specs)),
      );
      expect(scores).toEqual([
        await computeScoresDirectly(table, workSpecs),
        await computeScoresDirectly(corpus, corpusWork),
        await computeScoresDirectly(table, lossWork),
      ]);
      expect(farm.listWorkers()).toMatchObject([
        { name: 'local', threads: threadCount, connected: true, results: 40 + 15 + 12 },
      ]);
    },
  );

  it('returns the predictions from which each score was computed', async () => {
    const predictionWork = createFoldWork(table, 2, createSingleFeatureCandidates(3), {
      request: createRequest('accuracy', 'predictions'),
    });
    const [outcomes] = (await collectOutcomes(
      await openTestFarm({ threads: 1 }),
      predictionWork,
    )) as FoldResult[][];
    const testRows = findRows(predictionWork[0].split.bytes, TEST);
    const accuracies = outcomes
      .map(({ payload }) => new Uint16Array(new Uint8Array(payload!).buffer))
      .map((predictions) => {
        return (
          predictions.filter((label, index) => label === getLabels(table).codes[testRows[index]]).length /
          testRows.length
        );
      });
    expect(accuracies).toEqual(outcomes.map(({ score }) => score));
    expect(new Set(accuracies).size).toBeGreaterThan(1);
  });

  it.each([
    ['20,000 columns', 20_000, 30],
    ['20 MB', 25, 100_000],
  ])('transfers a dataset of %s', async (_, columns, rowCount) => {
    const data = {
      ...generateTableDataset({ rowCount, numericCount: 1 }),
      columns: createNumericColumns(columns, rowCount),
    };
    const largeWork = createFoldWork(data, 2, [{ features: [0, columns - 1], settings: { C: 1 } }]).slice(1);
    const { coordinator, joinFile } = await startCoordinator();
    startWorker(joinFile);
    const expected = await computeScoresDirectly(data, largeWork);
    for (const farm of [coordinator.scheduler, await openTestFarm({ threads: 1 })])
      expect(await collectScores(farm, largeWork)).toEqual(expected);
  });

  it('fetches only the columns that a worker lacks', async () => {
    const log = createRecordingLog();
    const farm = await openTestFarm({ threads: 2 }, log);
    const widerTable = { ...table, columns: [...table.columns, ...createNumericColumns(1, table.rows)] };
    const widerWork = createFoldWork(widerTable, 2, createSingleFeatureCandidates(9));
    const [, ...scores] = await collectScores(farm, [workSpecs[0], ...widerWork]);
    expect(scores).toEqual(await computeScoresDirectly(widerTable, widerWork));
    expect(log.lines.map((line) => /"blobs":(\d+)/.exec(line)?.[1])).toEqual(['10', '1']);
  });

  it('cancels a submission on abort or when onOutcome throws, and runs the next', async () => {
    const farm = await openTestFarm({ threads: 1 });
    const controller = new AbortController();
    const onOutcome = vi.fn(() => controller.abort(new Error('aborted by the test')));
    await expect(farm.run([{ ...workSpecs[0], onOutcome }], controller.signal)).rejects.toThrow(
      'aborted by the test',
    );
    const throwDiskFull = vi.fn(() => {
      throw new Error('disk full');
    });
    await expect(
      farm.run([{ ...workSpecs[0], onOutcome: throwDiskFull }], new AbortController().signal),
    ).rejects.toThrow('disk full');
    expect(await collectScores(farm, workSpecs)).toEqual(await computeScoresDirectly(table, workSpecs));
    expect([onOutcome.mock.calls.length, throwDiskFull.mock.calls.length]).toEqual([1, 1]);
  });

  it('rejects the work in progress when it is closed', async () => {
    const farm = await openTestFarm({ threads: 1 });
    await Promise.all([
      expect(collectScores(farm, workSpecs)).rejects.toThrow(InterruptedError),
      farm.close(false),
    ]);
  });

  it('lets the process exit once every farm is closed', () => {
    const options = {
      threads: 1,
      listen: '127.0.0.1:0',
      metrics: '127.0.0.1:0',
      joinFile: join(createTempDirectory(), 'j'),
    };
    const script = `
      const { openFarm } = await import('./dist/api/farm.js');
      const { SILENT_LOG } = await import('./dist/shared/diagnostics/log.js');
      const farms = [await openFarm({ threads: 1 }, SILENT_LOG), await openFarm(${JSON.stringify(options)}, SILENT_LOG)];
      for (const farm of farms) await farm.close(true);`;
    const child = spawnSync(process.execPath, ['--input-type=module', '-e', script], { timeout: 60_000 });
    expect([child.status, String(child.stderr)]).toEqual([0, '']);
  });

  it('closes the socket of a peer that sends nothing, and reports a port that is in use', async () => {
    const { coordinator, joinInfo } = await startCoordinator();
    const joinFile = join(createTempDirectory(), 'other.json');
    const [listen] = joinInfo.addresses;
    await expect(openFarm({ threads: 0, listen, joinFile }, SILENT_LOG)).rejects.toThrow(
      /Cannot listen.*EADDRINUSE/,
    );
    const silentSocket = connect(Number(listen.split(':')[1]), '127.0.0.1').on('error', () => undefined);
    await once(silentSocket, 'connect');
    await Promise.all([
      new Promise((resolve) => silentSocket.on('close', resolve)),
      coordinator.close(false),
    ]);
  });

  it.each<[FarmOptions, RegExp]>([
    [{ threads: 0 }, /only remote workers/],

    [{ listen: '127.0.0.1:0' }, /must be used together/],
    ...['-oProxyCommand=x', 'me@-x', 'a;b', '$(x)', 'a b', 'a\n', ''].map((host): [FarmOptions, RegExp] => [
      { ssh: [host] },
      /--ssh needs hosts/,
    ]),
    [{ threads: 0, listen: 'node1', joinFile: 'unused' }, /needs HOST:PORT/],
    [{ threads: 0, listen: '127.0.0.1:70000', joinFile: 'unused' }, /needs HOST:PORT/],
  ])('refuses the options %j', async (options, message) => {
    const error: unknown = await openFarm(options, SILENT_LOG).catch((error: unknown) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(String(error)).toMatch(message);
  });
});

describe('a remote worker', () => {
  it('waits for the join file, survives an interrupted coordinator, and exits when the run ends', async () => {
    const joinFile = join(createTempDirectory(), 'join.json');
    const { exited } = startWorker(joinFile);
    const expected = await computeScoresDirectly(table, workSpecs);
    const first = await startCoordinator({ joinFile });
    expect(await collectScores(first.coordinator.scheduler, workSpecs)).toEqual(expected);
    await first.coordinator.close(false);
    const second = await startCoordinator({ joinFile });
    expect({ ...second.joinInfo, addresses: [] }).toEqual({ ...first.joinInfo, addresses: [] });
    expect(await collectScores(second.coordinator.scheduler, workSpecs)).toEqual(expected);
    await second.coordinator.close(true);
    await exited;
  });

  it('exits if the run ends before it has joined, and logs a warning if the run ended before it started', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    const earlyWorker = startWorker(joinFile);
    await coordinator.close(true);
    await earlyWorker.exited;
    const log = createRecordingLog();
    await startWorker(joinFile, { waitSeconds: 0.2, log }).exited;
    expect(log.lines.at(-1)).toContain('The run has ended');
    startWorker(joinFile);
    const next = await startCoordinator({ joinFile });
    expect(await collectScores(next.coordinator.scheduler, workSpecs)).toEqual(
      await computeScoresDirectly(table, workSpecs),
    );
  });

  it('finds a resumed coordinator at its previous port, unless that is in use', async () => {
    const { coordinator, joinFile, joinInfo } = await startCoordinator();
    await coordinator.close(false);
    const second = await startCoordinator({ joinFile });
    expect(second.joinInfo).toEqual(joinInfo);
    await second.coordinator.close(false);
    const blockingServer = createServer((socket) => socket.destroy());
    onTestFinished(() => void blockingServer.close());
    await startListening(blockingServer, parseAddress('', joinInfo.addresses[0]));
    expect((await startCoordinator({ joinFile })).joinInfo.addresses).not.toEqual(joinInfo.addresses);
  });

  it('uses a keepalive timeout longer than the lease', async () => {
    const { client } = await dialCoordinator((await startCoordinator({ lease: 600 })).joinInfo);
    onTestFinished(() => client.close());
    expect(client.getChannel()).toMatchObject({
      internalChannel: { options: { 'grpc.keepalive_timeout_ms': 610_000 } },
    });
  });

  it('with --stay is refused for one run only, and offers an edited learner with its new fingerprint', async () => {
    const joinFile = join(createTempDirectory(), 'join.json');
    const log = createRecordingLog();
    let fingerprint = 'first';
    const describeLearners = (): Promise<UserLearner[]> => Promise.resolve([{ name: 'custom', fingerprint }]);
    const daemon = new WorkerDaemon(
      { joinFile, threadCount: 1, waitSeconds: 60, stay: true, describeLearners },
      log,
    );
    const exited = daemon.run();
    const runCoordinator = async (
      requiredFingerprint: string,
      checkScores: (scores: Promise<unknown>) => Promise<unknown>,
    ): Promise<void> => {
      const { coordinator } = await startCoordinator({ joinFile });
      const learnerRequirement = {
        ...workSpecs[0],
        learner: 'custom',
        fingerprint: requiredFingerprint,
        candidates: [],
      };
      await checkScores(
        collectScores(coordinator.scheduler, [learnerRequirement, ...workSpecs]).catch(String),
      );
      await coordinator.close(true);
    };
    await runCoordinator('other', () =>
      waitUntil(() => log.lines.join().includes('has another version of custom')),
    );
    fingerprint = 'edited';
    await runCoordinator('edited', async (scores) =>
      expect(await scores).toEqual([[], ...(await computeScoresDirectly(table, workSpecs))]),
    );
    daemon.stop();
    await exited;
  });

  it('is refused, with both versions named, if it runs a different release', async () => {
    const { joinFile } = await startCoordinator({ build: 'featfarm 0.0.1' });
    await expect(startWorker(joinFile).exited).rejects.toThrow(
      /worker tester is featfarm \d.*, but the coordinator is featfarm 0\.0\.1/,
    );
  });

  it.each([
    [1, 'downloads it again'],
    [Infinity, 'eventually fails the run'],
  ])('never computes on data that arrives corrupted %d times, and %s', async (corruptionLimit) => {
    const { coordinator, joinFile } = await startCoordinator();
    const { scheduler } = coordinator;
    const findBlob = scheduler.findBlob.bind(scheduler);
    let readCount = 0;
    vi.spyOn(scheduler, 'findBlob').mockImplementation((hash) => {
      const bytes = findBlob(hash);
      return bytes?.length === table.rows * 8 && readCount++ < corruptionLimit ? bytes.toReversed() : bytes;
    });
    scheduler.acceptsWorkers = false;
    startWorker(joinFile);
    const actual = collectScores(scheduler, workSpecs).catch(String);
    const expected =
      corruptionLimit === 1
        ? await computeScoresDirectly(table, workSpecs)
        : (expect.stringMatching(/tester: Cannot load the data.*checksum/) as string);
    expect(await actual).toEqual(expected);
    expect(readCount).toBeGreaterThan(8);
  });
});
