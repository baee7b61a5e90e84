// The paired difference between two cached candidates.
import { InputError } from '../../shared/errors.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import type { GroupOptions } from '../../shared/options/option.ts';
import type { QUERY_OPTIONS } from '../../shared/options/queries.ts';
import { computePairedDifference, type PairedDifference } from '../../shared/statistics/intervals.ts';
import { formatList } from '../../shared/text/format.ts';
import { filterComparableRuns, readColumnHashes } from './comparable.ts';
import type { Database } from './database.ts';
import type { CachedResult, RunDetails } from './records.ts';
import {
  checkLearner,
  collectResults,
  createGlobExpander,
  loadFeatureNames,
  type RunWithFeatures,
} from './results.ts';
import { findRun, listRunHeaders, readDetails } from './runs.ts';

/**
 * Feature names or globs; or a run's id or a prefix of it, which denotes the run's result or its best subset so far.
 */
export type Operand = string | readonly string[];

export type ComparisonQuery = GroupOptions<typeof QUERY_OPTIONS, 'compare'>;

export interface Comparison extends PairedDifference {
  readonly metric: string;
  readonly first: CachedResult;
  readonly second: CachedResult;
  /** The features that both have by name, but with different contents, as results on two files may. */
  readonly changed: string[];
  /** The better candidate, if the interval excludes zero. */
  readonly better: 'first' | 'second' | null;
}

type CandidateIdentity = Pick<CachedResult, 'features' | 'settings'>;

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

function haveSameSettings(a: CandidateIdentity, b: CandidateIdentity): boolean {
  return JSON.stringify(a.settings) === JSON.stringify(b.settings);
}

function findFinalResult(db: Database, run: RunWithFeatures): CachedResult {
  const { result } = readDetails<RunDetails<unknown, unknown, CandidateIdentity>, 'result'>(db, run.id, [
    'result',
  ]);
  const candidates = collectResults(
    db,
    [run],
    result ? { features: result.features, top: NO_LIMIT } : { top: 1 },
  );
  const finalResult = candidates.find((candidate) => !result || haveSameSettings(candidate, result));
  if (!finalResult) throw new InputError(`Run ${run.id} has no cross-validated result to compare`);
  return finalResult;
}

/** Globs in `patterns` are expanded against `runs` only, since other runs have other columns. */
function findSubsetResults(
  db: Database,
  runs: readonly RunWithFeatures[],
  patterns: readonly string[],
  learner?: string,
): CachedResult[] {
  try {
    return collectResults(db, runs, { features: createGlobExpander(runs)(patterns), learner, top: NO_LIMIT });
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** A pair with the same learner and settings, so that only the features differ; otherwise the best of each list. */
function choosePair(
  firstResults: readonly CachedResult[],
  secondResults: readonly CachedResult[],
): CachedResult[] {
  for (const first of firstResults) {
    const second = secondResults.find(
      (other) => other.learner === first.learner && haveSameSettings(first, other),
    );
    if (second) return [first, second];
  }
  return [firstResults[0], secondResults[0]];
}

interface ResolvedOperand {
  /** Present if the operand is a run's id. */
  readonly run?: RunWithFeatures;
  /** The operand's results in `runs`, which must be comparable, best first. */
  findResults(runs: readonly RunWithFeatures[]): CachedResult[];
}

/** A feature name takes precedence over an id prefix. */
function findRunByPrefix(
  db: Database,
  prefix: string,
  runs: readonly RunWithFeatures[],
): RunWithFeatures | undefined {
  const isIdPrefix = prefix !== '' && runs.some(({ id }) => id.startsWith(prefix));
  if (!isIdPrefix || runs.some(({ featureNames: names }) => names.includes(prefix))) return undefined;
  const { id } = findRun(db, prefix);
  return runs.find((run) => run.id === id);
}

function resolveOperand(
  db: Database,
  operand: Operand,
  runs: readonly RunWithFeatures[],
  query: ComparisonQuery,
): ResolvedOperand {
  const patterns = [operand].flat();
  if (patterns.length === 0) throw new InputError('A subset needs at least one feature');
  const run = patterns.length === 1 ? findRunByPrefix(db, patterns[0], runs) : undefined;
  if (run) {
    const finalResult = findFinalResult(db, run);
    return { run, findResults: ([{ problem }]) => (problem === run.problem ? [finalResult] : []) };
  }
  const isInScope = ({ id }: RunWithFeatures): boolean => (query.run ?? id) === id;
  // Throws on a feature name that no run has.
  createGlobExpander(runs.filter(isInScope))(patterns);
  return { findResults: (peers) => findSubsetResults(db, peers.filter(isInScope), patterns, query.learner) };
}

function findPair(db: Database, operands: readonly Operand[], query: ComparisonQuery): CachedResult[] {
  const runs = listRunHeaders(db).map((run) => loadFeatureNames(db, run));
  const { id } = findRun(db, query.run);
  const resolvedOperands = operands.map((operand) =>
    resolveOperand(db, operand, runs, { ...query, run: query.run && id }),
  );
  const scope = query.run ? runs.filter((run) => run.id === id) : runs;
  const operandRuns = resolvedOperands.flatMap(({ run }) => run ?? []);
  const visitedRuns = new Set<RunWithFeatures>();
  for (const anchor of operandRuns.length > 0 ? operandRuns : scope) {
    if (visitedRuns.has(anchor)) continue;
    const peers = filterComparableRuns(db, anchor, scope);
    const [firstResults, secondResults] = resolvedOperands.map((operand) => operand.findResults(peers));
    if (firstResults.length > 0 && secondResults.length > 0) return choosePair(firstResults, secondResults);
    for (const peer of peers) visitedRuns.add(peer);
  }
  const [firstRun, secondRun] = resolvedOperands.map((operand, index) => {
    const run = operand.run ?? scope.find((run) => operand.findResults([run]).length > 0);
    if (run) return run;
    throw new InputError(
      `The subset ${formatList([operands[index]].flat())} has no cached score${query.learner ? ` of ${query.learner}` : ''}. List all of its features, including the fixed ones, or score it with \`featfarm evaluate DATA --features\`.`,
    );
  });
  throw new InputError(
    firstRun.problem === secondRun.problem
      ? `These were scored on different data under the same column names, or by different versions of a learner (run ${firstRun.id} on ${firstRun.source}, run ${secondRun.id} on ${secondRun.source}). Evaluate both on one file, or compare two runs by their ids.`
      : `These were scored on different folds or by different metrics (runs ${firstRun.id} and ${secondRun.id}), so their fold scores cannot be paired. Evaluate both on the same data, with the same --folds, --seed and --metric.`,
  );
}

export function compareCachedResults(
  db: Database,
  operands: readonly [Operand, Operand],
  query: ComparisonQuery,
): Comparison {
  checkLearner(db, query.learner);
  const [first, second] = findPair(db, operands, query);
  const [firstHashes, secondHashes] = [first, second].map(({ run }) => readColumnHashes(db, run));
  const secondFeatures = new Set(second.features);
  const changed = first.features.filter(
    (name) => secondFeatures.has(name) && firstHashes.get(name) !== secondHashes.get(name),
  );
  const pairedDifference = computePairedDifference(first.foldScores, second.foldScores);
  const [low, high] = pairedDifference.interval;
  const leader = toUtility(findMetric(first.metric), pairedDifference.difference) > 0 ? 'second' : 'first';
  const better = low > 0 || high < 0 ? leader : null;
  return { metric: first.metric, first, second, ...pairedDifference, changed, better };
}
