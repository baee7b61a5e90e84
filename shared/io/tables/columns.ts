// Reads a table into typed columns, in one pass unless a column turns out not to be numeric.
import { densifyColumn, type Column, type NumericColumn, type SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { quoteValue } from '../../text/format.ts';
import { GrowableArray } from '../input/growable-array.ts';
import { createSizeCheck } from '../input/input.ts';
import type { ColumnKind, DecimalMark } from '../types.ts';
import { CategoryCollector, type CategoryOptions } from './categories.ts';
import type { Collector, ReadContext } from './collector.ts';
import { NumberCollector, type NumberOptions } from './number-collector.ts';
import { isMostlyNumeric, scoreDecimalMark, toDecimalMark } from './numbers.ts';
import type { Table } from './table.ts';

/** A column to read. Without `kind`, the type is inferred from its cells. */
export interface ColumnRequest {
  readonly columnIndex: number;
  readonly kind?: ColumnKind;
  /** The column's decimal mark in the training data. */
  readonly decimal?: DecimalMark;
  readonly categoryOptions?: CategoryOptions;
  /** Replaces the default collector. `numberOptions` is passed if the column may be numeric. */
  readonly createCollector?: (name: string, context: ReadContext, numberOptions?: NumberOptions) => Collector;
}

export interface CellOptions {
  readonly decimal?: DecimalMark;
  readonly missing?: readonly string[];
}

/**
 * Per column, the decimal mark detected in its first cells; or else its mark in the training data, unless another
 * column's mark has changed; or else the mark detected in the other columns.
 */
function chooseDecimalMarks(
  requests: readonly ColumnRequest[],
  evidence: readonly number[],
): (DecimalMark | undefined)[] {
  const tableDecimalMark = toDecimalMark(evidence.reduce((sum, votes) => sum + votes, 0));
  const columnMarks = evidence.map(toDecimalMark);
  const hasMarkChanged = requests.some(
    ({ decimal }, index) => decimal && columnMarks[index] && columnMarks[index] !== decimal,
  );
  return requests.map(
    ({ decimal }, index) => columnMarks[index] ?? (hasMarkChanged ? undefined : decimal) ?? tableDecimalMark,
  );
}

/**
 * Without evidence, `1,234` is 1234 only in a comma-separated file, and `1.234` is ambiguous if the delimiter is `;`.
 */
function getAmbiguousNumberPattern({ dialect }: Table): RegExp | undefined {
  const delimiter = dialect?.delimiter.trim() ?? ',';
  if (delimiter === ',') return undefined;
  return delimiter === ';' ? /^-?[1-9]\d{0,2}[.,]\d{3}$/ : /^-?[1-9]\d{0,2},\d{3}$/;
}

function createCollectors(
  table: Table,
  requests: readonly ColumnRequest[],
  context: ReadContext,
  decimal?: DecimalMark,
): Collector[] {
  const inferences = requests.map(({ columnIndex, kind }) => {
    const cells =
      kind === 'symbolic'
        ? []
        : (table.sampleColumn?.(columnIndex) ?? []).filter((cell) => !context.missingValues.has(cell));
    const isNumeric = kind ? kind === 'numeric' : isMostlyNumeric(cells);
    return {
      isNumeric,
      evidence: isNumeric ? cells.reduce((sum, cell) => sum + scoreDecimalMark(cell), 0) : 0,
    };
  });
  const marks = chooseDecimalMarks(
    requests,
    inferences.map(({ evidence }) => evidence),
  );
  const ambiguousPattern = getAmbiguousNumberPattern(table);
  return requests.map(({ columnIndex, kind, categoryOptions, createCollector }, index) => {
    const numberOptions: NumberOptions = {
      decimalMark: table.decimal ?? decimal ?? marks[index],
      ambiguousPattern,
      isDeclaredNumeric: kind === 'numeric',
    };
    if (createCollector)
      return createCollector(
        table.names[columnIndex],
        context,
        inferences[index].isNumeric ? numberOptions : undefined,
      );
    if (inferences[index].isNumeric)
      return new NumberCollector(table.names[columnIndex], context, numberOptions);
    return new CategoryCollector(table.names[columnIndex], context, categoryOptions);
  });
}

/** The cells of a table's requested columns. Rows can be dropped before the columns are built. */
export class TableCells {
  /** The lines that start with a word such as "Total". */
  readonly totalsRowLineNumbers: number[] = [];
  /** The indices of the remaining rows; absent until a row is dropped. */
  retainedRows?: Uint32Array;
  private readonly lines = new GrowableArray<Uint32Array>(Uint32Array);
  private readonly collectors: (Collector | undefined)[];
  private readonly context: ReadContext;
  private readonly table: Table;
  private readonly options: CellOptions;

  private constructor(table: Table, requests: readonly ColumnRequest[], options: CellOptions) {
    this.table = table;
    this.options = options;
    const { path } = table;
    const createRowError = (row: number, problem: string): InputError =>
      InputError.atLine(path, this.lines.finish()[row], problem);
    this.context = {
      path,
      columnCount: requests.length,
      missingValues: new Set(options.missing),
      rowCount: table.rowCount,
      valueCount: 0,
      characterCount: 0,
      createRowError,
    };
    const collectors = createCollectors(table, requests, this.context, options.decimal);
    this.collectors = table.names.map(() => undefined);
    requests.forEach(({ columnIndex }, index) => (this.collectors[columnIndex] = collectors[index]));
  }

  static async read(
    table: Table,
    requests: readonly ColumnRequest[],
    options: CellOptions,
  ): Promise<TableCells> {
    const unreadableColumn = requests.find(({ columnIndex }) => table.columnErrors?.has(columnIndex));
    if (unreadableColumn)
      throw new InputError(
        `${table.path}, column ${quoteValue(table.names[unreadableColumn.columnIndex])}: ${table.columnErrors!.get(unreadableColumn.columnIndex)}`,
      );
    const cells = new TableCells(table, requests, options);
    const checkSize = createSizeCheck(table.path, requests.length, table.input);
    await checkSize(table.rowCount ?? 0);
    for await (const batch of table.readBatches()) {
      const firstRow = cells.lines.length;
      for (const line of batch.lines) cells.lines.push(line);
      for (const line of batch.totalsRowLineNumbers ?? []) cells.totalsRowLineNumbers.push(line);
      await batch.fill(cells.collectors, firstRow);
      await checkSize(cells.lines.length, cells.context.valueCount);
    }
    return cells;
  }

  get rowCount(): number {
    return (this.retainedRows ?? this.lines).length;
  }

  /** The line number of `row`, an index among the remaining rows. */
  getLine(row: number): number {
    return this.lines.finish()[this.retainedRows?.[row] ?? row];
  }

  /** An error about `row`, an index among the remaining rows. */
  createRowError(row: number, problem: string): InputError {
    return InputError.atLine(this.table.path, this.getLine(row), problem);
  }

  /** Drops the remaining rows that satisfy `shouldDrop`. Returns their count and the first one's line number. */
  dropRows(shouldDrop: (row: number) => boolean): { count: number; line?: number } {
    const { rowCount } = this;
    let firstRow = 0;
    while (firstRow < rowCount && !shouldDrop(firstRow)) firstRow++;
    if (firstRow === rowCount) return { count: 0 };
    const line = this.getLine(firstRow);
    this.retainedRows = (this.retainedRows ?? new Uint32Array(rowCount).map((_, row) => row)).filter(
      (_, row) => !shouldDrop(row),
    );
    return { count: rowCount - this.rowCount, line };
  }

  /** The decimal mark that a numeric column was parsed with, if one was detected. */
  getDecimalMark(columnIndex: number): DecimalMark | undefined {
    return this.collectors[columnIndex]!.decimalMark;
  }

  /** Only for a column that was requested with a `kind`. */
  getColumn(columnIndex: number): Column {
    return this.collectors[columnIndex]!.finish(this.lines.length, this.retainedRows)!;
  }

  getNumericColumn(columnIndex: number): NumericColumn {
    return densifyColumn(this.getColumn(columnIndex)) as NumericColumn;
  }

  getSymbolicColumn(columnIndex: number): SymbolicColumn {
    return this.getColumn(columnIndex) as SymbolicColumn;
  }

  /** The columns at `columnIndices`, with undefined for an identifier that was too large to store. */
  async buildColumns(columnIndices: readonly number[]): Promise<(Column | undefined)[]> {
    const { collectors, lines, retainedRows } = this;
    const columns = columnIndices.map((columnIndex) =>
      collectors[columnIndex]!.isDropped
        ? undefined
        : collectors[columnIndex]!.finish(lines.length, retainedRows),
    );
    // Numeric collectors do not store the cells' text, so columns that proved categorical are read again.
    const rereadIndices = columnIndices.filter(
      (columnIndex, index) => !columns[index] && !collectors[columnIndex]!.isDropped,
    );
    if (rereadIndices.length === 0) return columns;
    const textCells = await TableCells.read(
      this.table,
      rereadIndices.map((columnIndex) => ({ columnIndex, kind: 'symbolic' })),
      this.options,
    );
    textCells.retainedRows = retainedRows;
    return columns.map((column, index) =>
      textCells.collectors[columnIndices[index]] ? textCells.getColumn(columnIndices[index]) : column,
    );
  }
}
