// Estimates a linear model's scores without each of its columns, at far less cost than one refit per column.
import { copyEncodedColumn, isSparse, countColumnSlots, type EncodedColumn } from '../design/coding.ts';
import type { RowSet } from '../design/rows.ts';
import { encoder, type Term } from './kernel.ts';
import { addContribution, computeScores } from './model.ts';

/** Compensation costs `slotCount`² per row and output. Above this bound, that exceeds the cost of a few fits. */
export function canCompensate(slotCount: number, outputCount = 1): boolean {
  return outputCount * slotCount ** 2 <= 400 ** 2;
}

export function encodeTerms(terms: readonly Term[], rowSet: RowSet): EncodedColumn<Float64Array>[] {
  return terms.map(({ column, coding }) => copyEncodedColumn(encoder.encode(column, coding, rowSet)));
}

/** Yields, per term, the scores after adding its `changes` to `coefficients`. The yielded array is reused. */
export function* generateCompensatedScores(
  columns: readonly EncodedColumn<Float64Array>[],
  rowCount: number,
  coefficients: Float64Array,
  changes: readonly Float64Array[],
): Generator<Float64Array, void> {
  const scores = new Float64Array(rowCount);
  for (const termChanges of changes) {
    const adjustedCoefficients = coefficients.map((coefficient, slot) => coefficient + termChanges[slot]);
    scores.fill(adjustedCoefficients[0]);
    let slot = 1;
    for (const column of columns) {
      addContribution(scores, column, adjustedCoefficients, slot);
      slot += countColumnSlots(column.coding);
    }
    yield scores;
  }
}

/** Yields, per term, the scores with its contribution replaced by the training mean. The yielded array is reused. */
export function* generateImputedScores(
  terms: readonly Term[],
  coefficients: Float64Array,
  train: RowSet,
  test: RowSet,
): Generator<Float64Array, void> {
  const fullScores = computeScores({ terms, coefficients }, test);
  const scores = new Float64Array(fullScores.length);
  const negatedCoefficients = coefficients.map((coefficient) => -coefficient);
  let slot = 1;
  for (const term of terms) {
    const mean = computeMeanContribution(term, coefficients, slot, train);
    for (let index = 0; index < scores.length; index++) scores[index] = fullScores[index] + mean;
    addContribution(scores, encoder.encode(term.column, term.coding, test), negatedCoefficients, slot);
    slot += countColumnSlots(term.coding);
    yield scores;
  }
}

function computeMeanContribution(
  { column, coding }: Term,
  coefficients: Float64Array,
  slot: number,
  train: RowSet,
): number {
  if (coding instanceof Float64Array)
    return isSparse(coding) ? coefficients[slot] * coding[3] * coding[2] : 0;
  const { cells } = encoder.encode(column, coding, train);
  let sum = 0;
  for (let index = 0; index < cells.length; index++)
    sum += train.getWeight(index) * coefficients[slot + cells[index]];
  return sum / train.totalWeight;
}
