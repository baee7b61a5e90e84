// Warnings for a final candidate that does not beat its baselines.
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { toUtility, type MetricSpec } from '../../shared/metrics/spec.ts';
import { formatPercent, quoteValue } from '../../shared/text/format.ts';
import { createTolerance } from '../selection/tolerance.ts';
import { aggregateFolds, averageFigures, type PredictorScores } from './fold-scores.ts';
import { compareScores } from './intervals.ts';

/** A search may itself give up one tolerance for a smaller subset, so only a loss of more than this many is reported. */
const MAX_TOLERANCES_LOST = 1.5;
const MIN_RECALL = 0.05;

function formatComparison(
  { name }: MetricSpec,
  predictor: PredictorScores,
  baseline: PredictorScores,
): string {
  const [predictorScore, baselineScore] = [predictor, baseline].map(({ folds, test }) =>
    formatScore(name, predictor.test && baseline.test ? test!.score : aggregateFolds(folds!).score),
  );
  return `${name} ${predictorScore} against ${baselineScore}`;
}

/**
 * Warns if `predictor` is not significantly better than `noSkill`, which is scored on the same rows. Optimistic fold
 * scores can only show the absence of a lead, so they support a lead only if `areFoldsUnbiased`.
 */
export function checkAgainstNoSkill(
  metric: MetricSpec,
  predictor: PredictorScores,
  noSkill: PredictorScores,
  areFoldsUnbiased: boolean,
): Warning[] {
  const lead = compareScores(metric, predictor, noSkill);
  if (!lead || !(lead.difference <= lead.margin)) return [];
  const comparison = formatComparison(metric, predictor, noSkill);
  const foldLead = areFoldsUnbiased ? compareScores(metric, { folds: predictor.folds }, noSkill) : undefined;
  if (lead.difference > 0 && foldLead && foldLead.difference > foldLead.margin) {
    const message = `Cross-validation puts this above guessing, but the test rows are too few to confirm it (${comparison}).`;
    return [{ code: 'few-test-rows', message }];
  }
  const finding =
    lead.difference <= lead.margin / 2
      ? 'Nothing was found: this is no better than guessing'
      : 'Nothing was found for certain: this is not significantly better than guessing';
  return [{ code: 'no-better-than-guessing', message: `${finding} (${comparison}).` }];
}

/** Warns if `predictor` is significantly worse than `allFeatures`, by more than a search would tolerate. */
export function checkAgainstAllFeatures(
  metric: MetricSpec,
  predictor: PredictorScores,
  allFeatures: PredictorScores,
  noSkill: PredictorScores,
): Warning[] {
  const lead = compareScores(metric, predictor, allFeatures);
  if (!lead || !(lead.difference < -lead.margin)) return [];
  const getUtility = ({ folds, test }: PredictorScores): number =>
    toUtility(metric, test?.score ?? aggregateFolds(folds!).score);
  const tolerance = createTolerance(metric, 0, getUtility(noSkill))(getUtility(allFeatures));
  if (lead.difference >= -MAX_TOLERANCES_LOST * tolerance) return [];
  const message = `This is worse than using all features (${formatComparison(metric, predictor, allFeatures)}).`;
  return [{ code: 'worse-than-all-features', message }];
}

/** Warns if the default threshold finds almost no row of the `positive` class. */
export function checkRecall(positive: string, { folds, test }: PredictorScores): Warning[] {
  const { recall } = averageFigures(test ? [test] : folds!);
  if (!(recall < MIN_RECALL)) return [];
  const message = `Recall of ${quoteValue(positive)} is ${formatPercent(recall)}% at threshold 0.5. To raise it, add --threshold auto to evaluate and train.`;
  return [{ code: 'finds-no-positives', message }];
}
