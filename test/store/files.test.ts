// Files that are not a store of this version.
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { deleteRun, evaluate, InputError, merge, report, results, resume, runs } from '../../api/index.ts';
import { createStoreOptions, executeSql, PUMPS_PATH, runInterruptedSearch } from './support.ts';
import { addSyntheticRun } from './synthetic-runs.ts';

const addRun = (db: string): Promise<void> => addSyntheticRun(db, { featureCount: 10, subsetCount: 100 });

const CASES: [name: string, createFile: (db: string) => unknown, message: RegExp][] = [
  ['a table', (db) => writeFileSync(db, readFileSync(PUMPS_PATH)), /is not a featfarm store/],
  ["another program's database", (db) => executeSql(db, 'CREATE TABLE runs (id)'), /is not a featfarm store/],
  [
    'such a database without tables',
    (db) => executeSql(db, 'PRAGMA application_id = 7'),
    /is not a featfarm store/,
  ],
  [
    'a newer store',
    (db) => addRun(db).then(() => executeSql(db, 'PRAGMA user_version = 99')),
    /version 99.*Upgrade/,
  ],
  ['a truncated store', (db) => addRun(db).then(() => truncateSync(db, 10_000)), /is corrupt/],
];

describe('the store', () => {
  it.each(CASES)('rejects %s without modifying it', async (_, createFile, message) => {
    const [store, other] = [createStoreOptions(), createStoreOptions()];
    await createFile(store.db);
    const originalBytes = readFileSync(store.db);
    const operations: (() => unknown)[] = [
      () => evaluate(PUMPS_PATH, store),
      () => runs(store),
      () => results(store),
      () => report({ ...store, out: `${store.db}.html` }),
      () => deleteRun('synthetic', store),
      () => merge(store.db, other),
    ];
    for (const operation of operations) {
      const promise = Promise.resolve().then(operation);
      await expect(promise).rejects.toThrow(InputError);
      await expect(promise).rejects.toThrow(message);
      await expect(promise).rejects.toThrow(store.db);
    }
    expect(readFileSync(store.db).equals(originalBytes)).toBe(true);
    expect(readdirSync(dirname(store.db))).toEqual(['featfarm.db']);
    expect(readdirSync(dirname(other.db))).toEqual([]);
  });

  it('is not created by a query, even of an empty file', () => {
    const store = createStoreOptions();
    expect(() => runs(store)).toThrow(/There is no store/);
    expect(existsSync(store.db)).toBe(false);
    writeFileSync(store.db, '');
    expect(() => runs(store)).toThrow(/There is no store/);
    expect(readFileSync(store.db)).toHaveLength(0);
  });

  it('does not resume on data that has been altered', async () => {
    const store = createStoreOptions();
    await runInterruptedSearch(store);
    executeSql(
      store.db,
      'UPDATE blobs SET bytes = zeroblob(length(bytes)) WHERE ifnull(length, length(bytes)) = 4800',
    );
    await expect(resume(store)).rejects.toThrow(/copy of the data .* is corrupt/);
  });
});
