// Turns the options of `select` into a checked SearchPlan.
import { countFrequencies, getFeatureNames, getLabels, type Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import { SEARCH_OPTIONS } from '../../shared/options/learning.ts';
import { CHUNK_FEATURE } from '../../shared/stages/stages.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { getTargetType } from '../../shared/targets/index.ts';
import { getTargetDeviation } from '../../shared/tasks/residuals.ts';
import { matchNames } from '../../shared/text/names.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import { findStrategy } from '../selection/find-strategy.ts';
import type { SearchPlan } from '../selection/search-plan.ts';
import { createSearchSpace, isWithinLimit, type SearchSpace } from '../selection/space.ts';
import type { LearnerChoice } from './learner.ts';
import type { RunOptions } from './options.ts';

const DEFAULT_CORPUS_FIXED = /^(word|pos)_(FOCUS|[LR]\d+)$/;
const DEFAULT_PATIENCE = 3;
/** `--max-features` bounds a search's time, so it can afford to cross a longer plateau. */
const DEFAULT_PATIENCE_WITH_LIMIT = 6;

function checkCostLimit(space: SearchSpace): void {
  const { fixed, units, maxCost } = space;
  if (!isWithinLimit(space, fixed))
    throw new InputError(
      `--max-features ${maxCost} is below the ${fixed.length} fixed features, which count too. Raise it, or fix fewer with --fixed.`,
    );
  if (fixed.length === 0 && !units.some((unit) => isWithinLimit(space, unit)))
    throw new InputError(`Every feature group is larger than --max-features ${maxCost}`);
}

/** `groups` in column order, without their fixed features. Throws an InputError if two groups overlap. */
function normalizeGroups(
  groups: readonly number[][],
  fixed: readonly number[],
  names: readonly string[],
): number[][] {
  const freeGroups = groups.map((group) => group.filter((feature) => !fixed.includes(feature)));
  const grouped = new Set<number>();
  const duplicate = freeGroups.flat().find((feature) => grouped.size === grouped.add(feature).size);
  if (duplicate !== undefined) throw new InputError(`The feature "${names[duplicate]}" is in two groups`);
  return freeGroups.filter((group) => group.length > 1).sort((a, b) => a[0] - b[0]);
}

/**
 * The factor from `--min-gain` to the metric's unit. For regression it is the target's standard deviation. For the
 * Brier score's default it is the Gini impurity, which is small with a rare class.
 */
function getGainScale(data: Dataset, metric: MetricSpec, isDefaultGain: boolean): number {
  if (metric.scale === 'target') return getTargetDeviation(data);
  if (metric.name !== 'brier' || !isDefaultGain) return 1;
  return 1 - sum(Array.from(countFrequencies(getLabels(data)), (count) => (count / data.rows) ** 2));
}

/** The plan, and all features that take part: those of `--features`, `--fixed` and `--start`. */
export function planSearch(
  data: Dataset,
  { features: pool, learner, userSettings }: LearnerChoice,
  metric: MetricSpec,
  options: RunOptions,
): { features: number[]; search: SearchPlan } {
  const names = getFeatureNames(data);
  const matchFeatures = (patterns: readonly string[]): number[] => matchNames('feature', patterns, names);
  const toNames = (features: readonly number[]): string[] => features.map((feature) => names[feature]);
  const defaultFixed = data.sentences ? names.filter((name) => DEFAULT_CORPUS_FIXED.test(name)) : [];
  // The chunk tag defines the two-step tasks, so no search may remove it.
  const taskFixed = data.sentences ? names.filter((name) => name === CHUNK_FEATURE) : [];
  const fixed = matchFeatures([...(options.fixed ?? defaultFixed), ...taskFixed]);
  const start = mapOptional(options.start, matchFeatures);
  const featureSet = new Set([...pool, ...fixed, ...(start ?? [])]);
  const features = [...featureSet].sort((a, b) => a - b);
  const groups = (options.featureGroups ?? []).map((group) =>
    matchFeatures(group).filter((feature) => featureSet.has(feature)),
  );

  const strategy = findStrategy(options.search ?? SEARCH_OPTIONS.search.default);
  if (options.grid && !options.joint && !strategy.searchesGrid)
    throw new InputError('select uses --grid only with --joint or --search genetic');
  if (options.shortlist !== undefined && !strategy.usesShortlist)
    throw new InputError('--shortlist needs --search guided');
  const tunesByDefault =
    strategy.tunesByDefault?.includes(data.sentences ? 'corpus' : 'table') === true &&
    learner.listTableSettings !== undefined &&
    Object.keys(userSettings).length === 0;
  const search: SearchPlan = {
    name: strategy.name,
    fixed: toNames(fixed),
    groups: normalizeGroups(groups, fixed, names).map(toNames),
    start: mapOptional(start, toNames),
    maxFeatures: Math.min(options.maxFeatures ?? Infinity, features.length),
    minGain:
      (options.minGain ?? SEARCH_OPTIONS.minGain.default) *
      getGainScale(data, metric, options.minGain === undefined),
    patience:
      options.patience ??
      strategy.defaultPatience ??
      (options.maxFeatures === undefined ? DEFAULT_PATIENCE : DEFAULT_PATIENCE_WITH_LIMIT),
    maxSeconds: options.maxSeconds,
    maxEvaluations: options.maxEvaluations,
    oneSe: options.oneSe ?? false,
    race: options.race ?? false,
    joint: (options.joint ?? (tunesByDefault && data.sentences !== undefined)) && !strategy.searchesGrid,
    population: options.population ?? SEARCH_OPTIONS.population.default,
    generations: options.generations ?? SEARCH_OPTIONS.generations.default,
    shortlist: strategy.usesShortlist && (options.shortlist ?? SEARCH_OPTIONS.shortlist.default),
    settings:
      tunesByDefault && !data.sentences
        ? learner.listTableSettings!(data).map((entry) => learner.resolveSettings(entry, data))
        : undefined,
    tieBreak: getTargetType(data).kind === 'classes' && metric.direction === 'maximize' ? 'brier' : undefined,
  };
  const space = createSearchSpace(search, toNames(features), names);
  checkCostLimit(space);
  strategy.checkSpace(space);
  return { features, search };
}
