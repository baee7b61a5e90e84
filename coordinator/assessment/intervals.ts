// 95% confidence intervals of held-out scores, and of differences between two predictors.
import { toUtility, type MetricSpec } from '../../shared/metrics/spec.ts';
import { variance } from '../../shared/statistics/descriptive.ts';
import { computePairedDifference, getCriticalValue } from '../../shared/statistics/intervals.ts';
import type { ScoreSummary } from '../../shared/tasks/summary.ts';
import type { PredictorScores } from './fold-scores.ts';

export interface UtilityDifference {
  readonly difference: number;
  /** The half-width of its interval. */
  readonly margin: number;
}

function computeJackknifeMargin(jackknifeValues: readonly number[]): number {
  const blockCount = jackknifeValues.length;
  return (
    getCriticalValue(blockCount - 1) *
    Math.sqrt((variance(jackknifeValues) * (blockCount - 1) ** 2) / blockCount)
  );
}

/** By the rule of three, the margin of a fraction is at least `3 / rowCount`, even if every row is correct. */
export function computeHeldOutInterval(
  metric: MetricSpec,
  { score, withoutBlocks }: ScoreSummary,
  rowCount: number,
): [low: number, high: number] | undefined {
  if (!withoutBlocks) return undefined;
  const margin = Math.max(
    computeJackknifeMargin(withoutBlocks),
    metric.scale === 'fraction' ? 3 / rowCount : 0,
  );
  const { direction, bestScore, worstScore } = metric;
  const [min = -Infinity, max = Infinity] =
    direction === 'maximize' ? [worstScore, bestScore] : [bestScore, worstScore];
  return [Math.max(score - margin, min), Math.min(score + margin, max)];
}

/** The utility of `predictor` minus that of `baseline`: on the test rows if both have them, or else on the folds. */
export function compareScores(
  metric: MetricSpec,
  predictor: PredictorScores,
  baseline: PredictorScores,
): UtilityDifference | undefined {
  const [predictorBlocks, baselineBlocks] = [predictor.test?.withoutBlocks, baseline.test?.withoutBlocks];
  if (predictorBlocks && baselineBlocks)
    return {
      difference: toUtility(metric, predictor.test!.score - baseline.test!.score),
      margin: computeJackknifeMargin(predictorBlocks.map((score, block) => score - baselineBlocks[block])),
    };
  if (!predictor.folds || predictor.folds.length !== baseline.folds?.length) return undefined;
  const { difference, interval } = computePairedDifference(
    baseline.folds.map(({ score }) => score),
    predictor.folds.map(({ score }) => score),
  );
  return { difference: toUtility(metric, difference), margin: interval[1] - difference };
}
