// CSV, TSV and TiMBL's Columns, C4.5 and Tabbed files.
import { createRequire } from 'node:module';
import type * as Papa from 'papaparse';
import { InputError } from '../../errors.ts';
import { checkLimit, LIMITS } from '../../limits.ts';
import { findMode, splitFields } from '../input/conll-lines.ts';
import { readBlocks, type Input } from '../input/input.ts';
import type { FileSample, TableReader } from '../reader.ts';
import type { Dialect } from '../types.ts';
import { isEmptyRow, type Grid, type Row } from './grid.ts';
import { detectTable } from './header.ts';
import { escapeStrayQuotes, hasUnclosedQuote, isAllTextQuoted, removeUnquotedNa } from './quotes.ts';
import type { TableOptions } from './table.ts';
import { UnquotedRow } from './unquoted-row.ts';

// Importing it as an ES module would first scan its source for exports, which takes longer than running it.
const { parse } = createRequire(import.meta.url)('papaparse') as typeof Papa;

const SPACES: Dialect = { delimiter: ' ', quotes: false };
const TABBED: Dialect = { delimiter: '\t', quotes: false };
const C45: Dialect = { delimiter: ',', quotes: false };
const CSV: Dialect = { delimiter: ',', quotes: true };
const TSV: Dialect = { delimiter: '\t', quotes: true };

/** A dialect, and for a TSV file the most frequent number of cells in a row. */
interface ParserOptions extends Dialect {
  readonly columnCount: number;
  readonly quotesAllText?: boolean;
}

interface ParsedBlock {
  readonly rows: Row[];
  /** The line after the last complete row. */
  readonly nextLine: number;
  /** The start of a row whose quoted value continues in the next block. */
  readonly partialRow: string;
  /** The line of the first row with a misplaced quotation mark. */
  readonly invalidQuoteLine?: number;
}

function countLineBreaks(cells: readonly string[]): number {
  return cells.reduce((count, cell) => count + (cell.includes('\n') ? cell.split('\n').length - 1 : 0), 0);
}

function parseQuoted(text: string, firstLine: number, delimiter: string): ParsedBlock {
  const { data, errors } = parse<string[]>(text, { delimiter, newline: '\n' });
  let nextLine = firstLine;
  let invalidQuoteLine: number | undefined;
  // The last row is empty, or else its quoted value is still open.
  const rows = data.slice(0, -1).map((cells) => {
    const [line, lineBreakCount] = [nextLine, countLineBreaks(cells)];
    if (lineBreakCount > 0 && hasUnclosedQuote(cells, delimiter)) invalidQuoteLine ??= line;
    nextLine += 1 + lineBreakCount;
    return { line, cells };
  });
  const quoteError = errors.find(({ code }) => code !== 'MissingQuotes');
  if (quoteError) invalidQuoteLine ??= rows[quoteError.row ?? 0]?.line ?? nextLine;
  let end = 0;
  for (let line = firstLine; line < nextLine; line++) end = text.indexOf('\n', end) + 1;
  return { rows, nextLine, partialRow: text.slice(end), invalidQuoteLine };
}

/** Parses complete lines, starting at line number `firstLine`. `hasMoreInput` is false at the end of the file. */
function parseBlock(
  text: string,
  firstLine: number,
  { delimiter, quotes, columnCount }: ParserOptions,
  hasMoreInput = true,
): ParsedBlock {
  if (quotes && text.includes('"'))
    return parseQuoted(
      delimiter === '\t' ? escapeStrayQuotes(text, columnCount, hasMoreInput) : text,
      firstLine,
      delimiter,
    );
  const createRow = (text: string, line: number): Row => {
    if (delimiter === ' ' && !quotes) return { line, cells: splitFields(text) };
    return delimiter.length === 1
      ? new UnquotedRow(line, text, delimiter)
      : { line, cells: text.split(delimiter, LIMITS.columns + 1) };
  };
  const lines = text.slice(0, -1).split('\n');
  const rows: Row[] = [];
  lines.forEach((line, index) => line && rows.push(createRow(line, firstLine + index)));
  return { rows, nextLine: firstLine + lines.length, partialRow: '' };
}

async function* readRows(input: Input, parserOptions: ParserOptions): AsyncGenerator<Row[]> {
  const { path } = input;
  let parsed: ParsedBlock = { rows: [], nextLine: 1, partialRow: '' };
  const parseNextBlock = (block: string): Row[] => {
    const text = parsed.partialRow + block;
    parsed = parseBlock(
      parserOptions.quotesAllText ? removeUnquotedNa(text, parserOptions.delimiter) : text,
      parsed.nextLine,
      parserOptions,
      block !== '',
    );
    const problem = 'a quoted value has no closing ", or contains a " that is not doubled';
    if (parsed.invalidQuoteLine) throw InputError.atLine(path, parsed.invalidQuoteLine, problem);
    checkLimit('characters in a line', parsed.partialRow.length, `${path}:${parsed.nextLine}`);
    const oversizedRow =
      block.length > LIMITS.columns && parsed.rows.find(({ cells }) => cells.length > LIMITS.columns);
    if (oversizedRow) checkLimit('columns', oversizedRow.cells.length, `${path}:${oversizedRow.line}`);
    return parsed.rows;
  };
  for await (const block of readBlocks(input)) yield parseNextBlock(block);
  if (parsed.partialRow) yield parseNextBlock('');
  if (parsed.partialRow) throw InputError.atLine(path, parsed.nextLine, 'a quoted value has no closing "');
}

function createParserOptions(dialect: Dialect, lines: readonly string[]): ParserOptions {
  const text = `${lines.join('\n')}\n`;
  const { rows } = dialect.delimiter === '\t' && dialect.quotes ? parseQuoted(text, 1, '\t') : { rows: [] };
  return {
    ...dialect,
    columnCount: findMode(rows.map(({ cells }) => cells.length).filter((width) => width > 1)),
  };
}

/** The fraction of `lines` that `dialect` splits into the same number of cells, at least two. */
function scoreDialect(lines: readonly string[], dialect: Dialect): number {
  const text = `${lines.join('\n')}\n`;
  if (!text.includes(dialect.delimiter)) return 0;
  const { rows, partialRow, invalidQuoteLine } = parseBlock(text, 1, createParserOptions(dialect, lines));
  const widths = rows.filter((row) => !isEmptyRow(row)).map(({ cells }) => cells.length);
  const columnCount = findMode(widths.filter((columnCount) => columnCount > 1));
  const fraction = widths.filter((width) => width === columnCount).length / Math.max(1, widths.length);
  // The sample may end inside a quoted value, which is not an error unless that value spans half of the text.
  const isQuoteUnclosed = partialRow.length > text.length / 2;
  return invalidQuoteLine || isQuoteUnclosed ? Math.max(fraction, 0.1) / 2 : fraction;
}

/** The dialect with the highest score on `lines`; on a tie, the earliest candidate. */
function detectDialect(lines: readonly string[], isKnownCsv: boolean): Dialect {
  const createQuotedDialect = (delimiter: string): Dialect => ({ delimiter, quotes: true });
  // R's write.table puts spaces between quoted names.
  if (/^"[^"\s][^"]*"( "[^"]+")+$/.test(lines[0] ?? '')) return createQuotedDialect(' ');
  // Quotes count only at the very start of a cell, so a space before them is made part of the delimiter.
  const paddedDelimiters = [', ', '; '].filter((delimiter) =>
    lines.some((line) => line.includes(`${delimiter}"`)),
  );
  const candidates = [...paddedDelimiters, '\t', ';', '|', ','].map(createQuotedDialect);
  if (!isKnownCsv && lines.some((line) => line.includes('"'))) candidates.push(TABBED, C45);
  const scores = candidates.map((dialect) => scoreDialect(lines, dialect));
  const bestScore = Math.max(...scores);
  // Spaces occur inside the values of any file, so they need a clearly higher score to count as delimiters.
  if ((isKnownCsv ? bestScore === 0 : bestScore < 1) && scoreDialect(lines, SPACES) > 1.2 * bestScore)
    return SPACES;
  return bestScore === 0 ? CSV : candidates[scores.indexOf(bestScore)];
}

/** Detection is unreliable on a few rows or one column, so the training dialect is used if it yields its columns. */
function findTrainingDialect(
  [line = '']: readonly string[],
  { trainingSchema }: TableOptions,
): Dialect | undefined {
  const dialect = trainingSchema?.layout.dialect;
  if (!dialect) return undefined;
  const cells = parseBlock(`${line}\n`, 1, { ...dialect, columnCount: 0 }).rows[0]?.cells ?? [];
  const trainingColumns = new Set(trainingSchema.columns);
  const matchesTraining = trainingSchema.file.header
    ? cells.some((cell) => trainingColumns.has(cell.trim()))
    : cells.length > 1 &&
      cells.length >= trainingSchema.columns.length - 1 &&
      cells.length <= trainingSchema.columns.length;
  return matchesTraining ? dialect : undefined;
}

function chooseDialect({ input, lines }: FileSample, options: TableOptions, fixedDialect?: Dialect): Dialect {
  const { format, delimiter } = options;
  if (delimiter === undefined) {
    const isKnownCsv = format === 'csv' || /\.csv(\.gz)?$/i.test(input.path);
    const trainingDialect = findTrainingDialect(lines, options);
    // A single column has no delimiter, so the file extension determines the delimiter of the output.
    const isSingleColumnCsv =
      isKnownCsv && trainingDialect?.delimiter.trim() === '' && !lines[0].includes(trainingDialect.delimiter);
    return fixedDialect ?? (isSingleColumnCsv ? CSV : trainingDialect) ?? detectDialect(lines, isKnownCsv);
  }
  if (/^$|["\r\n]/.test(delimiter))
    throw new InputError(`${JSON.stringify(delimiter)} cannot be a delimiter`);
  return { delimiter: delimiter === '\\t' || delimiter === 'tab' ? '\t' : delimiter, quotes: true };
}

function getFormatName({ delimiter, quotes }: Dialect, lines: readonly string[]): string {
  if (delimiter === '\t') return quotes ? 'TSV' : 'TiMBL Tabbed';
  if (delimiter === ' ') return quotes ? 'table with spaces' : 'TiMBL Columns';
  if (!quotes) return 'C4.5';
  const rows = lines.filter((line) => line.includes(','));
  const endsWithPeriods = rows.length > 0 && rows.every((line) => line.trimEnd().endsWith('.'));
  return delimiter === ',' && endsWithPeriods ? 'C4.5' : 'CSV';
}

/** C4.5 may end a row with a period, which is not part of the class. */
async function* stripTrailingPeriods(batches: AsyncIterable<Row[]>): AsyncGenerator<Row[]> {
  for await (const batch of batches) {
    yield batch.map(({ line, cells }) => ({
      line,
      cells: cells.with(-1, cells.at(-1)!.replace(/(?<=.)\.\s*$/, '')),
    }));
  }
}

/** Checks the column limit on very long lines first, since splitting them for each dialect would exhaust memory. */
function checkWidths({ input, lines }: FileSample): void {
  for (const line of lines.filter((line) => line.length > LIMITS.columns && !line.includes('"'))) {
    const separator = /[,;|\t ]+/g;
    let separatorCount = 0;
    while (separator.test(line)) checkLimit('columns', ++separatorCount, input.path);
  }
}

function openDelimitedGrid(file: FileSample, options: TableOptions, fixedDialect?: Dialect): Grid {
  const { input, lines } = file;
  checkWidths(file);
  const dialect = chooseDialect(file, options, fixedDialect);
  const formatName = getFormatName(dialect, options.format === 'csv' ? [] : lines);
  const parserOptions: ParserOptions = {
    ...createParserOptions(dialect, lines),
    quotesAllText: dialect.quotes && isAllTextQuoted(lines.join('\n')),
  };
  const readGridRows = (): AsyncIterable<Row[]> =>
    formatName === 'C4.5'
      ? stripTrailingPeriods(readRows(input, parserOptions))
      : readRows(input, parserOptions);
  return { path: input.path, input, formatName, dialect, readRows: readGridRows };
}

function createDelimitedReader(format: string, fixedDialect?: Dialect): TableReader {
  const header = fixedDialect?.quotes === false ? false : undefined;
  return {
    kind: 'table',
    format,
    open: (file, options) =>
      detectTable(openDelimitedGrid(file, options, fixedDialect), {
        ...options,
        header: options.header ?? header,
      }),
  };
}

/** The last reader accepts any text that no rule matches, and detects its dialect. */
export const DELIMITED_READERS = [
  createDelimitedReader('columns', SPACES),
  createDelimitedReader('c4.5', C45),
  createDelimitedReader('tabbed', TABBED),
  createDelimitedReader('tsv', TSV),
  createDelimitedReader('csv'),
];
