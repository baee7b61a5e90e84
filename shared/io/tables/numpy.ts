// NumPy's .npz archives: the features as `X`, or as SciPy's save_npz lays out a sparse matrix, and `y`.
import type { Cell } from '../../data/source.ts';
import { checkLimit } from '../../limits.ts';
import { wrapReadError, openRandomAccess, type Input } from '../input/input.ts';
import type { TableReader } from '../reader.ts';
import { parseNpy, type NumpyArray } from './npy.ts';
import {
  formatCell,
  normalizeColumnNames,
  createRowNumbers,
  type CellSink,
  type Sinks,
  type Table,
} from './table.ts';
import { Transposer } from './transposer.ts';

/** The arrays with a cell per row, and the role of each. */
const VECTOR_ROLES = {
  weight: 'weight',
  time: 'time',
  group: 'group',
  fold: 'foldColumn',
  y: 'target',
} as const;
const FORMAT_NAME = 'NumPy archive';
const CELLS_PER_BATCH = 500_000;

type Arrays = Partial<Record<string, NumpyArray>>;

interface Matrix {
  readonly rowCount: number;
  readonly columnCount: number;
  /** The number of rows to request in one call of `fill`. */
  readonly rowsPerBatch: number;
  fill(sinks: Sinks, startRow: number, endRow: number): void;
}

async function readArrays(input: Input): Promise<Arrays> {
  const { unzipSync } = await import('fflate');
  const file = await openRandomAccess(input);
  checkLimit('bytes in a NumPy archive', file.byteLength, input.path);
  let byteCount = 0;
  const entries = unzipSync(new Uint8Array(await file.slice(0)), {
    filter({ name, originalSize }) {
      checkLimit('bytes in a NumPy archive', (byteCount += originalSize), `${input.path}, unpacked`);
      return name.endsWith('.npy');
    },
  });
  return Object.fromEntries(
    Object.entries(entries).map(([name, bytes]) => [name.slice(0, -4), parseNpy(name, bytes)]),
  );
}

function createDenseMatrix({ shape, cells, isColumnMajor }: NumpyArray): Matrix {
  if (shape.length !== 2) throw new Error('X must have two dimensions');
  const [rowCount, columnCount] = shape;
  const [rowStride, columnStride] = isColumnMajor ? [1, rowCount] : [columnCount, 1];
  const fillSinks: Matrix['fill'] = (sinks, startRow, endRow) => {
    for (let columnIndex = 0; columnIndex < columnCount; columnIndex++) {
      const sink = sinks[columnIndex];
      if (sink)
        for (let row = startRow; row < endRow; row++)
          sink.add(row, cells[row * rowStride + columnIndex * columnStride]);
    }
  };
  return {
    rowCount,
    columnCount,
    rowsPerBatch: Math.max(32, Math.floor(CELLS_PER_BATCH / (columnCount + 1))),
    fill: fillSinks,
  };
}

/** `indptr` partitions `indices` and `data` into rows (CSR) or columns (CSC). */
function createSparseMatrix({ format, shape, indptr, indices, data }: Arrays): Matrix {
  if (!shape || !data) throw new Error('it needs the arrays X and y');
  if (!indptr || !indices || !/^cs[rc]$/.test(formatCell(format?.cells[0])))
    throw new Error('a sparse matrix must be CSR or CSC');
  const [rowCount, columnCount] = Array.from(shape.cells, Number);
  const isCsr = format!.cells[0] === 'csr';
  const [majorCount, minorCount] = isCsr ? [rowCount, columnCount] : [columnCount, rowCount];
  if (
    indptr.cells.length !== majorCount + 1 ||
    Number(indptr.cells[majorCount]) > Math.min(data.cells.length, indices.cells.length)
  )
    throw new Error('indptr does not match the shape and data of the matrix');
  const fillSinks: Matrix['fill'] = (sinks) => {
    // Per column, the last row that had a value. SciPy allows unsorted and duplicate indices.
    const lastRows = new Int32Array(columnCount).fill(-1);
    const transposer = new Transposer(sinks);
    for (let majorIndex = 0; majorIndex < majorCount; majorIndex++) {
      const end = Math.min(Number(indptr.cells[majorIndex + 1]), data.cells.length);
      for (let entryIndex = Math.max(0, Number(indptr.cells[majorIndex])); entryIndex < end; entryIndex++) {
        const minorIndex = Number(indices.cells[entryIndex]);
        const [row, column] = isCsr ? [majorIndex, minorIndex] : [minorIndex, majorIndex];
        if (!(minorIndex >= 0 && minorIndex < minorCount) || row <= lastRows[column])
          throw new Error('its indices are out of order; call sum_duplicates() first');
        lastRows[column] = row;
        transposer.add(row, column, Number(data.cells[entryIndex]));
      }
    }
    transposer.finish();
  };
  return { rowCount, columnCount, rowsPerBatch: rowCount, fill: fillSinks };
}

/** For a column of indices into `categories`. An invalid index, such as NaN, is a missing value. */
function createDecodingSink(sink: CellSink, categories: ArrayLike<Cell>): CellSink {
  return { add: (row, code) => sink.add(row, categories[Number(code)]) };
}

async function openNumpyTable(input: Input): Promise<Table> {
  const { path } = input;
  const arrays = await readArrays(input);
  const matrix = arrays.X ? createDenseMatrix(arrays.X) : createSparseMatrix(arrays);
  const { rowCount, columnCount, rowsPerBatch } = matrix;
  checkLimit('rows', rowCount, path);
  checkLimit('columns', columnCount, path);
  const features = Array.from(
    arrays.columns?.cells ?? { length: columnCount },
    (name: Cell, columnIndex) => formatCell(name) || `x${columnIndex}`,
  );
  if (features.length !== columnCount) throw new Error(`columns must contain ${columnCount} names`);
  const vectors = Object.entries(VECTOR_ROLES).flatMap(([key, role]) => {
    if (arrays[key] && arrays[key].cells.length !== rowCount)
      throw new Error(`${key} must contain ${rowCount} values`);
    let name = key;
    while (features.includes(name)) name += '_';
    return arrays[key] ? [{ name, role, ...arrays[key] }] : [];
  });
  const categories = features.map((_, columnIndex) => arrays[`categories_${columnIndex}`]?.cells);
  if (!arrays.X && categories.some(Boolean)) throw new Error('categories need a dense X');
  const fillSinks = (sinks: Sinks, startRow: number, endRow: number): void => {
    matrix.fill(
      sinks.map((sink, columnIndex) =>
        sink && categories[columnIndex] ? createDecodingSink(sink, categories[columnIndex]) : sink,
      ),
      startRow,
      endRow,
    );
    vectors.forEach(({ cells }, vectorIndex) => {
      for (let row = startRow; row < endRow; row++) sinks[columnCount + vectorIndex]?.add(row, cells[row]);
    });
  };
  const getArrayKind = ({ isNumeric }: NumpyArray): 'numeric' | 'symbolic' =>
    isNumeric ? 'numeric' : 'symbolic';
  return {
    path,
    formatName: FORMAT_NAME,
    names: normalizeColumnNames(path, 1, [...features, ...vectors.map(({ name }) => name)]),
    kinds: [
      ...categories.map((columnCategories) =>
        columnCategories ? 'symbolic' : getArrayKind(arrays.X ?? arrays.data!),
      ),
      ...vectors.map(getArrayKind),
    ],
    roles: { target: 'y', ...Object.fromEntries(vectors.map(({ role, name }) => [role, name])) },
    rowCount: arrays.X && rowCount,
    isSparse: !arrays.X,
    *readBatches() {
      for (let startRow = 0; startRow < rowCount; startRow += rowsPerBatch) {
        const lines = createRowNumbers(startRow, Math.min(rowsPerBatch, rowCount - startRow));
        yield {
          lines,
          fill: (sinks) =>
            wrapReadError(path, FORMAT_NAME, () => fillSinks(sinks, startRow, startRow + lines.length)),
        };
      }
    },
  };
}

export const numpyReader: TableReader = {
  kind: 'table',
  format: 'npz',
  isBinary: true,
  rule: {
    reason: 'it is a zip archive that starts with an .npy file',
    matches: ({ magic }) => /^PK.{28}[\w.]+\.npy/s.test(magic),
  },
  open: ({ input }) => wrapReadError(input.path, FORMAT_NAME, () => openNumpyTable(input)),
};
