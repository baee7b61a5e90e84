import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { results, runs, type RunResult } from '../../api/index.ts';
import { runCliJson, writeTestFile } from '../support/cli.ts';
import { startCli, waitUntil, type TestProcess } from '../support/process.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const SEARCH_ARGS = [
  'select',
  'corpus',
  '--features',
  'suffix_*,prefix_*,firstCap_*',
  '--max-features',
  '13',
  '--folds',
  '4',
];

function createCorpusDirectory(): string {
  const directory = createTempDirectory();
  writeTestFile(directory, 'corpus', generateCorpusText({ tokenCount: 4000 }));
  return directory;
}

function pickDeterministicFields({ run, features, foldScores, steps }: RunResult): object {
  return { run, features, foldScores, steps };
}

let referenceResult: Promise<object> | undefined;
function getExpectedResult(): Promise<object> {
  return (referenceResult ??= runCliJson<RunResult>(
    createCorpusDirectory(),
    ...SEARCH_ARGS,
    '--threads',
    '1',
  ).then(pickDeterministicFields));
}

/** Starts a search that commits a score and then stalls, because its only worker is killed. */
async function startStalledSearch(directory: string): Promise<TestProcess> {
  const search = startCli(
    directory,
    ...SEARCH_ARGS,
    '--threads',
    '0',
    '--listen',
    '127.0.0.1:0',
    '--join-file',
    'join',
  );
  const worker = startCli(directory, 'worker', '--join', 'join', '--threads', '1');
  await search.waitForStderr(/"action":"start"/);
  worker.child.kill('SIGKILL');
  await waitUntil(() => results({ db: join(directory, 'featfarm.db') }).results.length > 0);
  return search;
}

describe('the result equals the single-threaded result', () => {
  it('with two threads', async () => {
    expect(
      pickDeterministicFields(await runCliJson(createCorpusDirectory(), ...SEARCH_ARGS, '--threads', '2')),
    ).toEqual(await getExpectedResult());
  });

  it('with two worker processes, which then exit', async () => {
    const directory = createCorpusDirectory();
    const workers = [1, 2].map(() => startCli(directory, 'worker', '--join', 'join', '--threads', '1'));
    const remoteFlags = ['--threads', '0', '--listen', '127.0.0.1:0', '--join-file', 'join'];
    expect(pickDeterministicFields(await runCliJson(directory, ...SEARCH_ARGS, ...remoteFlags))).toEqual(
      await getExpectedResult(),
    );
    for (const worker of workers) expect(await worker.exited).toBe(0);
  });

  it('after kill -9, even if the data file is deleted and the store is moved', async () => {
    const directory = createCorpusDirectory();
    const search = await startStalledSearch(directory);
    expect(runs({ db: join(directory, 'featfarm.db') })).toMatchObject([{ status: 'running' }]);
    await sleep(50);
    await search.kill('SIGKILL');
    rmSync(join(directory, 'corpus'));
    const db = join(createTempDirectory(), 'moved.db');
    renameSync(join(directory, 'featfarm.db'), db);
    expect(runs({ db })).toMatchObject([{ status: 'interrupted' }]);

    const resumedResult = await runCliJson<RunResult>(directory, 'resume', '--db', db);
    expect(pickDeterministicFields(resumedResult)).toEqual(await getExpectedResult());
    expect(resumedResult.evaluations.cached).toBeGreaterThan(0);
    expect(runs({ db })).toMatchObject([{ status: 'finished', score: resumedResult.score }]);
  });

  it('after SIGINT, which prints the resume command', async () => {
    const directory = createCorpusDirectory();
    const search = await startStalledSearch(directory);
    const status = await search.kill('SIGINT');
    const { stdout, stderr } = search;
    expect({ status, stdout }).toEqual({ status: 130, stdout: '' });
    const [, run] =
      /Continue with: featfarm resume (\w+) --threads 0 --listen 127.0.0.1:0 --join-file join/.exec(stderr)!;
    expect(pickDeterministicFields(await runCliJson(directory, 'resume', run))).toEqual(
      await getExpectedResult(),
    );
  });
});
