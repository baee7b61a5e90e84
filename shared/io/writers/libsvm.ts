import type { Column, Dataset, DenseColumn } from '../../data/dataset.ts';
import { parseNumber } from '../tables/numbers.ts';

const ROWS_PER_CHUNK = 1000;

/** libsvm labels must be numbers, so non-numeric classes are numbered from 0 in sorted order. */
function createTargetFormatter(target: DenseColumn): (row: number) => string {
  if (target.kind === 'numeric') return (row) => String(target.numbers[row]);
  const hasNumericClasses = target.values.every((value) => parseNumber(value, '.') === Number(value));
  const sortedClasses = target.values.toSorted();
  const labels = target.values.map((value) =>
    hasNumericClasses ? value : String(sortedClasses.indexOf(value)),
  );
  return (row) => labels[target.codes[row]];
}

/** Returns a function that formats a row's `index:value` pair, if any. It must be called for every row in order. */
function createPairFormatter(column: Column, index: number): (row: number) => string {
  if (column.kind === 'symbolic') return (row) => ` ${index + column.codes[row]}:1`;
  const formatPair = (value: number): string =>
    value === 0 ? '' : ` ${index}:${Number.isNaN(value) ? 'nan' : value}`;
  if (column.kind === 'numeric') return (row) => formatPair(column.numbers[row]);
  let nextEntry = 0;
  return (row) => (column.rows[nextEntry] === row ? formatPair(column.numbers[nextEntry++]) : '');
}

/** Indices start at 1, and categorical columns are one-hot encoded. */
export function* formatLibsvm({ rows: rowCount, columns, target }: Dataset): Generator<string> {
  let nextIndex = 1;
  const pairFormatters = columns.map((column) => {
    const index = nextIndex;
    nextIndex += column.kind === 'symbolic' ? column.size : 1;
    return createPairFormatter(column, index);
  });
  const formatters = [createTargetFormatter(target), ...pairFormatters];
  for (let start = 0; start < rowCount; start += ROWS_PER_CHUNK) {
    let text = '';
    for (let row = start; row < Math.min(rowCount, start + ROWS_PER_CHUNK); row++)
      text += `${formatters.map((formatCell) => formatCell(row)).join('')}\n`;
    yield text;
  }
}
