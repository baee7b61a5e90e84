// The unbiased score of an elimination: each fold is scored with the subset that was chosen without its test rows.
import { createCandidate, hasSameConfig, type LearnerConfig } from '../../shared/learners/candidate.ts';
import { toScore, type MetricSpec } from '../../shared/metrics/spec.ts';
import type { ScoreSummary } from '../../shared/tasks/summary.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import type { Elimination, EliminationLevel } from '../selection/strategy.ts';
import { aggregateFolds } from './fold-scores.ts';
import type { EliminationScore } from './result.ts';

export function getLevelScores(
  metric: MetricSpec,
  { foldUtilities, foldFigures }: EliminationLevel,
): ScoreSummary[] {
  return foldUtilities.map((utility, fold) => ({
    score: toScore(metric, utility),
    figures: foldFigures[fold],
  }));
}

/** The fold scores of the chosen level under `finalConfig`; undefined if no level was chosen. */
export async function scoreChosenLevel(
  { context, folds, metric }: CrossValidator,
  { chosen, config }: Elimination,
  finalConfig: LearnerConfig,
): Promise<ScoreSummary[] | undefined> {
  if (!chosen) return undefined;
  if (hasSameConfig(finalConfig, config)) return getLevelScores(metric, chosen);
  const fits = folds.map((fold, index) => ({
    fold,
    candidate: createCandidate(finalConfig, chosen.subsets[index]),
  }));
  return context.evaluator.runFits({ type: 'summary' }, fits, UNCOUNTED_OPTIONS);
}

export function describeElimination(
  validator: CrossValidator,
  { levels, chosen }: Elimination,
  foldScores: readonly ScoreSummary[],
): EliminationScore {
  const order = [...new Set(levels.toReversed().flatMap(({ subsets }) => subsets.at(-1)!))];
  return { ...aggregateFolds(foldScores), size: chosen!.size, order: validator.toNames(order) };
}
