import {
  getCodesType,
  type Codes,
  type Column,
  type Dataset,
  type DenseColumn,
  type SparseColumn,
} from '../../../shared/data/dataset.ts';
import type { ModelState } from '../learner.ts';
import { computeStartOffsets } from './counts.ts';
import { invertRowIndices, type Training } from './training.ts';

// A memory-based model is its training rows: `labels` (codes or numbers), `weights` if they have any, and `column0`,
// `column1`, … as codes or numbers. Sparse columns are instead ranges of `sparseRows` and `sparseNumbers`, and
// `sparseStarts` has each feature's start offset.

function selectCells<Cells extends Codes | Float64Array>(cells: Cells, rows: Uint32Array): Cells {
  return cells.slice(0, rows.length).map((_, index) => cells[rows[index]]) as Cells;
}

function getCells(column: DenseColumn): Codes | Float64Array {
  return column.kind === 'numeric' ? column.numbers : column.codes;
}

function storeSparseColumns(columns: readonly Column[], rowCount: number, train: Uint32Array): ModelState {
  const trainIndices = invertRowIndices(train, rowCount);
  const getStoredRows = (column: Column): Uint32Array =>
    column.kind === 'sparse' ? column.rows : new Uint32Array();
  const sparseStarts = computeStartOffsets(
    columns.map((column) =>
      getStoredRows(column).reduce((count, row) => count + +(trainIndices[row] >= 0), 0),
    ),
  );
  const sparseRows = new (getCodesType(train.length))(sparseStarts[columns.length]);
  const sparseNumbers = new Float64Array(sparseRows.length);
  let end = 0;
  for (const column of columns) {
    getStoredRows(column).forEach((row, index) => {
      if (trainIndices[row] < 0) return;
      sparseRows[end] = trainIndices[row];
      sparseNumbers[end++] = (column as SparseColumn).numbers[index];
    });
  }
  return { sparseStarts, sparseRows, sparseNumbers };
}

export function storeRows(data: Dataset, train: Uint32Array, features: readonly number[]): ModelState {
  const columns = features.map((feature) => data.columns[feature]);
  const denseEntries = columns.flatMap((column, index): [string, Codes | Float64Array][] =>
    column.kind === 'sparse' ? [] : [[`column${index}`, selectCells(getCells(column), train)]],
  );
  return {
    labels: selectCells(getCells(data.target), train),
    ...(data.weights && { weights: selectCells(data.weights, train) }),
    ...Object.fromEntries(denseEntries),
    ...(denseEntries.length < columns.length && storeSparseColumns(columns, data.rows, train)),
  };
}

/** The learner never reads a dictionary, so a restored column has none. */
function restoreColumn(name: string, cells: ModelState[string]): DenseColumn {
  if (cells instanceof Float64Array) return { kind: 'numeric', name, numbers: cells };
  const codes = cells as Codes;
  let size = 0;
  for (let row = 0; row < codes.length; row++) size = Math.max(size, codes[row] + 1);
  return { kind: 'symbolic', name, codes, size, values: [] };
}

/** Returns the training rows of `model`, with the column names of `template`. */
export function restoreRows(model: ModelState, template: Dataset): Training {
  const { labels, weights, sparseStarts, sparseRows, sparseNumbers } = model;
  const { length: rowCount } = labels;
  const storedRows = 'sparseRows' in model ? new Uint32Array(sparseRows) : new Uint32Array();
  const columns = template.columns.map(({ name }, index): Column => {
    if (`column${index}` in model) return restoreColumn(name, model[`column${index}`]);
    const [start, end] = [sparseStarts[index], sparseStarts[index + 1]];
    const numbers = sparseNumbers.subarray(start, end) as Float64Array;
    return { kind: 'sparse', name, length: rowCount, rows: storedRows.subarray(start, end), numbers };
  });
  const target = restoreColumn(template.target.name, labels);
  return {
    data: { rows: rowCount, columns, target, weights: weights as Float64Array | undefined },
    train: new Uint32Array(rowCount).map((_, row) => row),
  };
}
