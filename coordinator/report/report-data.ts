// Reads from the store everything that the report shows about a run.
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import type { RunResult, SubsetScore } from '../assessment/result.ts';
import type { Origin } from '../planning/origin.ts';
import type { Plan } from '../planning/plan.ts';
import type { StoredRun } from '../runs/stored.ts';
import type { Database } from '../store/database.ts';
import { readManifest } from '../store/datasets.ts';
import type { RunSummary } from '../store/records.ts';
import { collectResults, loadFeatureNames } from '../store/results.ts';
import { findRun, readDetails, readSteps, summariseRun } from '../store/runs.ts';
import { readStages, type StageRun } from './experiment.ts';
import type { SubsetsFigure } from './figures.ts';
import { readSubsets } from './subsets.ts';

export interface StoredReport {
  readonly run: RunSummary;
  readonly plan: Plan;
  readonly origin: Origin;
  readonly rowCount?: number;
  /** The dataset's column names, and the index of each. */
  readonly columnNames: readonly string[];
  readonly columnIndexByName: ReadonlyMap<string, number>;
  /** Undefined unless the run has finished. */
  readonly result?: RunResult;
  /** The run's selected candidate or, if it has not finished, the best so far. */
  readonly selected?: SubsetScore;
  readonly bestPerSize: readonly SubsetScore[];
  readonly steps: ReturnType<typeof readSteps>;
  readonly subsets: SubsetsFigure;
  /** The stages of the experiment that the run belongs to. */
  readonly stages: readonly StageRun[];
}

export interface ReportData extends StoredReport {
  /** The `--db` flag for the page's commands. Empty for the default store. */
  readonly storeFlags: readonly string[];
}

/** Ties go to the smaller subset. A backward search also scores subsets above `maxFeatures`, which are excluded. */
function findBestSoFar(
  { metric, search }: Plan,
  bestPerSize: readonly SubsetScore[],
): SubsetScore | undefined {
  return bestPerSize
    .filter(({ features }) => features.length <= (search?.maxFeatures ?? Infinity))
    .sort((a, b) => toUtility(findMetric(metric), b.score - a.score))
    .at(0);
}

export function readReportData(db: Database, id?: string): StoredReport {
  const header = findRun(db, id);
  const run = loadFeatureNames(db, header);
  const details = readDetails<StoredRun>(db, run.id);
  const { plan, origin, datasets } = details;
  const result = run.status === 'finished' ? details.result : undefined;
  const bestPerSize = collectResults(db, [run], { bestPerSize: true });
  const best = result ? undefined : findBestSoFar(plan, bestPerSize);
  return {
    run: summariseRun(db, header),
    plan,
    origin,
    rowCount: readManifest(db, datasets.data)?.rows,
    columnNames: run.featureNames,
    columnIndexByName: new Map(run.featureNames.map((name, index) => [name, index])),
    result,
    selected: best ?? result,
    bestPerSize,
    steps: readSteps(db, run.id),
    subsets: readSubsets(db, run),
    stages: readStages(db, header, origin.experiment?.stages),
  };
}
