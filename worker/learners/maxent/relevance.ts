import type { EncodedColumn } from '../design/coding.ts';
import type { EncodedLabels } from './labels.ts';

/** How many standard deviations above its mean a chi-square statistic must be to count as significant. */
const MIN_Z_SCORE = 5;
/** Added to the chi-square distribution's variance. It raises the threshold most at few degrees of freedom. */
const VARIANCE_MARGIN = 4;

/** The between-class sum of squares of the column's standard scores. */
function computeNumericChiSquare(
  { cells, positions }: EncodedColumn,
  { classIndices: labels, rowCounts }: EncodedLabels,
): number {
  const sums = new Float64Array(rowCounts.length);
  for (let index = 0; index < cells.length; index++)
    sums[labels[positions ? positions[index] : index]] += cells[index];
  const total = sums.reduce((total, sum) => total + sum);
  return sums.reduce(
    (squares, sum, label) => squares + sum ** 2 / rowCounts[label],
    -(total ** 2) / labels.length,
  );
}

/** Pearson's statistic for the contingency table of values by classes. */
function computeSymbolicChiSquare(
  { coding, cells }: EncodedColumn,
  { classIndices: labels, rowCounts }: EncodedLabels,
): number {
  const classCount = rowCounts.length;
  const table = new Uint32Array((coding.length + 1) * classCount);
  for (let row = 0; row < cells.length; row++) table[cells[row] * classCount + labels[row]]++;
  let ratioSum = 0;
  for (let offset = classCount; offset < table.length; offset += classCount) {
    const observedCounts = table.subarray(offset, offset + classCount);
    const rowCount = observedCounts.reduce((sum, count) => sum + count);
    ratioSum +=
      observedCounts.reduce((sum, count, label) => sum + count ** 2 / rowCounts[label], 0) / rowCount;
  }
  return cells.length * (ratioSum - 1);
}

/** A univariate test: whether a training column is significantly associated with the class. Row weights are ignored. */
export function isRelevant(column: EncodedColumn, labels: EncodedLabels): boolean {
  const { coding, cells } = column;
  const isNumeric = cells instanceof Float32Array;
  const degreesOfFreedom = (labels.classes.length - 1) * (isNumeric ? 1 : coding.length - 1);
  const chiSquare = isNumeric
    ? computeNumericChiSquare(column, labels)
    : computeSymbolicChiSquare(column, labels);
  return chiSquare > degreesOfFreedom + MIN_Z_SCORE * Math.sqrt(2 * degreesOfFreedom + VARIANCE_MARGIN);
}
