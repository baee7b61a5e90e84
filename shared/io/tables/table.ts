// The common interface of all table formats: named columns, whose cells are delivered in batches.
import type { Cell } from '../../data/source.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { formatTruncatedList, quoteValue } from '../../text/format.ts';
import type { Input } from '../input/input.ts';
import type { ColumnKind, DecimalMark, Dialect, FileOptions, ReadOptions, TableSchema } from '../types.ts';
import type { NumberStore } from './number-store.ts';

/** Receives one column's cells in row order. A skipped row has the value 0. */
export interface CellSink {
  /** A reader may add finite numbers directly to this store. */
  readonly store?: NumberStore;
  /** The decimal mark of the column, once it is detected. */
  readonly decimalMark?: DecimalMark;
  add(row: number, cell: Cell): void;
}

/** Indexed by column; a column without a sink need not be read. */
export type Sinks = readonly (CellSink | undefined)[];

/** Consecutive data rows. */
export interface Batch {
  /** Per row, the 1-based line where it starts in the file. */
  readonly lines: readonly number[] | Uint32Array;
  /** The lines that start with a word such as "Total". */
  readonly totalsRowLineNumbers?: readonly number[];
  /** Writes the cells to `sinks`. `firstRow` is the number of rows in earlier batches. */
  fill(sinks: Sinks, firstRow: number): void | Promise<void>;
}

export interface Table {
  readonly path: string;
  /** The format's name in the summary. */
  readonly formatName: string;
  readonly names: readonly string[];
  /** Per column, its type if the format declares one. Other types are inferred from the cells. */
  readonly kinds?: readonly (ColumnKind | undefined)[];
  /** The format has a nominal type, so the target's kind determines the task. */
  readonly declaresClasses?: boolean;
  /** The decimal mark, if the format prescribes one. */
  readonly decimal?: DecimalMark;
  /** The number of rows, if the format declares it and is dense. */
  readonly rowCount?: number;
  /** Warnings about skipped content. */
  readonly warnings?: readonly Warning[];
  /** The file, if it has a row per line. */
  readonly input?: Input;
  readonly dialect?: Dialect;
  readonly sheet?: string;
  /** The column roles that the format defines; the user's options override them. */
  readonly roles?: Pick<ReadOptions, 'target' | 'group' | 'foldColumn' | 'weight' | 'time'>;
  /** By column index, the reason why a column cannot be read. */
  readonly columnErrors?: ReadonlyMap<number, string>;
  /** The file omits zeros, and would be far larger with them. */
  readonly isSparse?: boolean;
  /** The file does not name its columns. */
  readonly isHeaderless?: boolean;
  /** The names in the file's header, if `--columns` replaced them. */
  readonly replacedHeader?: readonly string[];
  /** A column's first cells, trimmed, for type inference. */
  sampleColumn?(columnIndex: number): string[];
  /** Reads from the start. */
  readBatches(): AsyncIterable<Batch> | Iterable<Batch>;
}

export interface TableOptions extends FileOptions {
  /** The user's names for the columns, in place of any header's. */
  readonly columns?: readonly string[];
  /** For a test or prediction file: the schema of the training data. */
  readonly trainingSchema?: TableSchema;
}

/** Normalizes header names and rejects duplicates. `line` is the header's line number. */
export function normalizeColumnNames(path: string, line: number, cells: readonly string[]): string[] {
  checkLimit('columns', cells.length, path);
  const names = cells.map(
    (cell, columnIndex) => cell.trim().normalize().replace(/\s+/g, ' ') || `column${columnIndex + 1}`,
  );
  const indexByName = new Map<string, number>();
  names.forEach((name, columnIndex) => {
    const firstIndex = indexByName.get(name);
    if (firstIndex === undefined) return void indexByName.set(name, columnIndex);
    throw InputError.atLine(
      path,
      line,
      `columns ${firstIndex + 1} and ${columnIndex + 1} are both named ${quoteValue(name)}`,
    );
  });
  return names;
}

/** A cell as it would appear in a text file. */
export function formatCell(cell: Cell): string {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  return cell instanceof Date ? (cell.toJSON() ?? '').replace('T00:00:00.000Z', '') : String(cell);
}

/** Writes one dense row to `sinks`. */
export function fillRow(sinks: Sinks, row: number, cells: readonly Cell[]): void {
  for (let columnIndex = 0; columnIndex < sinks.length; columnIndex++)
    sinks[columnIndex]?.add(row, cells[columnIndex]);
}

/** Splits `items` into batches, each with the 1-based number of its first item. */
export function* sliceIntoBatches<Item>(
  items: readonly Item[],
  batchSize = 500,
): Generator<[items: Item[], line: number]> {
  for (let start = 0; start < items.length; start += batchSize)
    yield [items.slice(start, start + batchSize), start + 1];
}

/** Writes consecutive cells of one column to `sink`. */
export function fillColumn(sink: CellSink, firstRow: number, cells: ArrayLike<Cell>): void {
  const { store } = sink;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (store && typeof cell === 'number' && Number.isFinite(cell)) store.add(firstRow + index, cell);
    else sink.add(firstRow + index, cell);
  }
}

/** The 1-based numbers of `rowCount` rows after the first `offset`, for formats that have no line numbers. */
export function createRowNumbers(offset: number, rowCount: number): Uint32Array {
  return new Uint32Array(rowCount).map((_, index) => offset + index + 1);
}

export function getNestedColumnWarnings(names: readonly string[]): Warning[] {
  const message = `Dropped columns with nested values: ${formatTruncatedList(names.map(quoteValue))}.`;
  return names.length > 0 ? [{ code: 'nested-columns', message }] : [];
}
