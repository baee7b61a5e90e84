// How much utility a smaller subset may lose and still count as equivalent to the best.
import { getRemainingLoss, type MetricSpec } from '../../shared/metrics/spec.ts';
import { mean, standardError } from '../../shared/statistics/descriptive.ts';

/** By scale, the negligible fraction of the remaining loss. A root mean square changes half as much as the square. */
const NEGLIGIBLE_LOSS_FRACTION = { fraction: 0.01, plain: 0.01, target: 0.005 };
/** A proper scoring rule may also lose this fraction of its lead over the no-skill baseline. */
const LEAD_FRACTION = 0.04;
/** That allowance is capped at this fraction of the remaining loss. */
const MAX_LOSS_FRACTION = 0.2;

/** The largest equivalent loss of utility, given the best utility. */
export type Tolerance = (bestUtility: number) => number;

/** Pass `noSkillUtility` to allow a fraction of the lead over the no-skill baseline too. */
export function createTolerance(
  metric: MetricSpec,
  minTolerance: number,
  noSkillUtility?: number,
): Tolerance {
  const isProperScoringRule = metric.direction === 'minimize' && metric.needs === 'probabilities';
  return (bestUtility) => {
    const loss = getRemainingLoss(metric, bestUtility);
    const leadAllowance =
      noSkillUtility !== undefined && isProperScoringRule
        ? Math.min(LEAD_FRACTION * (bestUtility - noSkillUtility), MAX_LOSS_FRACTION * loss)
        : 0;
    return Math.max(minTolerance, leadAllowance, NEGLIGIBLE_LOSS_FRACTION[metric.scale] * loss);
  };
}

/** The mean over folds of `after` minus `before`, and its standard error. */
export function computePairedGain(
  before: readonly number[],
  after: readonly number[],
): { gain: number; standardError: number } {
  const gains = after.map((utility, fold) => utility - before[fold]);
  return { gain: mean(gains), standardError: standardError(gains) };
}
