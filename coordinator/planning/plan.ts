// A plan is a run's options, checked and with every default filled in. With the data, it determines the result.
import { getFeatureNames, type Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import { DEFAULT_FOLD_COUNT, DEFAULT_SEED } from '../../shared/folds/folds.ts';
import type { SCORING_COMMANDS } from '../../shared/options/option.ts';
import type { Rule } from '../../shared/stages/rules.ts';
import type { EvaluationPlan } from '../evaluation/run-context.ts';
import { findStrategy } from '../selection/find-strategy.ts';
import type { SearchPlan } from '../selection/search-plan.ts';
import { resolveGrid } from './grid.ts';
import type { RunOptions } from './options.ts';
import { planSearch } from './search.ts';
import type { StagedData } from './stages.ts';
import { chooseMetric } from './target.ts';

export type Command = (typeof SCORING_COMMANDS)[number];

export interface Plan extends EvaluationPlan {
  readonly command: Command;
  readonly outerFolds?: number;
  readonly search?: SearchPlan;
  readonly rules?: readonly Rule[];
  /** The number of confusions to analyse. */
  readonly errors?: number;
  /** The features of the all-features baseline of `evaluate` and `tune`. */
  readonly allFeatures?: readonly string[];
}

const DEFAULT_OUTER_FOLDS = 5;
const DEFAULT_CONFUSION_COUNT = 10;
/** The all-features baseline is skipped if it exceeds this many cells and also this multiple of the subset's size. */
const MAX_BASELINE_CELLS = 10_000_000;
const MAX_BASELINE_SIZE_RATIO = 10;

/** The count for an option that takes a number, or true for `defaultCount`. */
function resolveCount(value: number | boolean | undefined, defaultCount: number): number | undefined {
  return value === true ? defaultCount : value || undefined;
}

function listBaselineFeatures(data: Dataset, subsetSize: number): string[] | undefined {
  const { length } = data.columns;
  const isExpensive =
    length > MAX_BASELINE_SIZE_RATIO * subsetSize && data.rows * length > MAX_BASELINE_CELLS;
  return isExpensive ? undefined : getFeatureNames(data);
}

export function createPlan(
  command: Command,
  { data, choice, stages, rules }: StagedData,
  options: RunOptions,
): Plan {
  const { learner, userSettings } = choice;
  const metric = chooseMetric(data, options, command !== 'evaluate');
  const { features, search } =
    command === 'select' ? planSearch(data, choice, metric, options) : { ...choice, search: undefined };
  const usesGrid = search ? search.joint || findStrategy(search.name).searchesGrid : command === 'tune';
  const errors = resolveCount(options.errors, DEFAULT_CONFUSION_COUNT);
  if (errors !== undefined && !data.sentences)
    throw new InputError('--errors needs a corpus, and the data is a table');
  if (rules && metric.needs === 'probabilities')
    throw new InputError(`Rules change tags and not probabilities, so ${metric.name} cannot measure them`);
  return {
    command,
    learner: learner.name,
    settings: search?.settings?.[0] ?? learner.resolveSettings(userSettings, data),
    features: features.map((feature) => data.columns[feature].name),
    metric: metric.name,
    positive: metric.parameters.positive,
    classWeight: options.classWeight,
    threshold:
      options.threshold === 'auto'
        ? { metric: options.metric && metric.needs === 'labels' ? metric.name : 'f1' }
        : options.threshold,
    folds: options.folds ?? DEFAULT_FOLD_COUNT,
    seed: options.seed ?? DEFAULT_SEED,
    holdout: options.holdout,
    outerFolds: resolveCount(options.nested, DEFAULT_OUTER_FOLDS),
    grid: usesGrid ? resolveGrid(learner, data, features, userSettings, options.grid) : undefined,
    search,
    stages,
    rules,
    errors,
    allFeatures:
      search || (options.comparesRuns && features.length < data.columns.length)
        ? undefined
        : listBaselineFeatures(data, features.length),
  };
}
