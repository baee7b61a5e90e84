// This directory holds the code common to the linear models: encoding columns as a design matrix, and explaining its
// coefficients.
import type { Dataset, NumericColumn, SparseColumn } from '../../../shared/data/dataset.ts';

/** The non-zero cells of a column within a `RowSet`. The arrays are overwritten by the next `findNonZeros` call. */
export interface NonZeros {
  readonly count: number;
  /** The first `count` elements are the cells' rows in the dataset, ascending. */
  readonly rows: Uint32Array;
  /** The same rows, as positions in the `RowSet`. */
  readonly positions: Uint32Array;
  /** Indexed by dataset row. Only the elements at `rows` are valid. */
  readonly numbers: Float64Array;
}

let scratch = { rows: new Uint32Array(0), positions: new Uint32Array(0), numbers: new Float64Array(0) };

/** A subset of a dataset's rows, ascending. */
export class RowSet {
  /** Indexed by dataset row. */
  readonly weights?: Float64Array;
  readonly totalWeight: number;
  /** Per dataset row, 1 + its position in `rows`, or 0 if it is absent. */
  private positionByRow?: Uint32Array;
  private readonly data: Dataset;
  readonly rows: Uint32Array;

  constructor(data: Dataset, rows: Uint32Array) {
    this.data = data;
    this.rows = rows;
    const weights = (this.weights = data.weights);
    this.totalWeight = weights ? rows.reduce((total, row) => total + weights[row], 0) : rows.length;
  }

  /** The weight of the row at `position` in `rows`. */
  getWeight(position: number): number {
    return this.weights ? this.weights[this.rows[position]] : 1;
  }

  /** May stop early once the count exceeds `maxCount`. */
  findNonZeros(column: NumericColumn | SparseColumn, maxCount = Infinity): NonZeros {
    const rowCount = this.data.rows;
    if (scratch.rows.length < rowCount)
      scratch = {
        rows: new Uint32Array(rowCount),
        positions: new Uint32Array(rowCount),
        numbers: new Float64Array(rowCount),
      };
    return column.kind === 'sparse'
      ? this.scanSparse(column)
      : this.scanDense(column.numbers, Math.min(maxCount, rowCount));
  }

  private scanDense(numbers: Float64Array, maxCount: number): NonZeros {
    const { rows, positions } = scratch;
    const datasetRows = this.rows;
    let count = 0;
    for (let position = 0; position < datasetRows.length && count <= maxCount; position++) {
      if (numbers[datasetRows[position]] === 0) continue;
      rows[count] = datasetRows[position];
      positions[count++] = position;
    }
    return { count, rows, positions, numbers };
  }

  private scanSparse({ rows: storedRows, numbers: cells }: SparseColumn): NonZeros {
    const { rows, positions, numbers } = scratch;
    const positionByRow = (this.positionByRow ??= this.buildPositionIndex());
    let count = 0;
    for (let entry = 0; entry < storedRows.length; entry++) {
      const row = storedRows[entry];
      if (positionByRow[row] === 0 || cells[entry] === 0) continue;
      numbers[row] = cells[entry];
      rows[count] = row;
      positions[count++] = positionByRow[row] - 1;
    }
    return { count, rows, positions, numbers };
  }

  private buildPositionIndex(): Uint32Array {
    const positions = new Uint32Array(this.data.rows);
    for (let position = 0; position < this.rows.length; position++)
      positions[this.rows[position]] = position + 1;
    return positions;
  }
}
