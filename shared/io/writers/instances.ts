import { stringify } from 'csv-stringify/sync';
import { densifyColumn, getFeatureNames, type Column, type Dataset } from '../../data/dataset.ts';
import { PADDING, EXPORTED_PADDING } from '../../features/template.ts';
import { matchNames } from '../../text/names.ts';
import { writeAtomically } from '../output/atomic.ts';
import { escapeFormula } from '../output/spreadsheet.ts';

/** How a file format writes its cells. `escapeValue` maps distinct values to distinct strings. */
interface CellFormat {
  readonly separator: string;
  readonly missingNumber: string;
  readonly hasHeader: boolean;
  readonly escapeValue: (value: string) => string;
}

const CELLS_PER_CHUNK = 100_000;

/** Padding is written as `-EMPTY-`, as in the thesis, so a token with that text is escaped with a backslash. */
function escapePadding(value: string): string {
  return value === PADDING ? EXPORTED_PADDING : value.replace(/^\\*-EMPTY-$/, '\\$&');
}

const CSV: CellFormat = {
  separator: ',',
  missingNumber: '',
  hasHeader: true,
  escapeValue(value) {
    const text = escapeFormula(escapePadding(value));
    return /[",\r\n]/.test(text) ? stringify([[text]], { eof: false, quoted: true }) : text;
  },
};

/** TiMBL splits at whitespace and has no quoting. It escapes a space as `\_` and a backslash as `\\`. */
function escapeForTimbl(character: string): string {
  if (character === ' ') return '\\_';
  return character === '\\' ? '\\\\' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

const TIMBL: CellFormat = {
  separator: ' ',
  missingNumber: '?',
  hasHeader: false,
  escapeValue: (value) =>
    escapePadding(value === PADDING ? value : value.replace(/[\s\\]/g, escapeForTimbl)) || '\\0',
};

/** Per column, a function that formats a row's cell. Each dictionary is escaped once. */
function createCellFormatters(columns: readonly Column[], format: CellFormat): ((row: number) => string)[] {
  const escapedDictionaries = new Map<readonly string[], string[]>();
  return columns.map(densifyColumn).map((column) => {
    if (column.kind === 'numeric') {
      return (row) =>
        Number.isNaN(column.numbers[row]) ? format.missingNumber : String(column.numbers[row]);
    }
    const cells = escapedDictionaries.getOrInsertComputed(column.values, () =>
      column.values.map(format.escapeValue),
    );
    return (row) => cells[column.codes[row]];
  });
}

function* formatInstances(
  rowCount: number,
  columns: readonly Column[],
  format: CellFormat,
): Generator<string> {
  if (format.hasHeader)
    yield `${columns.map(({ name }) => format.escapeValue(name)).join(format.separator)}\n`;
  const formatters = createCellFormatters(columns, format);
  const rowsPerChunk = Math.ceil(CELLS_PER_CHUNK / columns.length);
  for (let start = 0; start < rowCount; start += rowsPerChunk) {
    let text = '';
    for (let row = start; row < Math.min(rowCount, start + rowsPerChunk); row++) {
      text += `${formatters.map((formatCell) => formatCell(row)).join(format.separator)}\n`;
    }
    yield text;
  }
}

/**
 * Writes one line per row: the named features in column order, then the class. A `.csv` file gets a
 * header; any other is in TiMBL's Columns format.
 */
export async function writeInstances(
  data: Dataset,
  features: readonly string[],
  path: string,
): Promise<void> {
  const columns = matchNames('feature', features, getFeatureNames(data)).map((index) => data.columns[index]);
  const format = /\.csv$/i.test(path) ? CSV : TIMBL;
  await writeAtomically(path, formatInstances(data.rows, [...columns, data.target], format));
}
