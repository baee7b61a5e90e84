import {
  densifyColumn,
  Dictionary,
  createSymbolicColumn,
  type Column,
  type Dataset,
  type DenseColumn,
  type SymbolicColumn,
} from './dataset.ts';

/**
 * Re-encodes `column` with a dictionary that starts with `values`. A value that is not in `values` gets a code of
 * `values.length` or more.
 */
export function recodeColumn(column: SymbolicColumn, values: readonly string[]): SymbolicColumn {
  const dictionary = new Dictionary(values);
  const newCodes = Uint32Array.from(column.values, (value) => dictionary.add(value));
  return mapCodes(column, newCodes, dictionary.values);
}

/** Replaces each code `c` of a column by `newCodes[c]`, an index into `values`. */
export function mapCodes(
  { name, codes }: SymbolicColumn,
  newCodes: Uint32Array,
  values: readonly string[],
): SymbolicColumn {
  // A single array type keeps the loop monomorphic; `createSymbolicColumn` narrows the result.
  const mappedCodes = new Uint32Array(codes);
  for (let row = 0; row < mappedCodes.length; row++) mappedCodes[row] = newCodes[mappedCodes[row]];
  return createSymbolicColumn(name, mappedCodes, values);
}

function concatArrays<Result extends { set(source: ArrayLike<number>, offset?: number): void }>(
  ArrayType: new (length: number) => Result,
  first: ArrayLike<number>,
  second: ArrayLike<number>,
): Result {
  const result = new ArrayType(first.length + second.length);
  result.set(first);
  result.set(second, first.length);
  return result;
}

function concatSymbolic(train: SymbolicColumn, test: SymbolicColumn): SymbolicColumn {
  const { codes, values } = recodeColumn(test, train.values);
  return createSymbolicColumn(train.name, concatArrays(Uint32Array, train.codes, codes), values);
}

function concatColumns(train: DenseColumn, test?: DenseColumn): DenseColumn {
  if (train.kind === 'symbolic' && test?.kind === 'symbolic') return concatSymbolic(train, test);
  if (train.kind === 'numeric' && test?.kind === 'numeric') {
    return { ...train, numbers: concatArrays(Float64Array, train.numbers, test.numbers) };
  }
  throw new Error(`The test rows have no ${train.kind} column "${train.name}"`);
}

/** A sparse `train` column stays sparse, whatever the density of `test`. */
function concatFeatures(train: Column, test?: Column): Column {
  if (train.kind !== 'sparse' || !test || test.kind === 'symbolic')
    return concatColumns(densifyColumn(train), test && densifyColumn(test));
  const nonzeroRows =
    test.kind === 'sparse'
      ? test.rows
      : new Uint32Array(test.numbers.length).map((_, row) => row).filter((row) => test.numbers[row] !== 0);
  const numbers = test.kind === 'sparse' ? test.numbers : test.numbers.filter((number) => number !== 0);
  return {
    ...train,
    length: train.length + (test.kind === 'sparse' ? test.length : test.numbers.length),
    rows: concatArrays(
      Uint32Array,
      train.rows,
      nonzeroRows.map((row) => row + train.length),
    ),
    numbers: concatArrays(Float64Array, train.numbers, numbers),
  };
}

/**
 * Numbers the groups of `test` after those of `train`. Without `groups`, a corpus is one group, and each row of a table
 * is its own group.
 */
function concatGroups(train: Dataset, test: Dataset): Uint32Array | undefined {
  if (!train.groups && !test.groups) return undefined;
  const trainGroups =
    train.groups ?? new Uint32Array(train.rows).map((_, row) => (train.sentences ? 0 : row));
  const groupCount = trainGroups.reduce((max, group) => Math.max(max, group), 0) + 1;
  const testGroups = (
    test.groups ?? new Uint32Array(test.rows).map((_, row) => (test.sentences ? 0 : row))
  ).map((group) => group + groupCount);
  return concatArrays(Uint32Array, trainGroups, testGroups);
}

function getWeights({ weights, rows: rowCount }: Dataset): Float64Array {
  return weights ?? new Float64Array(rowCount).fill(1);
}

function concatSentences(train: Dataset, test: Dataset): Uint32Array | undefined {
  if (!train.sentences || !test.sentences) return undefined;
  const testStarts = test.sentences.map((start) => start + train.rows);
  return concatArrays(Uint32Array, train.sentences.subarray(0, -1), testStarts);
}

/**
 * The rows of `train`, then those of `test`, in the columns of `train`; `test` must have each of them, in any order.
 * The training rows keep their codes. `folds` and `times` are dropped.
 */
export function concatDatasets(train: Dataset, test: Dataset): Dataset {
  const testColumns = new Map(test.columns.map((column) => [column.name, column]));
  return {
    rows: train.rows + test.rows,
    columns: train.columns.map((column) => concatFeatures(column, testColumns.get(column.name))),
    target: concatColumns(train.target, test.target),
    sentences: concatSentences(train, test),
    groups: concatGroups(train, test),
    weights:
      (train.weights ?? test.weights) && concatArrays(Float64Array, getWeights(train), getWeights(test)),
  };
}
