// The target column of a table: classes, or numbers to predict by regression.
import {
  countFrequencies,
  densifyColumn,
  type DenseColumn,
  type SymbolicColumn,
} from '../../data/dataset.ts';
import type { Cell } from '../../data/source.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { checkLimit, LIMITS } from '../../limits.ts';
import { formatCountedNoun, quoteValue } from '../../text/format.ts';
import { describeClasses } from '../input/class-summary.ts';
import type { DecimalMark } from '../types.ts';
import { CategoryCollector, MISSING, normalizeCategories } from './categories.ts';
import type { Collector } from './collector.ts';
import { TableCells, type ColumnRequest } from './columns.ts';
import { MAX_DISCRETE_VALUES, NumberCollector } from './number-collector.ts';
import { isMissingNumber, isNumber, parseNumber } from './numbers.ts';
import { describeSimilarValues, FREE_TEXT_REMEDY, isFreeText, isMostlySentences } from './screen-columns.ts';
import type { Table } from './table.ts';

/** Many non-integer values are continuous. So are many integers, unless they look like codes of large classes. */
function isContinuous(column: SymbolicColumn, decimalMark: DecimalMark): boolean {
  const counts = countFrequencies(column).filter((_, code) => isNumber(column.values[code]));
  const numbers = column.values
    .filter(isNumber)
    .map((value) => parseNumber(value, decimalMark))
    .sort((a, b) => a - b);
  const distinctCount = numbers.length;
  const hasSmallClasses = column.codes.length < 5 * distinctCount;
  if (!numbers.every(Number.isInteger))
    return distinctCount > MAX_DISCRETE_VALUES || (hasSmallClasses && distinctCount > 2);
  if (distinctCount <= MAX_DISCRETE_VALUES || hasSmallClasses) return distinctCount > MAX_DISCRETE_VALUES;
  // Class codes increase by 1, so equal steps of another size indicate a scale.
  const step = numbers[1] - numbers[0];
  if (distinctCount <= 3 * MAX_DISCRETE_VALUES)
    return step > 1 && numbers.every((value, index) => value === numbers[0] + index * step);
  // Counts also increase by 1, but their frequencies fall off.
  return (
    numbers[0] < 0 ||
    numbers[distinctCount - 1] > distinctCount ||
    Math.max(...counts) > 20 * Math.min(...counts)
  );
}

function createFreeTextError(location: string): InputError {
  return new InputError(
    `${location}: this is free text, which is neither a target nor a feature. Select another column with --target. ${FREE_TEXT_REMEDY}`,
  );
}

/** Collects the target as both classes and numbers, until its values determine the type. */
class TargetCollector implements Collector {
  private readonly location: string;
  private categoryCollector: CategoryCollector | undefined;
  private numberCollector?: NumberCollector;
  /** The format declares the column numeric, which is trusted if it has more than two distinct values. */
  private readonly isDeclaredNumeric: boolean;

  constructor(
    location: string,
    categoryCollector: CategoryCollector | undefined,
    numberCollector?: NumberCollector,
    isDeclaredNumeric = false,
  ) {
    this.location = location;
    this.categoryCollector = categoryCollector;
    this.numberCollector = numberCollector;
    this.isDeclaredNumeric = isDeclaredNumeric;
  }

  get decimalMark(): DecimalMark | undefined {
    return this.numberCollector?.decimalMark;
  }

  add(row: number, cell: Cell): void {
    this.numberCollector?.add(row, cell);
    this.categoryCollector?.add(row, cell);
    const values = this.categoryCollector?.values ?? [];
    if (values.length <= LIMITS.classes) return;
    if (this.numberCollector && isNumericTarget(values)) this.categoryCollector = undefined;
    else if (isMostlySentences(values)) throw createFreeTextError(this.location);
    else checkLimit('classes', values.length, `${this.location} (--target selects another column)`);
  }

  /** The first call fixes the kind, so that dropping rows cannot change it. */
  finish(rowCount: number, retainedRows?: Uint32Array): DenseColumn {
    const classes = this.categoryCollector?.finish(rowCount, retainedRows);
    if (classes && !(this.numberCollector && this.isRegressionTarget(classes))) {
      this.numberCollector = undefined;
      return classes;
    }
    this.categoryCollector = undefined;
    return densifyColumn(this.numberCollector!.finish(rowCount, retainedRows)!);
  }

  private isRegressionTarget(classes: SymbolicColumn): boolean {
    if (this.isDeclaredNumeric) return classes.values.filter(isNumber).length > 2;
    return isNumericTarget(classes.values) && isContinuous(classes, this.decimalMark ?? '.');
  }
}

/** A few non-numeric values among many numbers are data errors, which the number collector reports. */
function isNumericTarget(values: readonly string[]): boolean {
  const nonNumericValues = values
    .map((value) => value.trim())
    .filter((value) => !isMissingNumber(value) && !isNumber(value));
  return (
    nonNumericValues.length === 0 || (nonNumericValues.length <= 3 && values.length > 3 * MAX_DISCRETE_VALUES)
  );
}

export interface TargetOptions {
  /** The kind that the user, the format or the training data specifies. Otherwise it is inferred from the values. */
  readonly kind?: 'numeric' | 'symbolic';
  /** The format declares the column numeric, although it has a nominal type. */
  readonly isDeclaredNumeric?: boolean;
  /** The training data's classes. */
  readonly trainingValues?: readonly string[];
}

export function requestTarget(
  columnIndex: number,
  { kind, isDeclaredNumeric, trainingValues }: TargetOptions,
): ColumnRequest {
  if (kind === 'numeric') return { columnIndex, kind };
  const createCollector: ColumnRequest['createCollector'] = (name, context, numberOptions) =>
    new TargetCollector(
      `${context.path}, target ${quoteValue(name)}`,
      new CategoryCollector(name, context, { trainingValues }),
      numberOptions && new NumberCollector(name, context, { ...numberOptions, isDeclaredNumeric: true }),
      isDeclaredNumeric,
    );
  return { columnIndex, kind, createCollector };
}

export function getTargetColumn(cells: TableCells, columnIndex: number): DenseColumn {
  return densifyColumn(cells.getColumn(columnIndex));
}

/** `NA` and `None` can be classes, except among classes that are numbers. */
function createUnlabelledPredicate(target: DenseColumn): (row: number) => boolean {
  if (target.kind === 'numeric') return (row) => Number.isNaN(target.numbers[row]);
  const nonMissingValues = target.values.filter((value) => !isMissingNumber(value));
  const hasNumericClasses = nonMissingValues.length > 1 && nonMissingValues.every(isNumber);
  const isMissingByCode = target.values.map((value) =>
    hasNumericClasses ? isMissingNumber(value) : value === MISSING,
  );
  return (row) => isMissingByCode[target.codes[row]];
}

export function dropUnlabelledRows(
  cells: TableCells,
  columnIndex: number,
): { count: number; warnings: Warning[] } {
  const target = getTargetColumn(cells, columnIndex);
  const { count, line } = cells.dropRows(createUnlabelledPredicate(target));
  const noun = target.kind === 'numeric' ? 'target' : 'class';
  const message = `Dropped ${formatCountedNoun(count, 'row')} without a ${noun}, the first on line ${line}.`;
  return { count, warnings: count > 0 ? [{ code: 'unlabelled-rows', message }] : [] };
}

/** The gold and predicted classes of the labelled rows, with predictions normalized to the gold values. */
export async function readClassColumns(
  table: Table,
  columnIndices: readonly [gold: number, predicted: number],
  missing?: readonly string[],
): Promise<[gold: SymbolicColumn, predicted: SymbolicColumn]> {
  const [gold, predicted] = columnIndices;
  const cells = await TableCells.read(
    table,
    columnIndices.map((columnIndex) => requestTarget(columnIndex, { kind: 'symbolic' })),
    { missing },
  );
  dropUnlabelledRows(cells, gold);
  if (cells.rowCount === 0) throw new InputError(`${table.path} has no rows with a gold tag`);
  const classes = cells.getSymbolicColumn(gold);
  return [classes, normalizeCategories(cells.getSymbolicColumn(predicted), classes.values)];
}

/** Rejects a target of free text, near-duplicate classes, or a distinct class per row. */
export function checkClasses(path: string, labels: SymbolicColumn): void {
  const { name, size, codes } = labels;
  if (isFreeText(labels)) throw createFreeTextError(`${path}, target ${quoteValue(name)}`);
  // Among many classes, or single letters, a difference in case may be intentional.
  const similarValues = size <= 2 * MAX_DISCRETE_VALUES && describeSimilarValues(labels, 2);
  if (similarValues) {
    const remedy = `Make them identical, or add --categorical ${quoteValue(name)} if they are different classes.`;
    throw new InputError(`${path}: the target ${similarValues}. ${remedy}`);
  }
  if (size === codes.length && size > MAX_DISCRETE_VALUES) {
    const problem = `the target ${quoteValue(name)} differs in each of the ${formatCountedNoun(codes.length, 'row')}`;
    throw new InputError(`${path}: ${problem}. Specify the class column with --target.`);
  }
}

/** A summary line and warnings. `isTaskInferred` is true if the user did not specify the task. */
export function describeTarget(
  target: DenseColumn,
  isTaskInferred: boolean,
): { line: string; warnings: Warning[] } {
  if (target.kind === 'symbolic') {
    const { line, warnings } = describeClasses(target);
    const similarValues = describeSimilarValues(target);
    if (similarValues)
      warnings.push({
        code: 'similar-values',
        message: `The target ${similarValues}, which count as different classes.`,
      });
    const mayBeRegression = isTaskInferred && target.size > 2 && target.values.every(isNumber);
    return {
      line: mayBeRegression ? `${line}; classification assumed (--task regression overrides)` : line,
      warnings,
    };
  }
  const range = [Math.min, Math.max].map((selectExtreme) =>
    Number(target.numbers.reduce((a, b) => selectExtreme(a, b)).toPrecision(6)),
  );
  const task = isTaskInferred ? 'regression assumed (--task classification overrides)' : 'regression';
  return {
    line: `Target ${quoteValue(target.name)}, numbers from ${range.join(' to ')}; ${task}`,
    warnings: [],
  };
}
