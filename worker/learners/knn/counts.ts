import type { Codes } from '../../../shared/data/dataset.ts';
import type { CodedColumn } from './codes.ts';

// A row counts as many times as its weight, so totals and counts need not be integers.

/** The classes of the training rows, numbered by first appearance: the order of TiMBL's sums and ties. */
export interface Classes {
  /** Per class, its code in the dataset. */
  readonly labels: Int32Array;
  readonly sizes: Float64Array;
  /** Per row of the dataset, its class, or −1 if it is not a training row. */
  readonly classByRow: Int32Array;
  /** The training rows sorted by class, and the start offset of each class. */
  readonly rows: Uint32Array;
  readonly starts: Int32Array;
  /** Per row of the dataset. Absent if every row has weight 1. */
  readonly weights?: Float64Array;
}

/** Values that are numbered from 0, and how many training rows have each. */
export interface ValueNumbering {
  /** Per code, its value, or −1 if no training row has it. */
  readonly valueByCode: Int32Array;
  readonly totals: Float64Array;
}

/** Value `v` has the non-zero counts from `starts[v]` to `starts[v + 1]`, in class order. */
export interface ContingencyTable {
  readonly totals: Float64Array;
  readonly starts: Int32Array;
  readonly classes: Int32Array;
  readonly counts: Float64Array;
}

export function numberByAppearance(
  { codes, size }: CodedColumn,
  train: Uint32Array,
  weights?: Float64Array,
): ValueNumbering {
  const valueByCode = new Int32Array(size).fill(-1);
  const totals = new Float64Array(Math.min(size, train.length));
  let valueCount = 0;
  for (let index = 0; index < train.length; index++) {
    const code = codes[train[index]];
    if (valueByCode[code] < 0) valueByCode[code] = valueCount++;
    totals[valueByCode[code]] += weights ? weights[train[index]] : 1;
  }
  return { valueByCode, totals: totals.slice(0, valueCount) };
}

/**
 * Distributes the ranks below `rankCount` that have a non-zero frequency evenly over `binCount` bins, as TiMBL does.
 * Sets `binByRank` for those ranks, and returns their count.
 */
export function binRanks(
  frequencies: Float64Array,
  rankCount: number,
  binCount: number,
  binByRank: Int32Array,
): number {
  let presentRankCount = 0;
  for (let rank = 0; rank < rankCount; rank++) presentRankCount += +(frequencies[rank] > 0);
  for (let rank = 0, bin = -1, remainingCapacity = 0; rank < rankCount; rank++) {
    if (frequencies[rank] === 0) continue;
    if (remainingCapacity === 0)
      remainingCapacity = Math.floor(presentRankCount / binCount) + +(++bin < presentRankCount % binCount);
    binByRank[rank] = bin;
    remainingCapacity--;
  }
  return presentRankCount;
}

/** Returns the start offset of each of consecutive ranges with `lengths`, then the end offset of the last. */
export function computeStartOffsets(lengths: ArrayLike<number>): Int32Array {
  const starts = new Int32Array(lengths.length + 1);
  for (let index = 0; index < lengths.length; index++) starts[index + 1] = starts[index] + lengths[index];
  return starts;
}

/** Returns the value, class and count of each non-zero cell, sorted by class. */
function listNonZeroCells(
  codes: Codes,
  { valueByCode, totals }: ValueNumbering,
  { rows, starts, weights }: Classes,
): Float64Array {
  const cells = new Float64Array(3 * Math.min(rows.length, totals.length * starts.length));
  const lastCellByValue = new Int32Array(totals.length).fill(-1);
  let end = 0;
  for (let classIndex = 0; classIndex + 1 < starts.length; classIndex++) {
    const firstCell = end;
    for (let index = starts[classIndex]; index < starts[classIndex + 1]; index++) {
      const value = valueByCode[codes[rows[index]]];
      if (lastCellByValue[value] < firstCell) {
        lastCellByValue[value] = end;
        cells[end] = value;
        cells[end + 1] = classIndex;
        end += 3;
      }
      cells[lastCellByValue[value] + 2] += weights ? weights[rows[index]] : 1;
    }
  }
  return cells.subarray(0, end);
}

export function buildContingencyTable(
  codes: Codes,
  numbering: ValueNumbering,
  trainingClasses: Classes,
): ContingencyTable & ValueNumbering {
  const cells = listNonZeroCells(codes, numbering, trainingClasses);
  const lengths = new Int32Array(numbering.totals.length);
  for (let index = 0; index < cells.length; index += 3) lengths[cells[index]]++;
  const starts = computeStartOffsets(lengths);
  const nextIndices = starts.slice();
  const classes = new Int32Array(cells.length / 3);
  const counts = new Float64Array(cells.length / 3);
  for (let index = 0; index < cells.length; index += 3) {
    const cell = nextIndices[cells[index]]++;
    classes[cell] = cells[index + 1];
    counts[cell] = cells[index + 2];
  }
  return { ...numbering, starts, classes, counts };
}
