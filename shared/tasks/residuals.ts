// Out-of-fold residuals, in an encoding that is small enough to store and to send at every step. Per fold: the row
// count and the width (32 bits each), the row indexes (32 bits each), and the cells. For regression, a cell is the
// error in single precision. For classification there is one byte per class, 255 times the square root of its
// probability, padded to a multiple of 4 bytes. Confidently correct rows are omitted.
import type { Dataset } from '../data/dataset.ts';
import { requireNumbers, type Prediction } from '../data/prediction.ts';
import { listAllRows } from '../folds/units.ts';
import { computeMoments } from '../targets/numbers.ts';
import { memoizeByObject } from '../util/memoize.ts';

export interface FoldResiduals {
  readonly rows: Uint32Array;
  /** Per row: the error, or each class's probability. */
  readonly cells: Float32Array;
}

/** A row whose gold class has at least this probability is omitted. */
const MAX_CORRECT_PROBABILITY = 0.99;

/** More cells do not improve the ranking of columns, so rows are subsampled to fit. */
const MAX_CELLS_PER_FOLD = 400_000;

export function encodeResiduals(data: Dataset, test: Uint32Array, prediction: Prediction): Uint8Array {
  const { target } = data;
  const width = target.kind === 'symbolic' ? target.size : 1;
  const probabilities = 'labels' in prediction ? prediction.probabilities! : [];
  const uncertainIndexes = listAllRows({ rows: test.length }).filter(
    (index) =>
      target.kind === 'numeric' ||
      probabilities[index * width + target.codes[test[index]]] < MAX_CORRECT_PROBABILITY,
  );
  const stride = Math.ceil((uncertainIndexes.length * Math.max(width, 8)) / MAX_CELLS_PER_FOLD);
  const sampledIndexes = uncertainIndexes.filter((_, index) => index % stride === 0);
  const cells =
    target.kind === 'numeric'
      ? Float32Array.from(
          sampledIndexes,
          (index) =>
            (target.numbers[test[index]] - requireNumbers(prediction)[index]) / getTargetDeviation(data),
        )
      : new Uint8ClampedArray(4 * Math.ceil((sampledIndexes.length * width) / 4)).map(
          (_, cell) =>
            255 * Math.sqrt(probabilities[sampledIndexes[Math.floor(cell / width)] * width + (cell % width)]),
        );
  const parts = [
    Uint32Array.of(sampledIndexes.length, width),
    sampledIndexes.map((index) => test[index]),
    cells,
  ];
  return Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer)));
}

/**
 * The standard deviation of a numeric target. Residuals are divided by it, so that single precision suffices at any
 * scale.
 */
export const getTargetDeviation: (data: Dataset) => number = memoizeByObject((data) =>
  Math.sqrt(computeMoments(data, listAllRows(data)).variance),
);

/** Decodes the concatenated residuals of several folds. */
export function decodeResiduals({ target }: Dataset, encoded: Uint8Array): FoldResiduals[] {
  const { buffer } = new Uint8Array(encoded);
  const folds: FoldResiduals[] = [];
  for (let offset = 0; offset < buffer.byteLength;) {
    const [rowCount, width] = new Uint32Array(buffer, offset, 2);
    const rows = new Uint32Array(buffer, offset + 8, rowCount);
    offset += 8 + 4 * rowCount;
    const cells =
      target.kind === 'numeric'
        ? new Float32Array(buffer, offset, rowCount)
        : new Float32Array(new Uint8Array(buffer, offset, rowCount * width)).map((root) => (root / 255) ** 2);
    offset += target.kind === 'numeric' ? 4 * rowCount : 4 * Math.ceil((rowCount * width) / 4);
    folds.push({ rows, cells });
  }
  return folds;
}
