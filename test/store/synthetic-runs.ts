// Stores with synthetic scores, of sizes that would take hours to compute. They are written through the real journal.
import { getPackedDataset } from '../../coordinator/evaluation/fold.ts';
import { chooseLearner } from '../../coordinator/planning/learner.ts';
import type { Plan } from '../../coordinator/planning/plan.ts';
import { planSearch } from '../../coordinator/planning/search.ts';
import { Connection } from '../../coordinator/store/connection.ts';
import { Journal, type AttemptOutcome } from '../../coordinator/store/journal.ts';
import { ScoreCache } from '../../coordinator/store/score-cache.ts';
import { computeSymmetricDifference } from '../../coordinator/store/subsets.ts';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { computeHash } from '../../shared/data/pack.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import type { SearchStep } from '../../shared/diagnostics/progress.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { generateTableDataset } from '../support/synthetic.ts';

export interface SyntheticRunOptions {
  readonly id?: string;
  /** The number of columns `n0`, `n1`, … The last is in no subset. */
  readonly featureCount: number;
  readonly subsetCount: number;
  /** The prefix of the column names. Default `n`. */
  readonly prefix?: string;
  /** Subsets have the first `fixedCount` features, and 1 to `maxFreeCount` others. */
  readonly fixedCount?: number;
  readonly maxFreeCount?: number;
  /** The number of steps, each of which tried every feature. */
  readonly stepCount?: number;
  readonly learner?: string;
  readonly fingerprint?: string;
  readonly problem?: string;
  readonly seed?: number;
}

const FOLD_COUNT = 10;
const settings = { C: 1 };
const EVALUATIONS_PER_COMMIT = 100_000;

function* generateSubsets(
  { featureCount, subsetCount, fixedCount = 0, maxFreeCount = 8 }: SyntheticRunOptions,
  random: () => number,
): Generator<number[]> {
  const pickColumn = (): number => fixedCount + Math.floor(random() * (featureCount - 1 - fixedCount));
  for (const seenSubsets = new Set<string>(); seenSubsets.size < subsetCount;) {
    const freeColumns = new Set(range(1 + Math.floor(random() * maxFreeCount)).map(pickColumn));
    const subset = [...range(fixedCount), ...[...freeColumns].sort((a, b) => a - b)];
    if (seenSubsets.size < seenSubsets.add(subset.join()).size) yield subset;
  }
}

export interface OpenAttempt {
  readonly connection: Connection;
  readonly journal: Journal;
  readonly end: (outcome: AttemptOutcome) => Promise<void>;
}

/** Starts an attempt at a synthetic search in the store at `path`. */
export async function openAttempt(
  path: string,
  run: Omit<SyntheticRunOptions, 'subsetCount'> = { featureCount: 3 },
): Promise<OpenAttempt> {
  const {
    id = 'synthetic',
    learner = 'maxent',
    fingerprint = 'first',
    problem = 'synthetic',
    seed = 1,
  } = run;
  const table = generateTableDataset({ rowCount: 20, numericCount: 1 });
  const data = {
    ...table,
    columns: range(run.featureCount).map((index) => ({
      ...table.columns[0],
      name: `${run.prefix ?? 'n'}${index}`,
    })),
  };
  const features = getFeatureNames(data);
  const { search } = planSearch(data, chooseLearner(data, {}), findMetric('accuracy'), {
    search: 'sffs',
    fixed: features.slice(0, run.fixedCount ?? 0),
  });

  const commonFields = { command: 'select', metric: 'accuracy', features } as const;
  const plan: Plan = { ...commonFields, learner, settings, folds: FOLD_COUNT, seed, search };
  const origin = { source: 'synthetic.csv', schema: { kind: 'table' }, warnings: [] };
  const entry = {
    ...commonFields,
    id,
    source: origin.source,
    fingerprint,
    problem,
    plan,
    origin,
    datasets: { data: getPackedDataset(data) },
  };
  const connection = await Connection.open(path, SILENT_LOG);
  connection.db.pragma('cache_size = -1000000');
  const journal = await Journal.open(
    connection,
    { ...entry, learner: { name: learner, version: 1 } },
    () => [],
  );
  const end = (outcome: AttemptOutcome): Promise<void> => {
    journal.end(outcome);
    return connection.close();
  };
  return { connection, journal, end };
}

/** Adds an interrupted search to the store at `path`. */
export async function addSyntheticRun(path: string, run: SyntheticRunOptions): Promise<void> {
  const { stepCount = 0, seed = 1 } = run;
  const { connection, journal, end } = await openAttempt(path, run);
  const features = range(run.featureCount).map((column) => `n${column}`);
  const random = createRandom(seed);
  let evaluationCount = 0;
  for (const subset of generateSubsets(run, random)) {
    const baseScore = 0.8 - 0.2 / subset.length + 0.1 * random();
    const foldScores = range(FOLD_COUNT).map(() => baseScore + 0.05 * random());
    journal.recordEvaluation({ features: subset, settings }, { utility: mean(foldScores), foldScores });
    if (++evaluationCount % EVALUATIONS_PER_COMMIT === 0) connection.tryCommit();
  }
  for (const step of range(stepCount)) {
    const score = 0.9 - 0.2 / (step + 1);
    const stepFields = { features: features.slice(0, step + 1), settings, score, standardError: 0.01 };
    const triedMoves = features
      .slice(step)
      .map((name, index) => [[name], score - (index && 0.1 * random())] as const);
    journal.recordStep({ action: 'add', moved: [features[step]], ...stepFields }, triedMoves);
  }
  await end({ status: 'interrupted' });
}

/**
 * Adds a finished sequential search of 1,000 columns that takes `steps` steps from a subset of `start` of them,
 * with all the rows that a real one saves, and returns the number of its candidates.
 */
export async function addSyntheticSearch(
  path: string,
  {
    action,
    start,
    steps,
    prefix,
  }: { action: 'add' | 'remove'; start: number; steps: number; prefix?: string },
): Promise<number> {
  const id = `${action}${start}`;
  const { connection, journal, end } = await openAttempt(path, { id, featureCount: 1000, prefix });
  const [cache, random] = [new ScoreCache(connection), createRandom(1)];
  const getColumnName = (column: number): string => `${prefix ?? 'n'}${column}`;
  const splits = range(FOLD_COUNT).map((fold) => computeHash(`fold ${fold}`));
  const stepRecords: SearchStep[] = [];
  let [currentSubset, evaluationCount] = [
    range(1000)
      .sort(() => random() - 0.5)
      .slice(0, start)
      .sort((a, b) => a - b),
    0,
  ];
  while (stepRecords.length < steps) {
    const moves =
      action === 'remove' ? currentSubset : computeSymmetricDifference(currentSubset, range(1000));
    const candidates = moves.map((move) => {
      const features = computeSymmetricDifference(currentSubset, [move]);
      return { move, features, key: computeHash(features.join()), foldScores: splits.map(random) };
    });
    cache.retainKeys(
      id,
      candidates.map(({ key }) => key),
    );
    // As with a slow learner, each fold's results are committed separately.
    for (const [fold, split] of splits.entries()) {
      connection.tryCommit();
      for (const { key, foldScores } of candidates)
        cache.save({ key, split }, { score: foldScores[fold], seconds: 1 });
    }
    for (const { features, foldScores } of candidates)
      journal.recordEvaluation({ features, settings }, { utility: mean(foldScores), foldScores });
    const { move, features } = candidates[Math.floor(random() * candidates.length)];
    const step = {
      action,
      moved: [getColumnName(move)],
      features: features.map(getColumnName),
      settings,
      score: random(),
      standardError: random(),
    };
    journal.recordStep(
      step,
      candidates.map(({ move, foldScores }) => [[getColumnName(move)], mean(foldScores)]),
    );
    stepRecords.push(step);
    [currentSubset, evaluationCount] = [features, evaluationCount + candidates.length];
  }
  await end({ status: 'finished', score: 1, result: { steps: stepRecords, bestPerSize: stepRecords } });
  return evaluationCount;
}
