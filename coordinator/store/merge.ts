// Merges another store's scores and runs into a store.

import { InputError } from '../../shared/errors.ts';
import { isSameFile } from '../../shared/io/output/atomic.ts';
import { findLiveRuns } from './attempts.ts';
import { CacheTable } from './cache-table.ts';
import { copyRows, withDatabase, withUnmodifiedDatabase, type Database } from './database.ts';
import { NEXT_RUN_NUMBER_SQL, TABLES_BY_RUN_NUMBER, TABLES_BY_RUN_ID } from './schema.ts';

export interface Merged {
  /** The runs that were new to the target store, or had progressed further in the source. */
  readonly runs: string[];
  /** The number of fold scores that were new to the target store. */
  readonly foldScores: number;
}

/** Per run, its number of evaluations, or infinity if it has finished. */
function readProgress(db: Database): Map<string, number> {
  const selectProgress = db.prepare<[], [string, number]>(
    "SELECT id, iif(status = 'finished', 9e999, (SELECT count(*) FROM evaluations WHERE run = number)) FROM runs",
  );
  return new Map(selectProgress.raw().all());
}

function mergeCache(source: Database, target: Database): number {
  const table = new CacheTable(target);
  let addedCount = 0;
  for (const [key, entry] of new CacheTable(source).entries()) addedCount += table.add(key, entry);
  return addedCount;
}

function copyRun(source: Database, target: Database, run: string): void {
  const origin = target.prepare('SELECT origin FROM run_details WHERE run = ?').pluck().get(run) ?? null;
  const [sourceNumber, targetNumber] = [source, target].map((db) =>
    db
      .prepare(`SELECT ifnull((SELECT number FROM runs WHERE id = ?), (${NEXT_RUN_NUMBER_SQL}))`)
      .pluck()
      .get(run),
  );
  /**
   * Replaces the target's rows whose `column` is `targetValue` by the source's rows whose `column` is `sourceValue`.
   */
  const replaceRows = (table: string, column: string, sourceValue: unknown, targetValue: unknown): void => {
    const selectList = target
      .prepare(`SELECT * FROM ${table}`)
      .columns()
      .map(({ name }) => (name === column ? '?' : name));
    target.prepare(`DELETE FROM ${table} WHERE ${column} = ?`).run(targetValue);
    copyRows(
      source,
      `SELECT ${selectList.join()} FROM ${table} WHERE ${column} = ?`,
      target,
      table,
      targetValue,
      sourceValue,
    );
  };
  replaceRows('runs', 'number', sourceNumber, targetNumber);
  for (const table of TABLES_BY_RUN_NUMBER) replaceRows(table, 'run', sourceNumber, targetNumber);
  for (const table of TABLES_BY_RUN_ID) replaceRows(table, 'run', run, run);
  target.prepare("UPDATE runs SET status = 'interrupted' WHERE id = ? AND status = 'running'").run(run);
  // Resuming must not write to files that were named on another machine or by another person.
  target
    .prepare(
      `UPDATE run_details SET origin = ifnull(?, json_remove(origin, '$.predictions', '$.reduced')) WHERE run = ?`,
    )
    .run(origin, run);
}

function mergeDatabases(source: Database, target: Database): Merged {
  const [liveRunIds, targetProgress] = [findLiveRuns(target), readProgress(target)];
  const runs = [...readProgress(source)].flatMap(([run, progress]) =>
    progress > (targetProgress.get(run) ?? -1) && !liveRunIds.has(run) ? run : [],
  );
  for (const run of runs) copyRun(source, target, run);
  copyRows(source, 'SELECT * FROM blobs', target, 'blobs');
  return { runs, foldScores: mergeCache(source, target) };
}

/** Atomically adds the contents of the store at `sourcePath` to the store at `targetPath`. */
export function mergeStore(targetPath: string, sourcePath: string): Merged {
  if (isSameFile(targetPath, sourcePath))
    throw new InputError(`${sourcePath} is the target store itself. Specify another target with --db.`);
  return withUnmodifiedDatabase(sourcePath, (source) => {
    // Corruption found later would be attributed to the target store.
    if (source.pragma('quick_check', { simple: true }) !== 'ok')
      throw new InputError(`The store ${sourcePath} is corrupt`);
    return withDatabase(
      targetPath,
      (target) => target.transaction(mergeDatabases).immediate(source, target),
      { create: true },
    );
  });
}
