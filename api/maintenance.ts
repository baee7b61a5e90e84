// Store maintenance. These functions work while a run is writing to the store.
import { withDatabase, withSnapshot } from '../coordinator/store/database.ts';
import { measureRuns, deleteRuns, type Deleted, type RunSize } from '../coordinator/store/maintenance.ts';
import { mergeStore, type Merged } from '../coordinator/store/merge.ts';
import { DEFAULT_STORE, type RunSummary } from '../coordinator/store/records.ts';
import { listRunHeaders, summariseRun } from '../coordinator/store/runs.ts';
import type { StoreOptions } from './session.ts';

/** As `runs`, with the space that each takes. This reads the whole store. */
export function runSizes({ db: path }: StoreOptions = {}): (RunSummary & RunSize)[] {
  return withSnapshot(path, (db) => {
    const getRunSize = measureRuns(db);
    return listRunHeaders(db).map((run) => ({ ...summariseRun(db, run), ...getRunSize(run.id) }));
  });
}

/** Deletes one or more runs that are not running, with the scores and data that no remaining run uses. */
export function deleteRun(run: string | readonly string[], { db: path }: StoreOptions = {}): Deleted {
  return withDatabase(path, (db) => deleteRuns(db, [run].flat()));
}

/** Adds the scores and runs of the store at `source`, which stays as it is. */
export function merge(source: string, { db = DEFAULT_STORE }: StoreOptions = {}): Merged {
  return mergeStore(db, source);
}
