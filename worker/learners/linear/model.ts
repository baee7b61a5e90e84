import { countColumnSlots, type EncodedColumn } from '../design/coding.ts';
import type { RowSet } from '../design/rows.ts';
import { encoder, type Term } from './kernel.ts';

/** A linear model of the target's standard score. */
export interface Model {
  readonly terms: readonly Term[];
  readonly targetCoding: Float64Array;
  /** One per slot. */
  readonly coefficients: Float64Array;
}

/** A sum below this fraction of its terms' magnitude has lost too much precision to cancellation. */
const MAX_CANCELLATION = 1e-6;

export function computeScores(
  { terms, coefficients }: Omit<Model, 'targetCoding'>,
  rowSet: RowSet,
): Float64Array {
  const scores = new Float64Array(rowSet.rows.length).fill(coefficients[0]);
  let slot = 1;
  for (const { column, coding } of terms) {
    addContribution(scores, encoder.encode(column, coding, rowSet), coefficients, slot);
    slot += countColumnSlots(coding);
  }
  return scores;
}

/** Adds to `scores` the product of a column and its coefficients, which start at `slot`. */
export function addContribution(
  scores: Float64Array,
  { coding, cells, positions }: EncodedColumn<Float64Array>,
  coefficients: Float64Array,
  slot: number,
): void {
  if (coding instanceof Uint32Array) addSymbolicContribution(scores, cells, coefficients.subarray(slot));
  else addScaled(scores, cells as Float64Array, coefficients[slot], positions);
}

function addSymbolicContribution(
  scores: Float64Array,
  codes: ArrayLike<number>,
  coefficients: Float64Array,
): void {
  for (let index = 0; index < scores.length; index++) scores[index] += coefficients[codes[index]];
}

function addScaled(scores: Float64Array, cells: Float64Array, factor: number, positions?: Uint32Array): void {
  for (let index = 0; index < cells.length; index++)
    scores[positions ? positions[index] : index] += factor * cells[index];
}

/** Converts standard scores to the target's original unit, in place. */
export function unscaleScores(scores: Float64Array, { targetCoding }: Model): Float64Array {
  const [unit, mean, scale, sparseMean = mean] = targetCoding;
  // A target that is constant in training has no scale.
  if (scale === 0) return scores.fill(sparseMean * unit);
  for (let index = 0; index < scores.length; index++) scores[index] = (scores[index] / scale + mean) * unit;
  return scores;
}

export function computePredictions(model: Model, rowSet: RowSet): Float64Array {
  return unscaleScores(computeScores(model, rowSet), model);
}

/** Returns the weighted sum of squared errors from the rows' cross-products, or undefined if it would be inaccurate. */
export function computeSquaredError(
  products: Float64Array,
  { coefficients, targetCoding }: Model,
): number | undefined {
  const size = coefficients.length + 1;
  let [sum, magnitude] = [0, 0];
  for (let row = 0; row < size; row++) {
    const factor = row < coefficients.length ? coefficients[row] : -1;
    let rowProduct = -products[row * size + size - 1];
    for (let column = 0; column < coefficients.length; column++)
      rowProduct += products[row * size + column] * coefficients[column];
    sum += factor * rowProduct;
    magnitude += factor * factor * products[row * size + row];
  }
  if (!(sum > MAX_CANCELLATION * magnitude && targetCoding[2] > 0)) return undefined;
  return sum * (targetCoding[0] / targetCoding[2]) ** 2;
}
