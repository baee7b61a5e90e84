// Decides which runs' results can be listed together. Two files may use one name for different columns, so columns are
// identified by their content hashes.
import { listColumnBlobs } from '../../shared/data/pack.ts';
import type { Database } from './database.ts';
import { readManifest } from './datasets.ts';
import { readDetails, type RunHeader } from './runs.ts';

/** By name: the hashes of a column's contents, or a learner's fingerprint. */
type ContentHashes = Map<string, string>;

export function readColumnHashes(db: Database, run: string): ContentHashes {
  const { datasets } = readDetails(db, run, ['datasets']);
  const columns = readManifest(db, datasets.data)?.columns ?? [];
  return new Map(columns.map((column) => [column.name, listColumnBlobs(column).join()]));
}

/**
 * Returns `anchor`, and those of `runs` that have its labels, folds and metric, and the same hash for each column and
 * learner name that they share. Of two runs that conflict, the earlier in the list is kept.
 */
export function filterComparableRuns<Run extends RunHeader>(
  db: Database,
  anchor: Run,
  runs: readonly Run[],
): Run[] {
  const sameProblemRuns = runs.filter(({ id, problem }) => id !== anchor.id && problem === anchor.problem);
  if (sameProblemRuns.length === 0) return [anchor];
  const acceptedHashes: ContentHashes = new Map();
  return [anchor, ...sameProblemRuns].filter(({ id, learner, fingerprint }) => {
    const runHashes = [...readColumnHashes(db, id), [`\0${learner}`, fingerprint]];
    if (runHashes.some(([name, hash]) => (acceptedHashes.get(name) ?? hash) !== hash)) return false;
    for (const [name, hash] of runHashes) acceptedHashes.set(name, hash);
    return true;
  });
}
