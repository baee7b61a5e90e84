import {
  getCodesType,
  densifyColumn,
  type Codes,
  type Column,
  type NumericColumn,
  type SymbolicColumn,
} from '../../../shared/data/dataset.ts';
import type { NonZeros, RowSet } from './rows.ts';

/**
 * A column's encoding parameters, learned from the training rows. Symbolic: the dictionary codes that occur, by
 * descending frequency and then in order of appearance, so that neither the dictionary's order nor its size matters.
 * Numeric: u, m and s in the standard score (x / u − m) × s. For a sparse column, m is 0 and a fourth element is the
 * mean: zeros then stay zeros, and the unpenalised intercept does the centring.
 */
export type Coding = Uint32Array | Float64Array;

/** Above this fraction of non-zero cells, SIMD over all cells is faster than indexing. */
const MAX_SPARSE_FRACTION = 1 / 8;

/** Keeps the scores of an extreme test value finite in single precision. */
const MAX_STANDARD_SCORE = 1e18;

/** A sum of squares between this and its inverse has neither overflowed nor underflowed. */
const MAX_UNSCALED_SQUARES = 1e200;

/** A numeric column has one slot of coefficients; a symbolic one has one for unseen values, then one per value. */
export function countColumnSlots(coding: Coding): number {
  return coding instanceof Uint32Array ? coding.length + 1 : 1;
}

export function isSparse(coding: Float64Array): boolean {
  return coding.length === 4;
}

/** Indexed by dictionary code. It is all zeros between uses, so a small sample never has to clear a large table. */
let lookupTable = new Uint32Array(0);

function getLookupTable(column: SymbolicColumn): Uint32Array {
  if (lookupTable.length < column.size) lookupTable = new Uint32Array(column.size);
  return lookupTable;
}

function listCodesByFrequency(column: SymbolicColumn, rows: Uint32Array): Uint32Array {
  const [{ codes }, counts] = [column, getLookupTable(column)];
  const distinctCodes: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    const code = codes[rows[i]];
    if (counts[code]++ === 0) distinctCodes.push(code);
  }
  const sorted = sortByFrequency(distinctCodes, counts);
  for (const code of distinctCodes) counts[code] = 0;
  return sorted;
}

/** A stable counting sort by descending count. The most used weights are then contiguous, for cache locality. */
function sortByFrequency(codes: readonly number[], counts: Uint32Array): Uint32Array {
  const maxCount = codes.reduce((maxCount, code) => Math.max(maxCount, counts[code]), 0);
  const endOffsets = new Uint32Array(maxCount + 1);
  for (const code of codes) endOffsets[counts[code]]++;
  for (let count = maxCount; count > 0; count--) endOffsets[count - 1] += endOffsets[count];
  const sorted = new Uint32Array(codes.length);
  for (let i = codes.length - 1; i >= 0; i--) sorted[--endOffsets[counts[codes[i]]]] = codes[i];
  return sorted;
}

/** Per row, 1 + the index of its value in `coding`, or 0 for an unseen value. */
export function recodeColumn(column: SymbolicColumn, coding: Uint32Array, rows: Uint32Array): Codes {
  const [{ codes }, lookup] = [column, getLookupTable(column)];
  const cells = new (getCodesType(coding.length + 1))(rows.length);
  for (let i = 0; i < coding.length; i++) lookup[coding[i]] = i + 1;
  for (let i = 0; i < rows.length; i++) cells[i] = lookup[codes[rows[i]]];
  for (let i = 0; i < coding.length; i++) lookup[coding[i]] = 0;
  return cells;
}

/** Only the first `count` of `rows` are valid. The other training rows are zero. */
type Cells = Pick<NonZeros, 'numbers' | 'rows' | 'count'>;

/**
 * The results of `sumDifferences`: the sum, the sum of squares, and the weight of missing values. A tuple would box
 * them.
 */
const sums = new Float64Array(3);

function sumDifferences({ numbers, rows, count }: Cells, origin: number, weights?: Float64Array): void {
  sums.fill(0);
  let sum = sums[0];
  let squares = sums[1];
  let missingWeight = sums[2];
  let i = 0;
  // Unrolling by four, up to the first missing value, is several times faster.
  for (const end = weights ? 0 : count - 3; i < end; i += 4) {
    const a = numbers[rows[i]] - origin;
    const b = numbers[rows[i + 1]] - origin;
    const c = numbers[rows[i + 2]] - origin;
    const d = numbers[rows[i + 3]] - origin;
    const partialSum = a + b + (c + d);
    if (Number.isNaN(partialSum)) break;
    sum += partialSum;
    squares += a * a + b * b + (c * c + d * d);
  }
  for (; i < count; i++) {
    const difference = numbers[rows[i]] - origin;
    const weight = weights ? weights[rows[i]] : 1;
    if (Number.isNaN(difference)) missingWeight += weight;
    else {
      sum += weight * difference;
      squares += weight * difference * difference;
    }
  }
  sums[0] = sum;
  sums[1] = squares;
  sums[2] = missingWeight;
}

function findMaxMagnitude({ numbers, rows, count }: Cells): number {
  let maxMagnitude = 0;
  for (let i = 0; i < count; i++)
    if (Math.abs(numbers[rows[i]]) > maxMagnitude) maxMagnitude = Math.abs(numbers[rows[i]]);
  return maxMagnitude;
}

/**
 * Missing values are imputed with the mean. If the squares are out of range, the cells are rescaled by their maximum.
 */
function computeNumericCoding(cells: Cells, train: RowSet, unit = 1): Float64Array {
  const { numbers, rows, count } = cells;
  const hasImplicitZeros = count < train.rows.length;
  // Shifting by one of the values avoids catastrophic cancellation when the mean is large.
  let origin = hasImplicitZeros ? 0 : NaN;
  for (let i = 0; i < count && Number.isNaN(origin); i++) origin = numbers[rows[i]];
  sumDifferences(cells, origin, train.weights);
  const isInSafeRange = sums[1] < MAX_UNSCALED_SQUARES && sums[1] * MAX_UNSCALED_SQUARES > 1;
  const maxMagnitude = isInSafeRange || unit !== 1 ? 0 : findMaxMagnitude(cells);
  if (maxMagnitude > 0 && maxMagnitude !== 1)
    return computeNumericCoding(
      { numbers: numbers.map((number) => number / maxMagnitude), rows, count },
      train,
      maxMagnitude,
    );
  const shift = sums[0] && sums[0] / (train.totalWeight - sums[2]);
  const centredSquares = sums[1] - sums[0] * shift;
  const coding = new Float64Array(hasImplicitZeros ? 4 : 3);
  coding[0] = unit;
  if (!Number.isNaN(origin)) coding[hasImplicitZeros ? 3 : 1] = origin + shift;
  if (centredSquares > 0) coding[2] = Math.sqrt(train.totalWeight / centredSquares);
  return coding;
}

/** The dense values of `column`, which must be numeric or sparse. */
export function getNumbers(column: Column): Float64Array {
  return (densifyColumn(column) as NumericColumn).numbers;
}

/** The result depends only on the training cells, not on whether `column` is stored dense or sparse. */
export function learnCoding(column: Column, train: RowSet): Coding {
  if (column.kind === 'symbolic') return listCodesByFrequency(column, train.rows);
  const maxNonZeroCount = Math.floor(train.rows.length * MAX_SPARSE_FRACTION);
  const cells = train.findNonZeros(column, maxNonZeroCount);
  if (cells.count <= maxNonZeroCount) return computeNumericCoding(cells, train);
  return computeNumericCoding(
    { numbers: getNumbers(column), rows: train.rows, count: train.rows.length },
    train,
  );
}

/** Fills `target` with the standard scores of the first `target.length` of `rows`. */
export function standardiseRows<Target extends Float32Array | Float64Array>(
  numbers: Float64Array,
  coding: Float64Array,
  rows: Uint32Array,
  target: Target,
): Target {
  // Destructured numbers stay boxed, which slows the loop.
  const unit = coding[0];
  const mean = coding[1];
  const scale = coding[2];
  const missingScore = isSparse(coding) ? coding[3] * scale : 0;
  let i = 0;
  // Unrolled as in `sumDifferences`.
  for (const end = unit === 1 ? target.length - 3 : 0; i < end; i += 4) {
    const a = (numbers[rows[i]] - mean) * scale;
    const b = (numbers[rows[i + 1]] - mean) * scale;
    const c = (numbers[rows[i + 2]] - mean) * scale;
    const d = (numbers[rows[i + 3]] - mean) * scale;
    if (!(a * a + b * b + (c * c + d * d) < MAX_STANDARD_SCORE)) break;
    target[i] = a;
    target[i + 1] = b;
    target[i + 2] = c;
    target[i + 3] = d;
  }
  for (; i < target.length; i++) {
    const score = (numbers[rows[i]] / unit - mean) * scale;
    if (Math.abs(score) <= MAX_STANDARD_SCORE) target[i] = score;
    else target[i] = Number.isNaN(score) ? missingScore : Math.sign(score) * MAX_STANDARD_SCORE;
  }
  return target;
}

export interface EncodedColumn<Numbers = Float32Array> {
  readonly coding: Coding;
  /** The result of `recodeColumn` or `standardiseRows`. */
  readonly cells: Codes | Numbers;
  /** For a sparse coding: the position in the `RowSet` of each of `cells`. The other rows are zero. */
  readonly positions: Uint32Array | undefined;
}

/**
 * Encodes columns into a shared buffer, so each result is valid until the next call. `copyEncodedColumn` detaches it.
 */
export class Encoder<Numbers extends Float32Array | Float64Array> {
  private buffer: Numbers;
  private readonly Type: new (length: number) => Numbers;

  constructor(Type: new (length: number) => Numbers) {
    this.Type = Type;
    this.buffer = new Type(0);
  }

  encode(column: Column, coding: Coding, rowSet: RowSet): EncodedColumn<Numbers> {
    if (column.kind === 'symbolic' && coding instanceof Uint32Array)
      return { coding, cells: recodeColumn(column, coding, rowSet.rows), positions: undefined };
    if (column.kind === 'symbolic' || coding instanceof Uint32Array)
      throw new Error(`Column "${column.name}" is ${column.kind}, but had a different type in training`);
    if (!isSparse(coding)) {
      const cells = standardiseRows(
        getNumbers(column),
        coding,
        rowSet.rows,
        this.getBuffer(rowSet.rows.length),
      );
      return { coding, cells, positions: undefined };
    }
    const { numbers, rows, positions, count } = rowSet.findNonZeros(column);
    return {
      coding,
      cells: standardiseRows(numbers, coding, rows, this.getBuffer(count)),
      positions: positions.subarray(0, count),
    };
  }

  private getBuffer(length: number): Numbers {
    if (this.buffer.length < length) this.buffer = new this.Type(length);
    return this.buffer.subarray(0, length) as Numbers;
  }
}

export function copyEncodedColumn<Numbers extends Float32Array | Float64Array>({
  coding,
  cells,
  positions,
}: EncodedColumn<Numbers>): EncodedColumn<Numbers> {
  return {
    coding,
    cells: coding instanceof Uint32Array ? cells : (cells.slice() as Numbers),
    positions: positions?.slice(),
  };
}

/** The codings under their keys in a stored model: `coding0`, `coding1` and so on. */
export function toNamedCodings(codings: readonly Coding[]): Record<string, Coding> {
  return Object.fromEntries(codings.map((coding, index) => [`coding${index}`, coding]));
}
