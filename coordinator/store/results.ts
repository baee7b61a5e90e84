// Queries about cross-validated candidates.
import type { Settings } from '../../shared/learners/candidate.ts';
import { LEARNERS } from '../../shared/learners/index.ts';
import { mean, standardError } from '../../shared/statistics/descriptive.ts';
import { matchNames, requireKnownName } from '../../shared/text/names.ts';
import { filterComparableRuns } from './comparable.ts';
import type { Database } from './database.ts';
import { EvaluationReader, type Evaluation } from './evaluations.ts';
import { buildFilter } from './filters.ts';
import type { CachedResult, ResultQuery } from './records.ts';
import { findRun, hasScores, readDetails, listRunHeaders, type RunHeader } from './runs.ts';

/** A run with the names of its columns. */
export interface RunWithFeatures extends RunHeader {
  readonly featureNames: readonly string[];
}

type RunEvaluation = readonly [run: RunWithFeatures, evaluation: Evaluation];

const DEFAULT_TOP = 20;

export function loadFeatureNames(db: Database, run: RunHeader): RunWithFeatures {
  return { ...run, featureNames: readDetails(db, run.id, ['features']).features };
}

/** Lazily yields a run's best evaluations, best first. `query` must have no globs. */
export function* readBestEvaluations(
  db: Database,
  run: RunWithFeatures,
  query: ResultQuery,
): Generator<Evaluation> {
  const reader = new EvaluationReader(db, run.id);
  const { sizes, conditions } = buildFilter(db, reader, run.featureNames, query);
  if (query.bestPerSize) for (const size of sizes) yield* reader.readBest([size], 1, conditions);
  else yield* reader.readBest(sizes, query.top ?? DEFAULT_TOP, conditions);
}

function toCachedResult([
  { id, source, learner, metric, ceiling, featureNames: names },
  { columns, settings, foldScores },
]: RunEvaluation): CachedResult {
  return {
    run: id,
    source,
    learner,
    metric,
    ceiling,
    features: columns.map((columnIndex) => names[columnIndex]),
    size: columns.length,
    settings: JSON.parse(settings) as Settings,
    score: mean(foldScores),
    standardError: standardError(foldScores),
    foldScores,
  };
}

/** Keeps the first of the `items` with each key. */
function deduplicateBy<Item>(items: readonly Item[], getKey: (item: Item) => unknown): Item[] {
  const seenKeys = new Set<unknown>();
  return items.filter((item) => seenKeys.size < seenKeys.add(getKey(item)).size);
}

/** Returns a function that expands globs to the feature names of `runs`. */
export function createGlobExpander(
  runs: readonly RunWithFeatures[],
): (patterns?: readonly string[]) => string[] {
  let cachedNames: string[] | undefined;
  return (patterns) => {
    if (!patterns) return [];
    const featureNames = (cachedNames ??= [...new Set(runs.flatMap((run) => run.featureNames))]);
    return matchNames('feature', patterns, featureNames).map((columnIndex) => featureNames[columnIndex]);
  };
}

/** The results of comparable `runs`, for a `query` without globs. Equal results of several runs are listed once. */
export function collectResults(
  db: Database,
  runs: readonly RunWithFeatures[],
  query: ResultQuery,
): CachedResult[] {
  const ranked = runs
    .filter(({ learner }) => (query.learner ?? learner) === learner)
    .flatMap((run) =>
      Array.from(readBestEvaluations(db, run, query), (evaluation): RunEvaluation => [run, evaluation]),
    )
    .sort(([, a], [, b]) => b.utility - a.utility || a.columns.length - b.columns.length);
  if (query.bestPerSize) {
    const bestPerSize = deduplicateBy(ranked, ([, { columns }]) => columns.length).sort(
      ([, a], [, b]) => a.columns.length - b.columns.length,
    );
    return bestPerSize.slice(0, query.top).map(toCachedResult);
  }
  const distinctResults = deduplicateBy(ranked.map(toCachedResult), (result) =>
    JSON.stringify({ ...result, run: undefined, source: undefined }),
  );
  return distinctResults.slice(0, query.top ?? DEFAULT_TOP);
}

/** Throws unless `name` is a built-in learner, or a user-defined learner that has a run in the store. */
export function checkLearner(db: Database, name: string | undefined): void {
  const storedLearners = listRunHeaders(db).map(({ learner }) => learner);
  if (name !== undefined)
    requireKnownName('learner', name, [...new Set([...Object.keys(LEARNERS), ...storedLearners])]);
}

/** Sorted best first; with `bestPerSize`, by ascending size. */
export function queryResults(db: Database, query: ResultQuery): { run: string; results: CachedResult[] } {
  checkLearner(db, query.learner);
  const anchor = findRun(
    db,
    query.run,
    (run) => (query.learner ?? run.learner) === run.learner && hasScores(db, run),
  );
  const scope = query.run ? [anchor] : filterComparableRuns(db, anchor, listRunHeaders(db));
  const runs = scope.map((run) => loadFeatureNames(db, run));
  const expandGlobs = createGlobExpander(runs);
  const expandedFilters = {
    with: expandGlobs(query.with),
    without: expandGlobs(query.without),
    features: expandGlobs(query.features),
  };
  return { run: anchor.id, results: collectResults(db, runs, { ...query, ...expandedFilters }) };
}
