// Checks a table's columns for identifiers, free text and other content that would mislead a search or its user.
import { countFrequencies, type Column, type SymbolicColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { formatCount, formatCountedNoun, formatTruncatedList, quoteValue } from '../../text/format.ts';
import { MISSING } from './categories.ts';
import { hasMoreValuesThan, MAX_DISCRETE_VALUES } from './number-collector.ts';
import { isMissingNumber, isNumber } from './numbers.ts';

/** Common names of row numbers and keys. `column1` is an unnamed first column, as pandas and R write. */
const IDENTIFIER_NAME =
  /(^|[^a-z])(id|idx|index|key|no|nr|number|row|rownames?|rowid|serial|record|case|sample|subject|patient)\.?$|^(#|column1|unnamed: 0)$/;

function isConstant(column: Column): boolean {
  if (column.kind === 'symbolic') return column.size === 1;
  const { kind, numbers } = column;
  return kind === 'sparse' ? numbers.length === 0 : numbers.every((value) => Object.is(value, numbers[0]));
}

/** An empty, unnamed column is a margin or a spacer in a sheet. */
function isMargin(column: Column): boolean {
  return (
    column.kind === 'symbolic' &&
    column.size === 1 &&
    column.values[0] === MISSING &&
    /^column\d+$/.test(column.name)
  );
}

function isRowCounter(numbers: Float64Array): boolean {
  return numbers.length > MAX_DISCRETE_VALUES && numbers.every((value, row) => value === numbers[0] + row);
}

/** In a file sorted by class, a row number predicts the class perfectly but does not generalize. */
function isIdentifier(column: Column, rowCount: number): boolean {
  if (rowCount <= MAX_DISCRETE_VALUES || column.kind === 'sparse') return false;
  if (column.kind === 'symbolic') return column.size === rowCount;
  const name = column.name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  if (!IDENTIFIER_NAME.test(name) || !column.numbers.every(Number.isInteger)) return false;
  return hasMoreValuesThan(column, rowCount - 1);
}

/** Measurements such as `12.5 kg` would silently become hundreds of unrelated categories. */
function rejectUnits(path: string, { name, values, size }: SymbolicColumn): void {
  if (size <= MAX_DISCRETE_VALUES) return;
  const nonMissingValues = values.filter((value) => !isMissingNumber(value));
  const unit = /(?<=\d) ?[\p{L}°][\p{L}/²³]{0,7}$/u.exec(nonMissingValues[0] ?? '')?.[0];
  if (
    !unit ||
    !nonMissingValues.every((value) => value.endsWith(unit) && isNumber(value.slice(0, -unit.length)))
  )
    return;
  const problem = `column ${quoteValue(name)} contains numbers with a unit, such as ${quoteValue(nonMissingValues[0])}`;
  throw new InputError(`${path}: ${problem}. Remove the unit, or add --categorical ${quoteValue(name)}.`);
}

/** Describes two values of at least `minLength` characters that differ only in case, width or a final period. */
export function describeSimilarValues({ name, values }: SymbolicColumn, minLength = 1): string | undefined {
  const valuesByKey = new Map<string, string>();
  for (const value of values) {
    if (value.length < minLength) continue;
    const key = value
      .normalize('NFKC')
      .toLowerCase()
      .replace(/(?<=.)\.$/, '');
    if (valuesByKey.has(key))
      return `${quoteValue(name)} has both ${quoteValue(valuesByKey.get(key)!)} and ${quoteValue(value)}`;
    valuesByKey.set(key, value);
  }
  return undefined;
}

export const FREE_TEXT_REMEDY =
  "To select among its words, save their counts as a table, for example with scikit-learn's CountVectorizer and dump_svmlight_file.";

/** Whether most of the distinct `values` have at least five words. */
export function isMostlySentences(values: readonly string[]): boolean {
  const sample = values.slice(0, 100);
  return (
    values.length > MAX_DISCRETE_VALUES &&
    2 * sample.filter((value) => value.split(' ', 5).length === 5).length > sample.length
  );
}

/** A column of mostly distinct sentences is not categorical. */
export function isFreeText(column: Column): boolean {
  return (
    column.kind === 'symbolic' && 2 * column.size > column.codes.length && isMostlySentences(column.values)
  );
}

function createWarnings(
  code: string,
  names: readonly string[],
  formatMessage: (names: string) => string,
): Warning[] {
  return names.length > 0
    ? [{ code, message: formatMessage(formatTruncatedList(names.map(quoteValue))) }]
    : [];
}

function getColumnNames(columns: Iterable<Column>): string[] {
  return Array.from(columns, ({ name }) => name);
}

interface ScreeningOptions {
  readonly rowCount: number;
  /** The columns whose type the user specified, which are always used. */
  readonly userTypedNames: ReadonlySet<string>;
  /** Identifiers that were not read to the end. */
  readonly droppedNames: readonly string[];
  /** The format has a nominal type, so numeric categories are intentional. */
  readonly declaresClasses?: boolean;
}

/** The columns to use as features, and warnings. */
export function screenColumns(
  path: string,
  columns: readonly Column[],
  { rowCount, userTypedNames, droppedNames, declaresClasses }: ScreeningOptions,
): { features: Column[]; warnings: Warning[] } {
  const freeTextColumns = new Set(
    columns.filter((column) => !userTypedNames.has(column.name) && isFreeText(column)),
  );
  const inferredColumns = columns.filter(
    (column) => !userTypedNames.has(column.name) && !freeTextColumns.has(column),
  );
  for (const column of inferredColumns) if (column.kind === 'symbolic') rejectUnits(path, column);
  const identifiers = new Set(inferredColumns.filter((column) => isIdentifier(column, rowCount)));
  const features = columns.filter(
    (column) => !identifiers.has(column) && !freeTextColumns.has(column) && !isMargin(column),
  );
  const isPossibleIdentifier = (column: Column): boolean =>
    column.kind === 'symbolic'
      ? rowCount > MAX_DISCRETE_VALUES && column.size > 0.9 * rowCount
      : column.kind === 'numeric' && isRowCounter(column.numbers);
  const possibleIdentifiers = inferredColumns.filter(
    (column) => !identifiers.has(column) && isPossibleIdentifier(column),
  );
  const numericTextColumns = inferredColumns.filter(
    (column) =>
      !declaresClasses &&
      column.kind === 'symbolic' &&
      column.size > MAX_DISCRETE_VALUES &&
      column.values.every((value) => value === MISSING || isNumber(value)),
  );
  const similarValueNotes = features.flatMap(
    (column) =>
      (column.kind === 'symbolic' &&
        !possibleIdentifiers.includes(column) &&
        describeSimilarValues(column)) ||
      [],
  );
  const warnings = [
    ...createWarnings(
      'free-text',
      getColumnNames(freeTextColumns),
      (names) => `Dropped as free text: ${names}. ${FREE_TEXT_REMEDY}`,
    ),
    ...createWarnings(
      'identifier',
      [...droppedNames, ...getColumnNames(identifiers)],
      (names) =>
        `Dropped as an identifier, different in every row: ${names}. --numeric or --categorical keeps it.`,
    ),
    ...createWarnings(
      'possible-identifier',
      getColumnNames(possibleIdentifiers),
      (names) => `May be an identifier: ${names}. --ignore excludes it.`,
    ),
    ...createWarnings(
      'numbers-as-text',
      getColumnNames(numericTextColumns),
      (names) => `Numbers stored as text, so read as categories: ${names}. --numeric reads them as numbers.`,
    ),
    ...createWarnings(
      'constant-column',
      getColumnNames(features.filter(isConstant)),
      (names) => `Constant, so uninformative as a feature: ${names}.`,
    ),
    ...similarValueNotes.slice(0, 3).map((note) => ({
      code: 'similar-values',
      message: `Column ${note}, which count as different values.`,
    })),
  ];
  return { features, warnings };
}

function countMissingValues(column: Column): number {
  if (column.kind === 'symbolic') return countFrequencies(column)[column.values.indexOf(MISSING)] ?? 0;
  let count = 0;
  const { numbers } = column;
  for (let index = 0; index < numbers.length; index++) if (Number.isNaN(numbers[index])) count++;
  return count;
}

/** Summary lines on the types of the features and on their missing values. */
export function describeFeatures(features: readonly Column[]): string[] {
  const numericNames = getColumnNames(features.filter(({ kind }) => kind !== 'symbolic'));
  const categoricalItems = features.flatMap((column) =>
    column.kind === 'symbolic' ? [`${column.name} (${formatCountedNoun(column.size, 'value')})`] : [],
  );
  const missingValueItems = features.flatMap((column) => {
    const count = countMissingValues(column);
    return count > 0 ? [`${column.name} (${formatCount(count)})`] : [];
  });
  const formatLine = (items: readonly string[], label: string): string[] =>
    items.length > 0 ? [`${formatCount(items.length)} ${label}: ${formatTruncatedList(items)}`] : [];
  return [
    ...formatLine(numericNames, 'numeric'),
    ...formatLine(categoricalItems, 'categorical'),
    ...formatLine(missingValueItems, 'with missing values'),
  ];
}
