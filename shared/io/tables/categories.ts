// Collects a categorical column, and normalizes equivalent values.
import { createSymbolicColumn, type SymbolicColumn } from '../../data/dataset.ts';
import type { Cell } from '../../data/source.ts';
import { mapValues } from '../../features/template.ts';
import { checkLimit, LIMITS } from '../../limits.ts';
import { quoteValue } from '../../text/format.ts';
import { memoizeByObject } from '../../util/memoize.ts';
import { SymbolicColumnBuilder } from '../input/growable-array.ts';
import type { Collector, ReadContext } from './collector.ts';
import { formatCell } from './table.ts';

/** The value of a missing category. */
export const MISSING = '?';

/** A column whose values are all distinct when it reaches this fraction of a limit is an identifier. */
const IDENTIFIER_LIMIT_FRACTION = 0.2;

/** `1`, `+1`, `1.0` and `1,0` share a key. `1.1` and `1.10` may be section numbers, and `1,000` may mean 1000. */
function toIntegerKey(value: string): string {
  return value.replace(/^(?:\+|(?=[-\d]))(-?\d+)(?:[.,](?!000$)0+)?$/, '$1');
}

/** A key that is unchanged when pandas or a spreadsheet reformats the number. */
function toNumberKey(value: string): string {
  const match = /^(?:\+|(-))?0*(\d+)(?:(?:\.|,(?!\d{3}$))(\d*?)0*)?$/.exec(value.length < 40 ? value : '');
  return match ? `${match[1] ?? ''}${match[2]}.${match[3] ?? ''}` : value;
}

const indexCategories = memoizeByObject((trainingValues: readonly string[]) => {
  const byKey = new Map<string, string | undefined>();
  for (const value of trainingValues)
    byKey.set(toNumberKey(value), byKey.has(toNumberKey(value)) ? undefined : value);
  return { exactValues: new Set(trainingValues), byKey };
});

export function isTrainingValue(value: string, trainingValues: readonly string[]): boolean {
  return indexCategories(trainingValues).exactValues.has(value);
}

/** The entry of `trainingValues` that equals `value`, or else the only one that is the same number. */
function findEquivalentValue(value: string, trainingValues: readonly string[]): string | undefined {
  return isTrainingValue(value, trainingValues)
    ? value
    : indexCategories(trainingValues).byKey.get(toNumberKey(value));
}

/** Replaces each value with its equivalent in `trainingValues`, if there is one. */
export function normalizeCategories(
  column: SymbolicColumn,
  trainingValues: readonly string[],
): SymbolicColumn {
  return mapValues(column, (value) => findEquivalentValue(value, trainingValues) ?? value);
}

export interface CategoryOptions {
  /** The column may be dropped if it is an identifier. */
  readonly isDroppable?: boolean;
  /** The training data's categories; an equivalent value is replaced with one of these. */
  readonly trainingValues?: readonly string[];
  /** Equal numbers with different text, such as `1` and `1.0`, remain distinct categories. */
  readonly preserveNumberText?: boolean;
}

export class CategoryCollector implements Collector {
  isDropped = false;
  private cells: SymbolicColumnBuilder;
  private rowCount = 0;
  private characterCount = 0;
  private readonly name: string;
  private readonly context: ReadContext;
  private readonly options: CategoryOptions;

  constructor(name: string, context: ReadContext, options: CategoryOptions = {}) {
    this.name = name;
    this.context = context;
    this.options = options;
    this.cells = new SymbolicColumnBuilder(name);
  }

  /** The distinct values so far. */
  get values(): readonly string[] {
    return this.cells.dictionary.values;
  }

  add(row: number, cell: Cell): void {
    if (this.isDropped) return;
    this.padToRow(row);
    this.push(formatCell(cell));
  }

  private padToRow(row: number): void {
    while (this.rowCount < row) this.push('0');
  }

  private push(text: string): void {
    const { values } = this;
    const distinctCount = values.length;
    this.cells.push(text);
    this.rowCount++;
    this.context.valueCount++;
    if (values.length > distinctCount) this.checkNewValue(text, distinctCount + 1);
  }

  /** Checks the limits after a new distinct value is added. */
  private checkNewValue(text: string, distinctCount: number): void {
    const { context } = this;
    this.characterCount += text.length;
    context.characterCount += text.length;
    const limitFraction = Math.max(
      distinctCount / LIMITS['different values in a column'],
      context.characterCount / LIMITS['characters of different values'],
    );
    if (limitFraction < IDENTIFIER_LIMIT_FRACTION) return;
    if (this.options.isDroppable && distinctCount === this.rowCount && distinctCount > 1000) {
      this.isDropped = true;
      this.cells = new SymbolicColumnBuilder(this.name);
      context.characterCount -= this.characterCount;
    } else if (limitFraction > 1 && this.characterCount * context.columnCount >= context.characterCount) {
      const location = `${context.path}, column ${quoteValue(this.name)} (--ignore excludes it)`;
      checkLimit('different values in a column', distinctCount, location);
      checkLimit('characters of different values', context.characterCount, location);
    }
  }

  finish(rowCount: number, retainedRows?: Uint32Array): SymbolicColumn {
    this.padToRow(rowCount);
    const { trainingValues = [], preserveNumberText } = this.options;
    const valuesByIntegerKey = new Map<string, string>();
    const fullColumn = this.cells.finish();
    return mapValues(retainedRows ? selectRows(fullColumn, retainedRows) : fullColumn, (cell) => {
      const value = cell.trim().normalize().replaceAll('\u00a0', ' ');
      if (value === '' || this.context.missingValues.has(value)) return MISSING;
      if (/^(true|false)$/i.test(value)) return value.toLowerCase();
      if (preserveNumberText || !/^[-+\d]/.test(value)) return value;
      return (
        findEquivalentValue(value, trainingValues) ??
        valuesByIntegerKey.getOrInsertComputed(toIntegerKey(value), () => value)
      );
    });
  }
}

/** Reassigns the codes, so that the dictionary has no unused values. */
function selectRows({ name, codes, values }: SymbolicColumn, retainedRows: Uint32Array): SymbolicColumn {
  const newCodes = new Int32Array(values.length).fill(-1);
  const usedValues: string[] = [];
  const remapCode = (code: number): number =>
    newCodes[code] < 0 ? (newCodes[code] = usedValues.push(values[code]) - 1) : newCodes[code];
  return createSymbolicColumn(
    name,
    retainedRows.map((row) => remapCode(codes[row])),
    usedValues,
  );
}
