// Predicts a move's mean gain over all folds from the folds that it has run on, in this race and in earlier ones.
import { mean, range, sum } from '../../../shared/statistics/descriptive.ts';

/** Per fold, a candidate's utility minus that of its base; undefined where it has not run. */
export type FoldGains = readonly (number | undefined)[];

export interface Forecast {
  readonly gain: number;
  readonly standardError: number;
}

/** The variance of a gain around its earlier value on the same fold, relative to its variance over folds. */
const STALE_VARIANCE_RATIO = 0.6;
/** The weight, in folds, of the prior that gains have not drifted. */
const NO_DRIFT_PRIOR_FOLDS = 2;
/** The weight, in folds, of the prior that a move's standard deviation is the typical one. */
const NOISE_PRIOR_FOLDS = 3;

/**
 * A feature helps the same test rows from step to step, so a missing gain is imputed by the fold's earlier gain plus
 * the drift of the gains that were measured twice. `noise` is the typical standard deviation of a gain over folds.
 */
export function forecastGain(
  currentGains: FoldGains,
  earlierGains: FoldGains,
  foldCount: number,
  noise: number,
): Forecast {
  const measuredFolds = range(foldCount).filter((fold) => currentGains[fold] !== undefined);
  const staleFolds = range(foldCount).filter(
    (fold) => currentGains[fold] === undefined && earlierGains[fold] !== undefined,
  );
  const changes = measuredFolds.flatMap((fold) =>
    earlierGains[fold] === undefined ? [] : currentGains[fold]! - earlierGains[fold],
  );
  const driftWeight = changes.length + NO_DRIFT_PRIOR_FOLDS;
  const drift = sum(changes) / driftWeight;
  const gains = [
    ...measuredFolds.map((fold) => currentGains[fold]!),
    ...staleFolds.map((fold) => earlierGains[fold]! + drift),
  ];
  const gain = mean(gains);

  const sumOfSquares = sum(gains.map((foldGain) => (foldGain - gain) ** 2));
  const variance = (NOISE_PRIOR_FOLDS * noise ** 2 + sumOfSquares) / (NOISE_PRIOR_FOLDS + gains.length - 1);
  // Each imputed fold contributes its own variance, and a part of the error of the estimate that imputed it.
  const missingCount = foldCount - gains.length;
  const staleFactor = STALE_VARIANCE_RATIO * staleFolds.length * (1 + staleFolds.length / driftWeight / 4);
  const missingFactor = missingCount * (1 + missingCount / gains.length);
  return { gain, standardError: Math.sqrt(variance * (staleFactor + missingFactor)) / foldCount };
}

/** The upper confidence bound by which moves are ranked, so that an uncertain move is explored. */
export function getUpperBound({ gain, standardError }: Forecast): number {
  return gain + standardError;
}
