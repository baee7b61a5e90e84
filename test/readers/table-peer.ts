import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPython } from '../support/peers.ts';
import { generateTableCsv, type TableOptions } from '../support/synthetic.ts';

/** The name of a dataset bundled with scikit-learn, or the parameters of a synthetic one. */
export type TableSource = 'wine' | 'breast_cancer' | TableOptions;

/** The flags that match each learner to the peer's: logistic regression, and five unweighted neighbours. */
export const LEARNER_FLAGS = {
  maxent: ['--learner', 'maxent'],
  knn: ['--learner', 'knn', '--set', 'k=5,weighting=none'],
};

/** Runs jobs of table_peer.py in one process. */
export function runTablePeer<Result>(jobs: readonly object[]): Result[] {
  return runPython(join(import.meta.dirname, 'table_peer.py'), jobs);
}

/** Writes each table into `directory` with a last column `fold`, and returns the paths. */
export function prepareTables(directory: string, sources: readonly TableSource[]): string[] {
  const jobs = sources.map((source, index) => {
    const path = join(directory, `table${index}.csv`);
    if (typeof source !== 'string') writeFileSync(path, generateTableCsv(source));
    return { do: 'prepare', path, bundled: typeof source === 'string' ? source : undefined };
  });
  runTablePeer(jobs);
  return jobs.map(({ path }) => path);
}
