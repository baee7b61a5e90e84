import {
  getCodesType,
  type Codes,
  type Column,
  type NumericColumn,
  type SparseColumn,
} from '../../../shared/data/dataset.ts';
import { getOrCompute } from './cache.ts';

/** Any column as codes below `size`. A numeric column's codes are ranks, and the last means missing. */
export interface CodedColumn {
  readonly codes: Codes;
  readonly size: number;
  /** For a numeric column, the number that each rank represents; the last is NaN. */
  readonly numbers?: Float64Array;
}

export type RankedColumn = Required<CodedColumn>;

/** Allocating typed arrays costs more than sorting a short column, so these buffers are reused. */
class SortBuffers {
  readonly floats: Float64Array;
  readonly words: Int32Array;
  readonly bytes: Uint8Array;
  readonly rows: readonly [Int32Array, Int32Array];

  constructor(length: number) {
    this.floats = new Float64Array(length);
    this.words = new Int32Array(this.floats.buffer);
    this.bytes = new Uint8Array(this.floats.buffer);
    this.rows = [new Int32Array(length), new Int32Array(length)];
  }
}

const SHARED_BUFFER_CAPACITY = 2 ** 14;
const sharedBuffers = new SortBuffers(SHARED_BUFFER_CAPACITY);
const digitStarts = new Int32Array(256);

/**
 * Converts numbers to order-preserving pairs of 32-bit words, low word first. Both zeros are equal, and NaN is last.
 * Returns, for each word, a mask of the bits that may differ between numbers of one sign.
 */
function writeSortKeys(cells: Float64Array, { floats, words }: SortBuffers): [number, number] {
  let [lowBits, highBits] = [0, 0];
  for (let row = 0; row < cells.length; row++) {
    floats[row] = Number.isNaN(cells[row]) ? Infinity : cells[row] + 0;
    lowBits |= words[2 * row];
    highBits |= words[2 * row + 1];
    const sign = words[2 * row + 1] >> 31;
    words[2 * row] ^= sign;
    words[2 * row + 1] ^= sign | (1 << 31);
  }
  return [lowBits, highBits | (1 << 31)];
}

/** A stable counting sort of `rows` into `sortedRows`, by one byte of their keys. */
function sortByByte(
  keys: Uint8Array,
  byteIndex: number,
  rowCount: number,
  rows: Int32Array,
  sortedRows: Int32Array,
): void {
  const nextIndices = digitStarts.fill(0);
  for (let row = 0; row < rowCount; row++) nextIndices[keys[8 * row + byteIndex]]++;
  for (let digit = 0, start = 0; digit < 256; digit++)
    nextIndices[digit] = (start += nextIndices[digit]) - nextIndices[digit];
  for (let index = 0; index < rowCount; index++)
    sortedRows[nextIndices[keys[8 * rows[index] + byteIndex]]++] = rows[index];
}

/** Returns the rows by ascending number. A radix sort is several times as fast as sorting and then searching. */
function sortRowsByNumber(cells: Float64Array, buffers: SortBuffers): Int32Array {
  let [rows, outputRows] = buffers.rows;
  if (cells.length <= 32) {
    for (let row = 0; row < cells.length; row++) {
      let index = row;
      for (; index > 0 && !(cells[rows[index - 1]] <= cells[row]) && !Number.isNaN(cells[row]); index--)
        rows[index] = rows[index - 1];
      rows[index] = row;
    }
    return rows;
  }
  const varyingBits = writeSortKeys(cells, buffers);
  for (let row = 0; row < cells.length; row++) rows[row] = row;
  for (let byteIndex = 0; byteIndex < 8; byteIndex++) {
    if (((varyingBits[byteIndex >> 2] >> (8 * (byteIndex & 3))) & 255) === 0) continue;
    sortByByte(buffers.bytes, byteIndex, cells.length, rows, outputRows);
    [rows, outputRows] = [outputRows, rows];
  }
  return rows;
}

function rankNumbers(cells: Float64Array): RankedColumn {
  const buffers = cells.length < SHARED_BUFFER_CAPACITY ? sharedBuffers : new SortBuffers(cells.length + 1);
  const rows = sortRowsByNumber(cells, buffers);
  const { floats: numbers } = buffers;
  const ranks = buffers.rows[+(rows === buffers.rows[0])];
  let [distinctCount, index] = [0, 0];
  for (; index < cells.length && !Number.isNaN(cells[rows[index]]); index++) {
    if (distinctCount === 0 || cells[rows[index]] !== numbers[distinctCount - 1])
      numbers[distinctCount++] = cells[rows[index]];
    ranks[rows[index]] = distinctCount - 1;
  }
  for (; index < cells.length; index++) ranks[rows[index]] = distinctCount;
  numbers[distinctCount] = NaN;
  const codes = new (getCodesType(distinctCount + 1))(cells.length);
  for (let row = 0; row < codes.length; row++) codes[row] = ranks[row];
  return { codes, size: distinctCount + 1, numbers: numbers.slice(0, distinctCount + 1) };
}

function rankStoredNumbers(column: NumericColumn | SparseColumn): RankedColumn {
  if (column.kind === 'numeric') return rankNumbers(column.numbers);
  const numbersWithZero = new Float64Array(column.numbers.length + 1);
  numbersWithZero.set(column.numbers);
  return rankNumbers(numbersWithZero);
}

/** The ranks of the numbers that a column stores. A sparse column's are followed by the rank of zero. */
export function getRanks(column: NumericColumn | SparseColumn): RankedColumn {
  return getOrCompute(column, 'ranks', () => rankStoredNumbers(column));
}

function densifyRanks({ length, rows }: SparseColumn, { codes, size, numbers }: RankedColumn): RankedColumn {
  const denseCodes = new (getCodesType(size))(length).fill(codes[rows.length]);
  for (let index = 0; index < rows.length; index++) denseCodes[rows[index]] = codes[index];
  return { codes: denseCodes, size, numbers };
}

/** Returns a code for every row. Pass `shouldCache` = false for a column that is read only once. */
export function getCodes(column: Column, shouldCache = true): CodedColumn {
  if (column.kind === 'symbolic') return column;
  const ranks = shouldCache ? getRanks(column) : rankStoredNumbers(column);
  return column.kind === 'numeric' ? ranks : densifyRanks(column, ranks);
}

/** Returns the rank of `number`, which may come from another column, or −1 if it does not occur. */
export function findRank({ numbers, size }: RankedColumn, number: number): number {
  if (Number.isNaN(number)) return size - 1;
  let [low, high] = [0, size - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < number) low = middle + 1;
    else high = middle;
  }
  return numbers[low] === number ? low : -1;
}
