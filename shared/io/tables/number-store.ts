// Stores a column's numbers during reading. Only this module decides whether a column is sparse.
import type { NumericColumn, SparseColumn } from '../../data/dataset.ts';
import { truncateArray } from '../input/growable-array.ts';

export type NumberColumn = NumericColumn | SparseColumn;

/** State shared by the stores of one table. */
export interface StoreContext {
  /** The number of values stored so far. Zeros are not stored. */
  valueCount: number;
  /** The number of rows, if the format declares it. */
  readonly rowCount?: number;
}

/** A sparse cell uses 1.5 times the memory of a dense one, and is slower to access. */
function isMostlyZero(nonzeroCount: number, rowCount: number): boolean {
  return 4 * nonzeroCount <= rowCount;
}

const MIN_CAPACITY = 8;
const [EMPTY_NUMBERS, EMPTY_ROWS] = [new Float64Array(0), new Uint32Array(0)];

/** At each reallocation it chooses the dense or sparse representation that suits the rows so far, to limit memory. */
export class NumberStore {
  private numbers = EMPTY_NUMBERS;
  /** Absent in the dense representation. */
  private rows: Uint32Array | undefined = EMPTY_ROWS;
  private nonzeroCount = 0;
  private readonly context: StoreContext;

  constructor(context: StoreContext) {
    this.context = context;
  }

  /** `row` must increase between calls. Skipped rows have the value 0. */
  add(row: number, value: number): void {
    if (value === 0) return;
    if ((this.rows ? this.nonzeroCount : row) >= this.numbers.length) this.grow(row);
    if (this.rows) {
      this.rows[this.nonzeroCount] = row;
      this.numbers[this.nonzeroCount] = value;
    } else {
      this.numbers[row] = value;
    }
    this.nonzeroCount++;
    this.context.valueCount++;
  }

  private grow(row: number): void {
    if (isMostlyZero(this.nonzeroCount + 1, row + 1))
      this.reshape(true, Math.max(MIN_CAPACITY, 2 * this.nonzeroCount));
    else this.reshape(false, (row >= 32 && this.context.rowCount) || Math.max(MIN_CAPACITY, 2 * row));
  }

  private reshape(isSparse: boolean, capacity: number): void {
    const numbers = new Float64Array(capacity);
    const rows = isSparse ? new Uint32Array(capacity) : undefined;
    if (isSparse === (this.rows !== undefined)) {
      numbers.set(truncateArray(this.numbers, capacity));
      rows?.set(truncateArray(this.rows!, capacity));
    } else {
      let index = 0;
      this.forEach((row, value) => {
        numbers[rows ? index : row] = value;
        if (rows) rows[index++] = row;
      });
    }
    [this.numbers, this.rows] = [numbers, rows];
  }

  /** Calls `onCell` for each nonzero cell. */
  private forEach(onCell: (row: number, value: number) => void): void {
    const { numbers, rows } = this;
    const end = rows ? this.nonzeroCount : numbers.length;
    for (let index = 0; index < end; index++)
      if (numbers[index] !== 0) onCell(rows ? rows[index] : index, numbers[index]);
  }

  /** A copy with only the rows that have an index in `newIndices`, and with `missingNumbers` replaced by NaN. */
  createFilteredCopy(
    rowCount: number,
    newIndices: Int32Array | undefined,
    missingNumbers: readonly number[],
  ): NumberStore {
    const copy = new NumberStore({ valueCount: 0, rowCount });
    const zeroValue = missingNumbers.includes(0) ? NaN : 0;
    let nextRow = 0;
    const padToRow = (row: number): void => {
      if (zeroValue !== 0) for (; nextRow < row; nextRow++) copy.add(nextRow, zeroValue);
      nextRow = row + 1;
    };
    this.forEach((sourceRow, value) => {
      const row = newIndices ? (newIndices[sourceRow] ?? -1) : sourceRow;
      if (row < 0) return;
      padToRow(row);
      copy.add(row, missingNumbers.includes(value) ? NaN : value);
    });
    padToRow(rowCount);
    return copy;
  }

  /** The representation depends only on the cells, not on the file format or the order of reallocations. */
  toColumn(name: string, rowCount: number): NumberColumn {
    const isSparse = isMostlyZero(this.nonzeroCount, rowCount);
    const storedCount = isSparse ? this.nonzeroCount : rowCount;
    if (isSparse !== (this.rows !== undefined) || this.numbers.length < storedCount)
      this.reshape(isSparse, storedCount);
    const numbers = truncateArray(this.numbers, storedCount);
    return this.rows
      ? { kind: 'sparse', name, length: rowCount, rows: truncateArray(this.rows, storedCount), numbers }
      : { kind: 'numeric', name, numbers };
  }
}
