import { getTargetNumbers, type Dataset } from '../data/dataset.ts';
import { requireNumbers } from '../data/prediction.ts';
import { range } from '../statistics/descriptive.ts';
import { memoizeByObject } from '../util/memoize.ts';
import type { TargetType } from './target-type.ts';

/** Folds are stratified by deciles of the target, so that each fold contains extreme values. */
const STRATUM_COUNT = 10;

const computeDecileStrata = memoizeByObject((numbers: Float64Array) => {
  const sorted = numbers.toSorted();
  const bounds = range(STRATUM_COUNT - 1).map(
    (index) => sorted[Math.floor(((index + 1) * sorted.length) / STRATUM_COUNT)],
  );
  const codes = new Uint8Array(numbers.length);
  for (const bound of bounds)
    for (let row = 0; row < codes.length; row++) if (numbers[row] >= bound) codes[row]++;
  return { codes, size: STRATUM_COUNT };
});

/** The weighted mean and population variance of the target in `rows`, and their total weight. */
export function computeMoments(
  data: Pick<Dataset, 'target' | 'weights'>,
  rows: Uint32Array,
): { mean: number; variance: number; weight: number } {
  const [numbers, { weights }] = [getTargetNumbers(data), data];
  let [weight, mean, sumOfSquares] = [0, 0, 0];
  for (const row of rows) {
    const [rowWeight, deviation] = [weights ? weights[row] : 1, numbers[row] - mean];
    weight += rowWeight;
    mean += (rowWeight / weight) * deviation;
    sumOfSquares += rowWeight * deviation * (numbers[row] - mean);
  }
  return { mean, variance: sumOfSquares / weight, weight };
}

/** A target for regression. A payload is a double per row. */
export const NUMERIC_TARGET: TargetType = {
  kind: 'numbers',
  getDefaultMetric: () => 'rmse',
  listStandardMetrics: () => ['r2', 'rmse', 'mae'],
  selectRows: (prediction, rowIndices) => ({
    numbers: Float64Array.from(rowIndices, (position) => requireNumbers(prediction)[position]),
  }),
  getStrata: (data) => computeDecileStrata(getTargetNumbers(data)),
  encodePrediction: (prediction, rowCount) =>
    new Uint8Array(requireNumbers(prediction).slice(0, rowCount).buffer),
  decodePrediction: (payload) => ({ numbers: new Float64Array(new Uint8Array(payload).buffer) }),
};
