import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { deleteRun, evaluate, merge, results, resume, runs, runSizes, select } from '../../api/index.ts';
import { withSnapshot } from '../../coordinator/store/database.ts';
import { runCli } from '../support/cli.ts';
import { startCli, waitUntil } from '../support/process.ts';
import {
  createStoreOptions,
  PUMPS_PATH,
  queryColumn,
  readCachedScores,
  resumeWithoutWorkers,
  runInterruptedSearch,
  SFFS_OPTIONS,
} from './support.ts';
import { addSyntheticRun, openAttempt } from './synthetic-runs.ts';

function countRowsByTable(db: string): Record<string, number> {
  const tables = queryColumn<string>(db, "SELECT name FROM sqlite_schema WHERE type = 'table'");
  return Object.fromEntries(
    tables.map((table) => [table, queryColumn(db, `SELECT count(*) FROM ${table}`)[0]]),
  );
}

describe('deleting a run', () => {
  it('keeps what another run uses, and frees about its estimated ownBytes', async () => {
    const store = createStoreOptions();
    const smallRun = await select(PUMPS_PATH, {
      ...store,
      ...SFFS_OPTIONS,
      features: ['age_years', 'vibration', 'fluid'],
    });
    const initialRowCounts = countRowsByTable(store.db);
    const largeRun = await select(PUMPS_PATH, {
      ...store,
      ...SFFS_OPTIONS,
      search: 'exhaustive',
      maxFeatures: 3,
    });
    const [{ bytes, ownBytes }] = runSizes(store);
    expect(ownBytes).toBeLessThan(bytes);
    const { size } = statSync(store.db);

    const { freedBytes, foldScores } = deleteRun(largeRun.run.slice(0, 6), store);
    expect(statSync(store.db).size).toBe(size - freedBytes);
    expect(freedBytes / ownBytes).toSatisfy((ratio: number) => ratio > 0.7 && ratio < 1.4);
    // Ten folds per evaluation. The score and the summary of all features are not counted as evaluations.
    expect(largeRun.evaluations.computed).toBe(224);
    expect(foldScores).toBe((224 + 2) * 10);
    expect(countRowsByTable(store.db)).toEqual(initialRowCounts);
    expect(await resume(store)).toMatchObject({ run: smallRun.run, evaluations: { computed: 0 } });

    const { stdout } = await runCli(dirname(store.db), 'delete', smallRun.run);
    expect(stdout).toContain(`Deleted run ${smallRun.run}`);
    expect(new Set(Object.values(countRowsByTable(store.db)))).toEqual(new Set([0]));
  });

  it('keeps the scores that a later run only read from the cache', async () => {
    const store = createStoreOptions();
    const { run, features } = await select(PUMPS_PATH, { ...store, ...SFFS_OPTIONS, maxFeatures: 1 });
    await evaluate(PUMPS_PATH, { ...store, features });
    deleteRun(run, store);
    expect((await resume(store)).evaluations).toEqual({ computed: 0, cached: 1 });
  });

  it('deletes several runs by id prefix, atomically', async () => {
    const { db } = createStoreOptions();
    for (const id of ['abc', 'bcd', 'cde'])
      await addSyntheticRun(db, { id, featureCount: 4, subsetCount: 3 });
    expect(() => deleteRun(['a', 'x'], { db })).toThrow(/Unknown run "x"/);
    const { stdout } = await runCli(dirname(db), 'delete', 'a', 'c', 'abc');
    expect(stdout).toContain('Deleted runs abc, cde and');
    expect(runs({ db })).toMatchObject([{ id: 'bcd', evaluations: 3 }]);
  });

  it('rejects a live run, and an empty id', async () => {
    const store = createStoreOptions();
    const run = await runInterruptedSearch(store);
    expect(() => deleteRun('', store)).toThrow(/Specify the id of the run/);
    await resumeWithoutWorkers(store);
    expect(() => deleteRun(run, store)).toThrow(/is running/);
  });
});

describe('merging', () => {
  it('adds scores and runs once, under the right keys, and does not modify the source', async () => {
    const [target, source] = [createStoreOptions(), createStoreOptions()];
    // Row ids then differ between the stores.
    await evaluate(PUMPS_PATH, { ...target, features: ['site'], seed: 2 });
    await evaluate(PUMPS_PATH, { ...target, features: ['flow'] });
    const { run, foldScores, steps } = await select(PUMPS_PATH, {
      ...source,
      ...SFFS_OPTIONS,
      maxFeatures: 2,
    });
    const sourceBytes = readFileSync(source.db);

    const [targetScores, sourceScores] = [target, source].map(({ db }) => withSnapshot(db, readCachedScores));
    const allScores = new Map([...targetScores, ...sourceScores]);
    expect(allScores.size).toBeLessThan(targetScores.size + sourceScores.size);
    expect(merge(source.db, target)).toEqual({ runs: [run], foldScores: allScores.size - targetScores.size });
    expect(withSnapshot(target.db, readCachedScores)).toEqual(allScores);
    const mergedRowCounts = countRowsByTable(target.db);
    const { stdout } = await runCli(dirname(target.db), 'merge', source.db);
    expect(stdout).toBe('Added 0 fold scores and 0 runs\n');
    expect(countRowsByTable(target.db)).toEqual(mergedRowCounts);
    expect(readFileSync(source.db).equals(sourceBytes)).toBe(true);
    for (const { db } of [target, source]) expect(readdirSync(dirname(db))).toEqual(['featfarm.db']);
    expect(results({ ...target, run })).toEqual(results(source));
    expect(await resume({ ...target, run })).toMatchObject({
      foldScores,
      steps,
      evaluations: { computed: 0 },
    });
  });

  it('keeps the copy of a run that has more progress', async () => {
    const [laggingStore, leadingStore] = [createStoreOptions(), createStoreOptions()];
    const run = await runInterruptedSearch({ ...laggingStore, maxFeatures: 3 }, 1);
    const { score } = await select(PUMPS_PATH, { ...leadingStore, ...SFFS_OPTIONS, maxFeatures: 3 });
    expect(merge(laggingStore.db, leadingStore).runs).toEqual([]);
    expect(merge(leadingStore.db, laggingStore).runs).toEqual([run]);
    for (const store of [laggingStore, leadingStore])
      expect(runs(store)).toMatchObject([{ status: 'finished', score }]);
  });

  it('imports a running search as interrupted, without its output paths', async () => {
    const [target, source] = [createStoreOptions(), createStoreOptions()];
    const predictions = join(dirname(source.db), 'predictions');
    await runInterruptedSearch({ ...source, maxFeatures: 3, predictions });
    await resumeWithoutWorkers(source);
    merge(source.db, target);
    expect(runs(target)).toMatchObject([{ status: 'interrupted' }]);
    expect((await resume(target)).evaluations.cached).toBeGreaterThan(20);
    expect(existsSync(predictions)).toBe(false);
    expect(merge(target.db, source).runs).toEqual([]);
  });

  it('leaves no copy behind when it is killed', async () => {
    const [target, source] = [createStoreOptions(), createStoreOptions()];
    await evaluate(PUMPS_PATH, source);
    const attempt = await openAttempt(target.db);
    // The lock blocks the merge just before it writes.
    attempt.connection.db.exec('BEGIN IMMEDIATE');
    const mergeProcess = startCli(dirname(target.db), 'merge', source.db);
    await waitUntil(() => existsSync(`${source.db}-shm`) || !mergeProcess.isRunning);
    await mergeProcess.kill('SIGKILL');
    attempt.connection.db.exec('ROLLBACK');
    await attempt.end({ status: 'interrupted' });
    expect(readdirSync(dirname(target.db))).toEqual(['featfarm.db']);
    expect(runs(target)).toHaveLength(1);
  });

  it('rejects the target store itself, and a missing source', async () => {
    const store = createStoreOptions();
    await evaluate(PUMPS_PATH, store);
    expect(() => merge(store.db, store)).toThrow(/is the target store itself/);
    expect(() => merge(`${store.db}2`, store)).toThrow(/There is no store/);
  });
});
