// Collects a numeric column, or detects that the column is categorical.

import type { Cell } from '../../data/source.ts';
import { EXPORTED_PADDING } from '../../features/template.ts';
import { quoteValue } from '../../text/format.ts';
import { memoizeByObject } from '../../util/memoize.ts';
import type { DecimalMark } from '../types.ts';
import { CategoryCollector } from './categories.ts';
import type { Collector, ReadContext } from './collector.ts';
import { NumberStore, type NumberColumn } from './number-store.ts';
import {
  isMissingNumber,
  isNumber,
  parseNumber,
  parseSimpleNumber,
  scoreDecimalMark,
  toDecimalMark,
} from './numbers.ts';
import { formatCell } from './table.ts';

/** A column with more distinct numbers than this is continuous, not a set of category codes. */
export const MAX_DISCRETE_VALUES = 10;

export function hasMoreValuesThan({ kind, numbers }: NumberColumn, limit: number): boolean {
  const distinctValues = new Set<number>(kind === 'sparse' ? [0] : []);
  return (
    distinctValues.size > limit ||
    numbers.some((value) => !Number.isNaN(value) && distinctValues.add(value).size > limit)
  );
}

/** Per source row, its index in `retainedRows`, or -1. */
const invertRowSelection = memoizeByObject((retainedRows: Uint32Array) => {
  const newIndices = new Int32Array(
    retainedRows.length > 0 ? retainedRows[retainedRows.length - 1] + 1 : 0,
  ).fill(-1);
  retainedRows.forEach((row, newIndex) => (newIndices[row] = newIndex));
  return newIndices;
});

export interface NumberOptions {
  /** Absent until it is detected in a cell. */
  readonly decimalMark?: DecimalMark;
  /** Matches the cells that are valid with either decimal mark. */
  readonly ambiguousPattern?: RegExp;
  /** The user or the format declares the column numeric. */
  readonly isDeclaredNumeric?: boolean;
}

export class NumberCollector implements Collector {
  decimalMark?: DecimalMark;
  readonly store: NumberStore;
  /** The cells that are not numbers, and their rows. */
  private nonNumericCells?: { texts: CategoryCollector; rows: number[] };
  private firstAmbiguousCell?: { text: string; row: number };
  private readonly name: string;
  private readonly context: ReadContext;
  private readonly options: NumberOptions;

  constructor(name: string, context: ReadContext, options: NumberOptions) {
    this.name = name;
    this.context = context;
    this.options = options;
    this.decimalMark = options.decimalMark;
    this.store = new NumberStore(context);
  }

  add(row: number, cell: Cell): void {
    const isNumeric = typeof cell === 'number' || typeof cell === 'bigint';
    const value =
      typeof cell === 'string' ? parseSimpleNumber(cell, this.decimalMark) : isNumeric ? Number(cell) : NaN;
    this.store.add(row, Number.isFinite(value) ? value : this.parse(formatCell(cell).trim(), row));
  }

  private parse(text: string, row: number): number {
    if (isMissingNumber(text) || this.context.missingValues.has(text)) return NaN;
    if (!this.decimalMark && /[.,]/.test(text) && isNumber(text)) this.inferDecimalMark(text, row);
    const value = parseNumber(text, this.decimalMark ?? '.');
    if (!Number.isNaN(value)) return value;
    this.nonNumericCells ??= {
      texts: new CategoryCollector(this.name, this.context, { preserveNumberText: true }),
      rows: [],
    };
    this.nonNumericCells.texts.add(this.nonNumericCells.rows.push(row) - 1, text);
    return NaN;
  }

  /** Ambiguous cells are parsed with a decimal point, so after one of them only a point resolves the ambiguity. */
  private inferDecimalMark(text: string, row: number): void {
    const detectedMark = toDecimalMark(scoreDecimalMark(text));
    if (!detectedMark && this.options.ambiguousPattern?.test(text)) this.firstAmbiguousCell ??= { text, row };
    else if (detectedMark !== ',' || !this.firstAmbiguousCell) this.decimalMark = detectedMark ?? '.';
  }

  finish(totalRowCount: number, retainedRows?: Uint32Array): NumberColumn | undefined {
    const rowCount = retainedRows?.length ?? totalRowCount;
    const missingNumbers = Array.from(this.context.missingValues, (text) =>
      parseNumber(text, this.decimalMark ?? '.'),
    ).filter(Number.isFinite);
    const store =
      retainedRows || missingNumbers.length > 0
        ? this.store.createFilteredCopy(
            rowCount,
            retainedRows && invertRowSelection(retainedRows),
            missingNumbers,
          )
        : this.store;
    const column = store.toColumn(this.name, rowCount);
    if (!this.isNumericColumn(column, rowCount, retainedRows)) return undefined;
    if (!this.firstAmbiguousCell || this.decimalMark) return column;
    const problem = `${quoteValue(this.firstAmbiguousCell.text)} may contain a decimal mark or a thousands separator`;
    throw this.context.createRowError(
      this.firstAmbiguousCell.row,
      `${problem}. Add --decimal , or --decimal .`,
    );
  }

  /** Integer codes mixed with text are categorical. A continuous column with a few text cells is an error. */
  private isNumericColumn(column: NumberColumn, rowCount: number, retainedRows?: Uint32Array): boolean {
    const { isDeclaredNumeric } = this.options;
    const nonNumericCells = this.summarizeNonNumericCells(retainedRows);
    if (!nonNumericCells) return isDeclaredNumeric || hasMoreValuesThan(column, 0);
    const { values, count, row } = nonNumericCells;
    const hasFewTextCells = values.length <= 3 || 20 * count <= rowCount;
    const isContinuous =
      hasMoreValuesThan(column, MAX_DISCRETE_VALUES) ||
      column.numbers.some((value) => Math.abs(value % 1) > 0);
    if (!isDeclaredNumeric && !(hasFewTextCells && isContinuous && !values.includes(EXPORTED_PADDING)))
      return false;
    const [text, name] = [quoteValue(values[0]), quoteValue(this.name)];
    const categoricalRemedy = isDeclaredNumeric
      ? ''
      : `, or --categorical ${name} if the column is categorical`;
    const problem = `${text} in the numeric column ${name} is not a finite number`;
    throw this.context.createRowError(
      row,
      `${problem}. Correct it, or add --missing ${text}${categoricalRemedy}.`,
    );
  }

  private summarizeNonNumericCells(
    retainedRows?: Uint32Array,
  ): { values: readonly string[]; count: number; row: number } | undefined {
    if (!this.nonNumericCells) return undefined;
    const { texts, rows: nonNumericRows } = this.nonNumericCells;
    const newIndices = retainedRows && invertRowSelection(retainedRows);
    const retainedIndices = Uint32Array.from(nonNumericRows.keys()).filter(
      (index) => !newIndices || newIndices[nonNumericRows[index]] >= 0,
    );
    if (retainedIndices.length === 0) return undefined;
    const { values } = texts.finish(nonNumericRows.length, retainedIndices);
    return { values, count: retainedIndices.length, row: nonNumericRows[retainedIndices[0]] };
  }
}
