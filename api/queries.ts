// Reading the store. These work while a run is writing to it.
import type { Comparison, ComparisonQuery, Operand } from '../coordinator/store/compare.ts';
import { withSnapshot } from '../coordinator/store/database.ts';
import {
  DEFAULT_STORE,
  type CachedResult,
  type ResultQuery,
  type RunStatus,
  type RunSummary,
} from '../coordinator/store/records.ts';
import { queryResults } from '../coordinator/store/results.ts';
import { listRunHeaders, summariseRun } from '../coordinator/store/runs.ts';
import type { StoreOptions } from './session.ts';

export interface ReportOptions extends StoreOptions {
  /** The run's id or a prefix of it; by default the latest run. */
  run?: string;
  /** By default `featfarm-RUN.html`. */
  out?: string;
}

/** Every run, the latest first. */
export function runs({ db: path }: StoreOptions = {}): RunSummary[] {
  return withSnapshot(path, (db) => listRunHeaders(db).map((run) => summariseRun(db, run)));
}

/** Cross-validated candidates, the best first, and the id of the run that defines which runs are comparable. */
export function results(query: ResultQuery & StoreOptions = {}): { run: string; results: CachedResult[] } {
  return withSnapshot(query.db, (db) => queryResults(db, query));
}

/** The paired difference over folds between two cached subsets: `second` minus `first`. */
export async function compare(
  first: Operand,
  second: Operand,
  query: ComparisonQuery & StoreOptions = {},
): Promise<Comparison> {
  const { compareCachedResults } = await import('../coordinator/store/compare.ts');
  return withSnapshot(query.db, (db) => compareCachedResults(db, [first, second], query));
}

/** Writes one HTML file on a run, finished or not. */
export async function report(
  options: ReportOptions = {},
): Promise<{ run: string; status: RunStatus; out: string }> {
  const [{ readReportData }, { renderPage }, { writeAtomically }] = await Promise.all([
    import('../coordinator/report/report-data.ts'),
    import('../coordinator/report/page.ts'),
    import('../shared/io/output/atomic.ts'),
  ]);
  const { db: path = DEFAULT_STORE } = options;
  const reportData = withSnapshot(path, (db) => readReportData(db, options.run));
  const { id, status, source } = reportData.run;
  const { out = `featfarm-${id}.html` } = options;
  await writeAtomically(out, renderPage(reportData, path), [path, `${path}-wal`, `${path}-shm`, source]);
  return { run: id, status, out };
}
