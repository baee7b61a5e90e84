// A search scores many subsets that differ from one another in a column or two. Each is therefore stored as a base,
// which many subsets share, and its toggled columns: the symmetric difference of the subset and the base.
import { computeHash } from '../../shared/data/pack.ts';

/** Column indexes, ascending. */
export type Columns = readonly number[];

/** A subset as JSON arrays. */
export interface EncodedSubset {
  readonly base?: string;
  readonly toggled: string;
}

/** A subset with more toggled columns becomes the base, so that no row of `evaluations` is long. */
const MAX_TOGGLED_COLUMNS = 64;
/** The row of a base takes about as much space as this many column indexes. */
const BASE_OVERHEAD_COLUMNS = 25;

export function computeSymmetricDifference(a: Columns, b: Columns): number[] {
  const columns: number[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (j === b.length || a[i] < b[j]) columns.push(a[i++]);
    else if (a[i] !== b[j++]) columns.push(b[j - 1]);
    else i++;
  }
  return columns;
}

/** Pads all elements of a stored array to the same width, so that SQL's `instr` can find one. */
export function formatColumnIndex(columnIndex: number, columnCount: number): string {
  return String(columnIndex).padStart(String(columnCount - 1).length);
}

/** 48 bits, which SQLite stores in six bytes. The hash only has to distinguish one run's subsets of one size. */
export function computeSubsetHash(columns: Columns): number {
  return parseInt(computeHash(new Uint8Array(Uint32Array.from(columns).buffer)).slice(0, 12), 16) - 2 ** 47;
}

/** Chooses the bases for one run's subsets, in the order that they are scored. */
export class SubsetEncoder {
  private base: { columns: Columns; json?: string } = { columns: [] };
  private previousColumns: Columns = [];
  /** How many fewer columns would recently have been toggled if each subset had been the base of the next. */
  private excessToggleCount = 0;
  private readonly columnCount: number;

  constructor(columnCount: number) {
    this.columnCount = columnCount;
  }

  encode(columns: Columns): EncodedSubset {
    const isUnrelated = 2 * columns.length < this.base.columns.length;
    const difference = isUnrelated ? columns : computeSymmetricDifference(this.base.columns, columns);
    const [base, toggled] =
      difference.length < columns.length ? [this.base.json, difference] : [undefined, columns];
    this.excessToggleCount = Math.max(
      0,
      this.excessToggleCount +
        toggled.length -
        computeSymmetricDifference(this.previousColumns, columns).length,
    );
    this.previousColumns = columns;
    if (
      toggled.length <= MAX_TOGGLED_COLUMNS &&
      this.excessToggleCount <= columns.length + BASE_OVERHEAD_COLUMNS
    )
      return { base, toggled: this.formatColumns(toggled) };
    this.base = { columns, json: this.formatColumns(columns) };
    this.excessToggleCount = 0;
    return { base: this.base.json, toggled: '[]' };
  }

  private formatColumns(columns: Columns): string {
    return `[${columns.map((columnIndex) => formatColumnIndex(columnIndex, this.columnCount)).join(',')}]`;
  }
}
