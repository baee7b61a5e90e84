// The utility that is lost by removing each selected feature.
import { createCandidate } from '../../shared/learners/candidate.ts';
import type { Effect } from '../../shared/learners/effect.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { computePairedDifference } from '../../shared/statistics/intervals.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import { createFold } from '../evaluation/fold.ts';
import { scoreNoSkill } from '../evaluation/no-skill.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';
import { estimateAblations } from '../selection/farm-estimators.ts';
import type { RunResult } from './result.ts';

/** Importance is computed by refitting for subsets of at most this many features. */
const MAX_REFIT_FEATURES = { table: 12, corpus: 60, expensiveLearner: 3 };
/** Larger subsets are refitted too, if the row count times the squared feature count is at most this. */
const MAX_REFIT_CELLS = 400_000;

function shouldRefit(
  { context: { data, evaluator }, rows }: CrossValidator,
  { learner, features }: ScoredCandidate,
): boolean {
  const spec = evaluator.findLearner(learner);
  if (spec.fitCost === 'high') return features.length <= MAX_REFIT_FEATURES.expensiveLearner;
  return (
    spec.bundleCandidates !== undefined ||
    features.length <= MAX_REFIT_FEATURES[data.sentences ? 'corpus' : 'table'] ||
    rows.length * features.length ** 2 <= MAX_REFIT_CELLS
  );
}

/** Per feature, the fold utilities of a refit without it; undefined if it is in `skippedNames` or the refit failed. */
async function refitWithoutEach(
  { context, folds, metric, featureNames }: CrossValidator,
  selected: ScoredCandidate,
  skippedNames: readonly string[],
): Promise<(number[] | undefined)[]> {
  const { features } = selected;
  if (features.length === 1)
    return [folds.map((fold) => toUtility(metric, scoreNoSkill(context, fold).score))];
  const removedFeatures = features.filter((feature) => !skippedNames.includes(featureNames[feature]));
  const candidates = removedFeatures.map((removed) =>
    createCandidate(
      selected,
      features.filter((feature) => feature !== removed),
    ),
  );
  const outcomes = await context.evaluator.scoreCandidates(candidates, folds, UNCOUNTED_OPTIONS);
  return features.map((feature) => {
    const scores = outcomes[removedFeatures.indexOf(feature)];
    return Array.isArray(scores) ? scores.map((score) => toUtility(metric, score)) : undefined;
  });
}

async function computeEffects(
  { context: { data, evaluator }, fullSplit }: CrossValidator,
  selected: ScoredCandidate,
): Promise<readonly Effect[]> {
  if (data.sentences || !evaluator.findLearner(selected.learner).isLinear) return [];
  const [{ effects }] = await evaluator.runOnFolds(
    { type: 'effects' },
    selected,
    [createFold(data, fullSplit)],
    UNCOUNTED_OPTIONS,
  );
  return effects;
}

/** Sorted by descending loss. */
export async function computeImportance(
  validator: CrossValidator,
  selected: ScoredCandidate,
  fixedNames: readonly string[],
): Promise<Pick<RunResult, 'importance' | 'importanceKind'>> {
  const isRefitted = shouldRefit(validator, selected);
  // A corpus's fixed features were not selected, and refitting without each of them would be slow.
  const skippedNames = validator.context.data.sentences ? fixedNames : [];
  const [utilitiesWithout, effects] = await Promise.all([
    isRefitted ? refitWithoutEach(validator, selected, skippedNames) : estimateAblations(validator, selected),
    computeEffects(validator, selected),
  ]);
  const importance = selected.features.flatMap((feature, index) => {
    if (!utilitiesWithout[index]) return [];
    const { difference, interval } = computePairedDifference(utilitiesWithout[index], selected.foldUtilities);
    return {
      feature: validator.featureNames[feature],
      loss: difference,
      low: interval[0],
      high: interval[1],
      effect: effects.at(index),
    };
  });
  return {
    importance: importance.sort((a, b) => b.loss - a.loss),
    importanceKind: isRefitted ? 'refitted' : 'estimated',
  };
}
