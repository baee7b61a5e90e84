// Several real processes on one store.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { evaluate, resume, runs, select, type RunResult } from '../../api/index.ts';
import { chooseJournalMode, withSnapshot } from '../../coordinator/store/database.ts';
import { runCliJson } from '../support/cli.ts';
import { hasProgram } from '../support/peers.ts';
import { CLI_COMMAND, startCli, TestProcess } from '../support/process.ts';
import {
  createStoreOptions,
  PUMPS_PATH,
  queryColumn,
  readCachedScores,
  runInterruptedSearch,
  SFFS_OPTIONS,
} from './support.ts';
import { openAttempt } from './synthetic-runs.ts';

const SEARCH_ARGS = [
  'select',
  PUMPS_PATH,
  '--search',
  'sffs',
  '--metric',
  'accuracy',
  '--folds',
  '4',
  '--max-features',
  '2',
  '--threads',
  '1',
];
const READ_TRANSACTION_SQL = 'BEGIN; SELECT count(*) FROM runs;';
const [EXT4, NFS, LUSTRE, SMB, FUSE] = [0xef53, 0x6969, 0x0bd00bd0, 0xfe534d42, 0x65735546];

afterEach(() => vi.unstubAllEnvs());

/** Begins a transaction in the sqlite3 shell, and returns the function that ends it. */
async function holdTransaction(db: string, beginSql: string): Promise<() => void> {
  const shell = spawn('sqlite3', ['-bail', db]);
  onTestFinished(() => void shell.kill());
  shell.stdin.write(`${beginSql} SELECT 'held';\n`);
  await once(shell.stdout, 'data');
  return () => void shell.stdin.end();
}

describe.runIf(hasProgram('sqlite3'))('a search beside an open sqlite3 shell', () => {
  it.each([
    { journal: 'wal', begin: READ_TRANSACTION_SQL, isBlocked: false },
    { journal: 'wal', begin: 'BEGIN IMMEDIATE;', isBlocked: true },
    { journal: 'delete', begin: READ_TRANSACTION_SQL, isBlocked: true },
    { journal: 'delete', begin: 'BEGIN IMMEDIATE;', isBlocked: true },
  ])(
    'computes to the end and loses nothing: $journal journal, $begin',
    async ({ journal, begin, isBlocked }) => {
      vi.stubEnv('FEATFARM_JOURNAL', journal);
      const store = createStoreOptions();
      await evaluate(PUMPS_PATH, store);
      // A temporary directory that is not on a known local file system gets no write-ahead log.
      const lacksWal = queryColumn<string>(store.db, 'PRAGMA journal_mode')[0] !== journal;
      const endTransaction = await holdTransaction(store.db, begin);
      const search = startCli(dirname(store.db), ...SEARCH_ARGS, '--json');
      if (isBlocked || lacksWal) {
        await search.waitForStderr(/"action":"add"[^]*"action":"add"[^]*Waiting for another program/);
        endTransaction();
      }
      const stdout = await search.waitForOutput();
      endTransaction();
      const { run, foldScores } = JSON.parse(stdout) as RunResult;
      expect(runs(store)[0]).toMatchObject({ id: run, status: 'finished', evaluations: 21 });
      expect(await resume({ ...store, run })).toMatchObject({ foldScores, evaluations: { computed: 0 } });
    },
  );

  it('logs that it is waiting for an exclusive lock, and stops on SIGINT', async () => {
    vi.stubEnv('FEATFARM_JOURNAL', 'delete');
    const store = createStoreOptions();
    await evaluate(PUMPS_PATH, store);
    await holdTransaction(store.db, 'BEGIN EXCLUSIVE;');
    const search = startCli(dirname(store.db), ...SEARCH_ARGS);
    await search.waitForStderr(/Waiting for another program/);
    expect(await search.kill('SIGINT')).toBe(130);
  });
});

describe('two searches on one new store', () => {
  it.each(['wal', 'delete'])('both finish, with the %s journal', async (journal) => {
    vi.stubEnv('FEATFARM_JOURNAL', journal);
    const store = createStoreOptions();
    const runSearch = (...extraArgs: string[]): Promise<RunResult> =>
      runCliJson(dirname(store.db), ...SEARCH_ARGS, ...extraArgs);
    const [forward, exhaustive] = await Promise.all([runSearch(), runSearch('--search', 'exhaustive')]);
    expect(exhaustive.score).toBeGreaterThanOrEqual(forward.score);
    expect(runs(store).map(({ status }) => status)).toEqual(['finished', 'finished']);
    expect(queryColumn(store.db, 'PRAGMA integrity_check')).toEqual(['ok']);
    // Four folds each of the 66 subsets of one or two of 11 features, the best subset's summary, and the score and
    // summary of all features; and one fit for the best subset's effects.
    expect(withSnapshot(store.db, readCachedScores).size).toBe((66 + 3) * 4 + 1);
  });
});

describe('the journal', () => {
  it('is a write-ahead log only on a file system known to be local', () => {
    expect([EXT4, NFS, LUSTRE, SMB, FUSE].map(chooseJournalMode)).toEqual([
      'wal',
      'delete',
      'delete',
      'delete',
      'delete',
    ]);
  });

  it('stays a rollback journal when a process that could use a write-ahead log opens the store', async () => {
    const store = createStoreOptions();
    vi.stubEnv('FEATFARM_JOURNAL', 'delete');
    const attempt = await openAttempt(store.db);
    vi.unstubAllEnvs();
    await evaluate(PUMPS_PATH, store);
    expect(queryColumn(store.db, 'PRAGMA journal_mode')).toEqual(['delete']);
    await attempt.end({ status: 'interrupted' });
  });

  it('becomes a rollback journal when the store moves to where a write-ahead log is unsafe', async () => {
    const [original, moved] = [createStoreOptions(), createStoreOptions()];
    await runInterruptedSearch({ ...original, maxFeatures: 3 });
    copyFileSync(original.db, moved.db);
    vi.stubEnv('FEATFARM_JOURNAL', 'delete');
    const { features, foldScores, evaluations } = await resume(moved);
    expect(queryColumn(moved.db, 'PRAGMA journal_mode')).toEqual(['delete']);
    expect(evaluations.cached).toBeGreaterThan(20);
    expect(
      await select(PUMPS_PATH, { ...createStoreOptions(), ...SFFS_OPTIONS, maxFeatures: 3 }),
    ).toMatchObject({
      features,
      foldScores,
    });
  });
});

describe.runIf(hasProgram('strace'))('a file system without locks', () => {
  it.each(['ENOLCK', 'ENOSYS'])('is reported as such when fcntl fails with %s', async (errno) => {
    const { db } = createStoreOptions();
    const straceArgs = [
      '-o',
      '/dev/null',
      '-P',
      db,
      '-P',
      `${db}-probe`,
      '-e',
      `inject=fcntl:error=${errno}`,
    ];
    const search = new TestProcess(['strace', ...straceArgs, ...CLI_COMMAND, ...SEARCH_ARGS], dirname(db));
    expect(await search.exited).toBe(2);
    expect(search.stderr).toContain('has no working file locks');
  });
});
