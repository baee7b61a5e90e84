/** Dictionary codes, in the narrowest array that holds them. */
export type Codes = Uint8Array | Uint16Array | Uint32Array;

/** A categorical column. Padding and missing values are ordinary dictionary entries. */
export interface SymbolicColumn {
  readonly kind: 'symbolic';
  readonly name: string;
  /** Per row, an index into `values`. */
  readonly codes: Codes;
  /** `values.length`. Learners use this, because worker threads decode `values` only on first use. */
  readonly size: number;
  /** The dictionary. It may hold values that no row has, and columns may share one. */
  readonly values: readonly string[];
}

/** A column of finite numbers, with NaN for a missing value. */
export interface NumericColumn {
  readonly kind: 'numeric';
  readonly name: string;
  readonly numbers: Float64Array;
}

/** A numeric column that is mostly zeros. It is equivalent to the result of `densifyColumn`. */
export interface SparseColumn {
  readonly kind: 'sparse';
  readonly name: string;
  /** The number of rows, zeros included. */
  readonly length: number;
  /** The rows whose cells are not zero, ascending. */
  readonly rows: Uint32Array;
  /** Per entry of `rows`, its number, or NaN for a missing value. */
  readonly numbers: Float64Array;
}

export type DenseColumn = SymbolicColumn | NumericColumn;
export type Column = DenseColumn | SparseColumn;

/** The immutable, columnar representation of a corpus or a table. */
export interface Dataset {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** If symbolic, a table's classes or a corpus's tags. If numeric, a regression target without missing values. */
  readonly target: DenseColumn;
  /** Per row, its positive sample weight in fits and in scores. Absent if all weights are 1. */
  readonly weights?: Float64Array;
  /** Per row, the rank of its `--time` value, from 0. Folds then test on later rows than they train on. */
  readonly times?: Uint32Array;
  /** A corpus only: the first row of each sentence, then `rows`. */
  readonly sentences?: Uint32Array;
  /** Per row, the document or `--group` value, numbered from 0. A group is never divided between folds. */
  readonly groups?: Uint32Array;
  /** Per row, the fold that `--fold-column` prescribes, numbered from 0. */
  readonly folds?: Uint32Array;
}

/** The array type for the codes of a dictionary of `size` values. */
export function getCodesType(
  size: number,
): Uint8ArrayConstructor | Uint16ArrayConstructor | Uint32ArrayConstructor {
  return size <= 2 ** 8 ? Uint8Array : size <= 2 ** 16 ? Uint16Array : Uint32Array;
}

/** A symbolic column from codes of any width; they are copied only if the width is not the narrowest. */
export function createSymbolicColumn(
  name: string,
  codes: ArrayLike<number>,
  values: readonly string[],
): SymbolicColumn {
  const ArrayType = getCodesType(values.length);
  const narrowCodes = codes instanceof ArrayType ? codes : new ArrayType(codes);
  return { kind: 'symbolic', name, codes: narrowCodes, size: values.length, values };
}

/** Assigns codes to strings in order of first appearance. */
export class Dictionary {
  readonly values: string[] = [];
  private readonly codes = new Map<string, number>();

  constructor(values: Iterable<string> = []) {
    for (const value of values) this.add(value);
  }

  /** The code of `value`, which is added if it is new. */
  add(value: string): number {
    let code = this.codes.get(value);
    if (code === undefined) this.codes.set(value, (code = this.values.push(value) - 1));
    return code;
  }

  find(value: string): number | undefined {
    return this.codes.get(value);
  }
}

/** Per value, the number of rows that have it. */
export function countFrequencies({ codes, size }: SymbolicColumn): Uint32Array {
  const counts = new Uint32Array(size);
  for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  return counts;
}

export function getFeatureNames(data: Dataset): string[] {
  return data.columns.map((column) => column.name);
}

/** The symbolic target. Throws if the target is numeric. */
export function getLabels({ target }: Pick<Dataset, 'target'>): SymbolicColumn {
  if (target.kind === 'symbolic') return target;
  throw new Error(`The target "${target.name}" holds numbers, not classes`);
}

/** Converts a sparse column to a dense one, allocating on every call. Other columns are returned unchanged. */
export function densifyColumn(column: Column): DenseColumn {
  if (column.kind !== 'sparse') return column;
  const numbers = new Float64Array(column.length);
  column.rows.forEach((row, index) => (numbers[row] = column.numbers[index]));
  return { kind: 'numeric', name: column.name, numbers };
}

/** The values of a regression target. Throws if the target is symbolic. */
export function getTargetNumbers({ target }: Pick<Dataset, 'target'>): Float64Array {
  if (target.kind === 'numeric') return target.numbers;
  throw new Error(`The target "${target.name}" holds classes, not numbers`);
}
