// Several concurrent attempts at one run.
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { deleteRun, results, runs } from '../../api/index.ts';
import { withSnapshot } from '../../coordinator/store/database.ts';
import { readFinishedResult } from '../../coordinator/store/runs.ts';
import { startCli, waitUntil, type TestProcess } from '../support/process.ts';
import {
  createStoreOptions,
  executeSql,
  PUMPS_PATH,
  queryColumn,
  runInterruptedSearch,
  type StoreOptions,
} from './support.ts';
import { openAttempt } from './synthetic-runs.ts';

const EXPIRE_HEARTBEAT_SQL = "UPDATE attempts SET updated_at = '2001-01-01T00:00:00.000Z'";
const readStatus = (store: StoreOptions): string => runs({ db: store.db })[0].status;
const readResult = ({ db }: StoreOptions): unknown =>
  withSnapshot(db, (connection) => readFinishedResult(connection, 'synthetic'));

/** Starts a search that has no worker, and so runs until it is stopped. */
async function startSearch({ db }: StoreOptions, joinFile: string): Promise<TestProcess> {
  const farmFlags = ['--threads', '0', '--listen', '127.0.0.1:0', '--join-file', joinFile];
  const search = startCli(
    dirname(db),
    'select',
    PUMPS_PATH,
    '--search=sffs',
    '--metric=accuracy',
    ...farmFlags,
  );
  await waitUntil(
    () => queryColumn(db, 'SELECT pid FROM attempts').includes(search.child.pid!) || !search.isRunning,
  );
  return search;
}

describe('a command that is started twice', () => {
  it.each(['SIGINT', 'SIGKILL'] as const)('keeps running when the second process gets %s', async (signal) => {
    const store = createStoreOptions();
    const run = await runInterruptedSearch(store);
    const first = await startSearch(store, 'first');
    await (await startSearch(store, 'second')).kill(signal);
    expect(readStatus(store)).toBe('running');
    expect(queryColumn(store.db, 'SELECT status FROM runs')).toEqual(['running']);
    expect(() => deleteRun(run, { db: store.db })).toThrow(/is running/);
    await first.kill(signal);
    expect(readStatus(store)).toBe('interrupted');
    expect(deleteRun(run, { db: store.db }).run).toBe(run);
  });

  it('keeps the first result, whatever a later attempt does', async () => {
    const store = createStoreOptions();
    const [first, second] = [await openAttempt(store.db), await openAttempt(store.db)];
    first.journal.recordEvaluation({ features: [0], settings: {} }, { utility: 0.5, foldScores: [0.4, 0.6] });
    await first.end({ status: 'finished', score: 0.5, result: { by: 'first' } });
    const listingsBefore = [runs({ db: store.db }), results({ db: store.db })];
    expect(() => deleteRun('synthetic', { db: store.db })).toThrow(/is running/);

    second.journal.recordEvaluation(
      { features: [1], settings: {} },
      { utility: 0.7, foldScores: [0.7, 0.7] },
    );
    await second.end({ status: 'finished', score: 0.7, result: { by: 'second' } });
    await (await openAttempt(store.db)).end({ status: 'failed', error: 'out of memory' });
    expect([runs({ db: store.db }), results({ db: store.db })]).toEqual(listingsBefore);
    expect(readResult(store)).toEqual({ by: 'first' });
  });
});

describe('an attempt with a stale heartbeat', () => {
  it.runIf(process.platform === 'linux')('is alive for as long as its process exists', async () => {
    const store = createStoreOptions();
    const attempt = await openAttempt(store.db);
    executeSql(store.db, EXPIRE_HEARTBEAT_SQL);
    expect(readStatus(store)).toBe('running');
    executeSql(store.db, "UPDATE attempts SET start_time = '1'");
    expect(readStatus(store)).toBe('interrupted');
    await attempt.end({ status: 'interrupted' });
  });

  it('on another host counts as dead, but still saves its result', async () => {
    const store = createStoreOptions();
    const attempt = await openAttempt(store.db);
    executeSql(store.db, "UPDATE attempts SET host = 'elsewhere'");
    expect(readStatus(store)).toBe('running');
    executeSql(store.db, EXPIRE_HEARTBEAT_SQL);
    deleteRun('synthetic', { db: store.db });
    await attempt.end({ status: 'finished', score: 0.5, result: { score: 0.5 } });
    expect(readResult(store)).toEqual({ score: 0.5 });
  });
});
