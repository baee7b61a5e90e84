import { GrowableArray } from '../input/growable-array.ts';
import type { Sinks } from './table.ts';

/**
 * Buffers the cells of sparse rows, and writes them to the sinks column by column. In row order, nearly every cell of a
 * wide table would cause several CPU cache misses.
 */
export class Transposer {
  private readonly rows = new GrowableArray<Uint32Array>(Uint32Array);
  private readonly columns = new GrowableArray<Uint32Array>(Uint32Array);
  private readonly numbers = new GrowableArray<Float64Array>(Float64Array);
  /** The few cells that are text, by column and row. */
  private readonly textCells = new Map<string, string>();
  private readonly sinks: Sinks;

  constructor(sinks: Sinks) {
    this.sinks = sinks;
  }

  add(row: number, column: number, cell: number | string): void {
    if (this.sinks[column] === undefined) return;
    if (typeof cell === 'string') this.textCells.set(`${column} ${row}`, cell);
    this.rows.push(row);
    this.columns.push(column);
    this.numbers.push(typeof cell === 'string' ? NaN : cell);
  }

  /** A counting sort, which keeps each column's rows in order. */
  finish(): void {
    const [rows, columns, numbers] = [this.rows.finish(), this.columns.finish(), this.numbers.finish()];
    const nextIndices = new Uint32Array(this.sinks.length + 1);
    for (let index = 0; index < columns.length; index++) nextIndices[columns[index] + 1]++;
    for (let column = 1; column < nextIndices.length; column++)
      nextIndices[column] += nextIndices[column - 1];
    const sortedPairs = new Float64Array(2 * columns.length);
    for (let index = 0; index < columns.length; index++) {
      const offset = 2 * nextIndices[columns[index]]++;
      sortedPairs[offset] = rows[index];
      sortedPairs[offset + 1] = numbers[index];
    }
    for (let column = 0, index = 0; index < columns.length; column++) {
      for (; index < nextIndices[column]; index++) {
        const row = sortedPairs[2 * index] >>> 0;
        const value = sortedPairs[2 * index + 1];
        this.sinks[column]!.add(row, Number.isNaN(value) ? this.textCells.get(`${column} ${row}`) : value);
      }
    }
  }
}
