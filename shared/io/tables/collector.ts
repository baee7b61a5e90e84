import type { Column } from '../../data/dataset.ts';
import type { InputError } from '../../errors.ts';
import type { StoreContext } from './number-store.ts';
import type { CellSink } from './table.ts';

/** State shared by the collectors of one table. */
export interface ReadContext extends StoreContext {
  readonly path: string;
  /** The number of columns being read. */
  readonly columnCount: number;
  /** The values of `--missing`: additional markers of a missing value. */
  readonly missingValues: ReadonlySet<string>;
  /** The total length of all distinct values so far. */
  characterCount: number;
  /** An error that names the row's line. */
  createRowError(row: number, problem: string): InputError;
}

/** Builds a column from the cells that it receives. */
export interface Collector extends CellSink {
  /** The column is an identifier too large to store, and its cells were discarded. */
  readonly isDropped?: boolean;

  /** The column of `retainedRows`, by default all rows. Undefined if the cells must be read again as categories. */
  finish(rowCount: number, retainedRows?: Uint32Array): Column | undefined;
}
