import cdf from '@stdlib/stats-base-dists-t-cdf';
import quantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, variance } from './descriptive.ts';

export interface PairedDifference {
  /** The mean over folds of the second score minus the first. */
  readonly difference: number;
  readonly foldDifferences: readonly number[];
  /** With Nadeau and Bengio's correction for overlapping training rows. */
  readonly standardError: number;
  readonly confidence: number;
  readonly interval: readonly [low: number, high: number];
  /** Two-sided. */
  readonly pValue: number;
}

const CONFIDENCE = 0.95;

const criticalValues = new Map<number, number>();

/** The half-width of a 95% interval, in standard errors. */
export function getCriticalValue(degreesOfFreedom: number): number {
  return criticalValues.getOrInsertComputed(degreesOfFreedom, () =>
    quantile((1 + CONFIDENCE) / 2, degreesOfFreedom),
  );
}

/**
 * Folds share training rows, so their differences are correlated and an uncorrected t interval is too narrow. Nadeau
 * and Bengio (2003) add the ratio of test rows to training rows to the variance's factor 1/k.
 */
export function computePairedDifference(
  first: readonly number[],
  second: readonly number[],
): PairedDifference {
  const foldDifferences = second.map((score, fold) => score - first[fold]);
  const foldCount = foldDifferences.length;
  const difference = mean(foldDifferences);
  const standardError = Math.sqrt(variance(foldDifferences) * (1 / foldCount + 1 / (foldCount - 1)));
  const margin = getCriticalValue(foldCount - 1) * standardError;
  const tailProbability = standardError > 0 ? cdf(-Math.abs(difference) / standardError, foldCount - 1) : 0;
  return {
    difference,
    foldDifferences,
    standardError,
    confidence: CONFIDENCE,
    interval: [difference - margin, difference + margin],
    pValue: difference === 0 ? 1 : 2 * tailProbability,
  };
}
