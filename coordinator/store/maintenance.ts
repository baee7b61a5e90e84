// Measures the disk space that runs use, and deletes runs.
import { InputError } from '../../shared/errors.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { findLiveRuns } from './attempts.ts';
import { CacheTable } from './cache-table.ts';
import type { Database } from './database.ts';
import { listDatasetBlobs } from './datasets.ts';
import { findRun, readDetails, listRunHeaders } from './runs.ts';
import { TABLES_BY_RUN_NUMBER, TABLES_BY_RUN_ID } from './schema.ts';

/** Estimated from row lengths; the file also has unused space in each page. */
export interface RunSize {
  /** All that the run uses: its records, its cached scores and its copy of the data. */
  readonly bytes: number;
  /** The bytes that no other run uses, which deleting the run would free. */
  readonly ownBytes: number;
}

export interface Deleted {
  /** The first of `runs`. */
  readonly run: string;
  readonly runs: string[];
  /** The number of deleted fold scores: those that no remaining run uses. */
  readonly foldScores: number;
  readonly freedBytes: number;
}

// The constants estimate a row's numbers and keys, and its part of the unused space in a page.
const RECORD_BYTES_SQL = `
  SELECT (SELECT total(55 + length(toggled) + iif(fold6 IS NULL, 40, 90) + ifnull(length(later_folds), 0))
          FROM evaluations WHERE run = r.number)
       + (SELECT total(100 + length(json)) FROM shared_json WHERE run = r.number)
       + (SELECT total(length(step) + ifnull(length(tried), 0)) FROM steps WHERE run = r.id)
       + length(features) + length(plan) + length(origin) + ifnull(length(result), 0)
  FROM runs r JOIN run_details d ON d.run = r.id WHERE r.id = :run`;
const SCORE_BYTES_SQL = `
  WITH entries AS MATERIALIZED (
    SELECT runs, 40 + length(scores) + (
      SELECT total(60 + ifnull(length(summary), 0) + ifnull(length(payload), 0)) FROM fold_details WHERE key = f.key) AS bytes
    FROM fold_scores f)
  SELECT r.id AS run, total(bytes) AS bytes, total(bytes) FILTER (WHERE json_array_length(e.runs) = 1) AS ownBytes
  FROM entries e, json_each(e.runs) JOIN runs r ON r.number = value GROUP BY r.id`;

/** Per blob, the runs that use it. */
function mapBlobsToRuns(db: Database): Map<string, Set<string>> {
  const runsByBlob = new Map<string, Set<string>>();
  for (const { id } of listRunHeaders(db)) {
    const { datasets } = readDetails(db, id, ['datasets']);
    for (const blob of Object.values(datasets).flatMap((hash) => listDatasetBlobs(db, hash)))
      runsByBlob.getOrInsertComputed(blob, () => new Set<string>()).add(id);
  }
  return runsByBlob;
}

/** Reads every cached score, and returns a function that computes the size of a run. */
export function measureRuns(db: Database): (run: string) => RunSize {
  const scoreSizes = db.prepare<[], RunSize & { run: string }>(SCORE_BYTES_SQL).all();
  const selectRecordBytes = db.prepare<{ run: string }, number>(RECORD_BYTES_SQL).pluck();
  const selectBlobBytes = db
    .prepare<[string], number>('SELECT length(bytes) FROM blobs WHERE hash = ?')
    .pluck();
  const blobs = [...mapBlobsToRuns(db)].map(([hash, runIds]) => ({
    runIds,
    bytes: selectBlobBytes.get(hash) ?? 0,
  }));
  return (run) => {
    const recordBytes = selectRecordBytes.get({ run })!;
    const { bytes = 0, ownBytes = 0 } = scoreSizes.find((row) => row.run === run) ?? {};
    const runBlobs = blobs.filter(({ runIds }) => runIds.has(run));
    return {
      bytes: recordBytes + bytes + sum(runBlobs.map((blob) => blob.bytes)),
      ownBytes:
        recordBytes + ownBytes + sum(runBlobs.map((blob) => (blob.runIds.size === 1 ? blob.bytes : 0))),
    };
  };
}

function deleteUnsharedBlobs(db: Database, runs: readonly string[]): void {
  const deleteBlob = db.prepare('DELETE FROM blobs WHERE hash = ?');
  for (const [hash, runIds] of mapBlobsToRuns(db))
    if ([...runIds].every((run) => runs.includes(run))) deleteBlob.run(hash);
}

function getFileBytes(db: Database): number {
  const selectFileBytes = db.prepare<[], number>(
    'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size',
  );
  return selectFileBytes.pluck().get()!;
}

function deleteRecords(db: Database, run: string): void {
  for (const table of [...TABLES_BY_RUN_ID, 'attempts'])
    db.prepare(`DELETE FROM ${table} WHERE run = ?`).run(run);
  for (const table of TABLES_BY_RUN_NUMBER)
    db.prepare(`DELETE FROM ${table} WHERE run = (SELECT number FROM runs WHERE id = ?)`).run(run);
  db.prepare('DELETE FROM runs WHERE id = ?').run(run);
}

/** Atomically deletes the runs whose ids start with `ids`, and the scores and data that no remaining run uses. */
export function deleteRuns(db: Database, ids: readonly string[]): Deleted {
  // The empty string is a prefix of every id, and is what an unset shell variable expands to.
  if (ids.length === 0 || !ids.every((id) => id)) throw new InputError('Specify the id of the run to delete');
  const initialBytes = getFileBytes(db);
  const deleteTransaction = db.transaction(() => {
    const runs = [...new Set(ids.map((id) => findRun(db, id).id))];
    const liveRun = [...findLiveRuns(db)].find((run) => runs.includes(run));
    if (liveRun) throw new InputError(`Run ${liveRun} is running. Stop it before you delete it.`);
    const foldScores = new CacheTable(db).releaseRuns(runs);
    deleteUnsharedBlobs(db, runs);
    for (const run of runs) deleteRecords(db, run);
    return { run: runs[0], runs, foldScores };
  });
  return { ...deleteTransaction.immediate(), freedBytes: Math.max(initialBytes - getFileBytes(db), 0) };
}
