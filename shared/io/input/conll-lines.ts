// Parses the lines of a CoNLL file: one token per line, and a blank line after each sentence. The dialect is detected
// from the first lines; docs/corpora.md lists the dialects.
import { LIMITS } from '../../limits.ts';
import { memoizeByObject } from '../../util/memoize.ts';

export const DOCUMENT_START = '-DOCSTART-';
/** The placeholder for a whitespace token, or any other cell without text. */
export const BLANK = ' ';

export interface ConllLayout {
  /** The number of columns in a token's line. */
  readonly columnCount: number;
  /** Only tabs separate columns. */
  readonly isTabDelimited: boolean;
  /** The column that numbers the tokens, or their sentences. */
  readonly idColumn?: number;
  /** The index of the first omitted column, such as a probability. The last column is never omitted. */
  readonly firstOmittedColumn?: number;
  /** Sentences differ in their number of columns. */
  readonly isRagged?: boolean;
  /** The dialect's name. `names` are the column names that the dialect or the file defines. */
  readonly dialect: string;
  readonly names?: readonly string[];
  /** The first line contains the column names. */
  readonly hasHeader?: boolean;
}

/** A token's cells, or the kind of a non-token line. Ranges (`1-2`) and empty nodes (`1.1`) are not tokens. */
export type ConllLine =
  string[] | 'blank' | 'names' | 'comment' | 'document mark' | 'document comment' | 'range';

const HEADER = /^(id\s+)?(word|token|form)s?\s(.*\s)?(\w+_)?(tag|label|ner|[ux]?pos|prediction)s?\s*$/i;
const COLUMNS_COMMENT = /^#\s*global\.columns\s*=/;
const DOCUMENT_COMMENT = /^#\s*(newdoc|begin document)\b/;
/** Comments that may by chance have as many fields as a token. */
const KNOWN_COMMENT =
  /^#\s*(new(doc|par)\b|(begin|end) document)|^# (id\s|sent_id|text=|[\w.:-]+( \w+)? =(\s|$))/;
const RANGE = /^\d+[-.]\d+$/;
const INTEGER = /^\d+$/;
/** What `predict --probabilities` writes before the prediction. */
const PROBABILITY = /.=[01](\.\d+)?$|.=\d(\.\d+)?e-\d+$/;

const CONLL_U = 'id word lemma upos xpos feats head deprel deps misc'.split(' ');
const CONLL_2009 = 'id word lemma plemma pos ppos feat pfeat head phead deprel pdeprel last'.split(' ');
const CONLL_2012 = 'document part id word pos parse lemma frameset sense speaker ner coref'.split(' ');

/** Splits at spaces and tabs only, since a token may contain a no-break space. Stops after `LIMITS.columns`. */
export function splitFields(line: string): string[] {
  const fields: string[] = [];
  for (let start = 0, end = 0; end <= line.length && fields.length <= LIMITS.columns; end++) {
    const code = end < line.length ? line.charCodeAt(end) : 32;
    if (code !== 32 && code !== 9) continue;
    if (end > start) fields.push(line.slice(start, end));
    start = end + 1;
  }
  return fields;
}

/** Splits at tabs only, so a field may contain spaces. */
export function splitAtTabs(line: string): string[] {
  return line.split('\t').flatMap((field) => field.trim() || []);
}

/** The most frequent of `values`; on a tie, the first to reach that frequency. */
export function findMode(values: readonly number[]): number {
  const frequencies = new Map<number, number>();
  let mode = values[0] ?? 0;
  for (const value of values) {
    frequencies.set(value, (frequencies.get(value) ?? 0) + 1);
    if (frequencies.get(value)! > frequencies.get(mode)!) mode = value;
  }
  return mode;
}

/** Whether `column` numbers the tokens, from 0 or 1 in each sentence, or numbers the sentences. */
function isIdColumn(rows: readonly string[][], column: number): boolean {
  const ids = rows.map((fields) => fields[column] ?? '').filter((id) => !RANGE.test(id));
  const sequentialIds = ids.filter(
    (id, index) => INTEGER.test(id) && (+id <= 1 || id === ids[index - 1] || +id === +ids[index - 1] + 1),
  );
  return (
    sequentialIds.length >= Math.max(0.9 * ids.length, rows.length / 2) && sequentialIds.some((id) => +id > 0)
  );
}

/** Detects the dialects with fixed columns by the positions of their integer columns. */
function detectDialect(
  rows: readonly string[][],
  columnCount: number,
): Pick<ConllLayout, 'dialect'> & Partial<ConllLayout> {
  const createRaggedLayout = (
    dialect: string,
    names: string[],
    idColumn: number,
  ): ReturnType<typeof detectDialect> => ({
    dialect,
    names,
    idColumn,
    isRagged: true,
    firstOmittedColumn: names.length - 1,
  });
  if (
    columnCount >= CONLL_2012.length &&
    isIdColumn(rows, 2) &&
    rows.some((fields) => fields[10]?.includes('*'))
  )
    return createRaggedLayout('CoNLL-2012', CONLL_2012, 2);
  if (columnCount < 2 || !isIdColumn(rows, 0) || (rows.length < 2 && columnCount < CONLL_U.length))
    return { dialect: 'CoNLL' };
  const tokenRows = rows.filter((fields) => INTEGER.test(fields[0]));
  const isMostlyMatching = (column: number, pattern: RegExp): boolean =>
    tokenRows.filter((fields) => pattern.test(fields[column] ?? '')).length >= 0.9 * tokenRows.length;
  if (columnCount >= CONLL_2009.length && isMostlyMatching(8, INTEGER) && !isMostlyMatching(6, INTEGER))
    return createRaggedLayout('CoNLL-2009', CONLL_2009, 0);
  // CoNLL-X has the same first eight columns. A file that was never parsed has `_` for heads.
  const isTreebank =
    columnCount >= 8 && isMostlyMatching(6, columnCount >= CONLL_U.length ? /^(\d+|_)$/ : INTEGER);
  return isTreebank ? { dialect: 'CoNLL-U', names: CONLL_U, idColumn: 0 } : { dialect: 'CoNLL', idColumn: 0 };
}

function parseDeclaredNames(line: string): string[] {
  const names = splitFields(line.replace(COLUMNS_COMMENT, '').toLowerCase());
  const wordIndex = names.findIndex((name) => /^(word|token|form)s?$/.test(name));
  return wordIndex < 0 ? names : names.with(wordIndex, 'word');
}

/** Detects a file's layout from its first `lines`. */
export const detectConllLayout = memoizeByObject((lines: readonly string[]): ConllLayout => {
  const hasHeader = HEADER.test(lines[0]?.slice(0, 1000) ?? '');
  const nonBlankLines = lines
    .slice(Number(hasHeader))
    .filter((line) => line.trim() && !line.startsWith(DOCUMENT_START));
  const nonCommentLines = nonBlankLines.filter((line) => line[0] !== '#');
  const tokenLines = nonCommentLines.length > 0 ? nonCommentLines : nonBlankLines;
  // A single tab among spaces precedes a column that `paste` added; with more, only tabs separate columns.
  const tabFieldCount = findMode(tokenLines.map((line) => splitAtTabs(line).length));
  const rows = tokenLines.map(tabFieldCount > 2 ? splitAtTabs : splitFields);
  const columnCount = findMode(rows.map((fields) => fields.length));
  const regularRows = rows.filter((fields) => fields.length === columnCount && !RANGE.test(fields[0]));
  let probabilityStart = columnCount - 1;
  while (
    probabilityStart > 1 &&
    regularRows.length > 0 &&
    regularRows.every((fields) => PROBABILITY.test(fields[probabilityStart - 1]))
  )
    probabilityStart--;
  // There is one probability column per class, so at least two.
  const firstOmittedColumn = columnCount - probabilityStart > 2 ? probabilityStart : undefined;
  const layout: ConllLayout = {
    columnCount,
    isTabDelimited: columnCount > 1 && tabFieldCount === columnCount,
    firstOmittedColumn,
    ...detectDialect(rows, columnCount),
  };

  const declaration = hasHeader ? lines[0] : lines.find((line) => COLUMNS_COMMENT.test(line));
  const names = declaration === undefined ? [] : parseDeclaredNames(declaration);
  if (names.length !== columnCount || !names.includes('word')) return layout;
  const dialect = hasHeader ? 'CoNLL' : 'CoNLL-U Plus';
  return {
    columnCount,
    isTabDelimited: layout.isTabDelimited,
    idColumn: layout.idColumn,
    firstOmittedColumn,
    dialect,
    hasHeader,
    names: dropOmittedCells(names, { firstOmittedColumn }),
  };
});

export function dropOmittedCells(
  cells: string[],
  { firstOmittedColumn }: Pick<ConllLayout, 'firstOmittedColumn'>,
): string[] {
  return firstOmittedColumn ? [...cells.slice(0, firstOmittedColumn), cells.at(-1)!] : cells;
}

/** Classifies the lines of a file, which must be passed in order. */
export class LineParser {
  private isFirstLine = true;
  private isInSentence = false;
  private readonly layout: ConllLayout;

  constructor(layout: ConllLayout) {
    this.layout = layout;
  }

  /** The cell count of a token is not validated; see `hasExpectedCellCount`. */
  parse(text: string): ConllLine {
    const line = this.isFirstLine && this.layout.hasHeader ? 'names' : this.classify(text);
    this.isFirstLine = false;
    this.isInSentence = typeof line !== 'string';
    return line;
  }

  hasExpectedCellCount(cells: readonly string[]): boolean {
    const { columnCount, isRagged, names } = this.layout;
    return isRagged ? cells.length >= names!.length : cells.length === columnCount;
  }

  private classify(text: string): ConllLine {
    const fields = splitFields(text);
    if (fields.length === 0 || (fields.length < this.layout.columnCount && text.trim() === ''))
      return 'blank';
    if (fields[0] === DOCUMENT_START) return 'document mark';
    const cells = this.splitCells(text, fields);
    if (text[0] === '#' && this.isComment(text, cells))
      return DOCUMENT_COMMENT.test(text)
        ? 'document comment'
        : COLUMNS_COMMENT.test(text)
          ? 'names'
          : 'comment';
    return this.layout.idColumn === 0 && RANGE.test(cells[0]) ? 'range' : cells;
  }

  /** Without an ID column, `#` may be a word, so a comment must precede its sentence and differ from a token line. */
  private isComment(text: string, cells: readonly string[]): boolean {
    const { idColumn, isTabDelimited } = this.layout;
    if (idColumn !== undefined) return true;
    const differsFromToken = !this.hasExpectedCellCount(cells) || (isTabDelimited && !text.includes('\t'));
    return !this.isInSentence && (KNOWN_COMMENT.test(text) || (differsFromToken && /^#([\s#]|$)/.test(text)));
  }

  private splitCells(text: string, fields: string[]): string[] {
    const { columnCount, isTabDelimited, isRagged } = this.layout;
    if (this.hasExpectedCellCount(fields) && !(isTabDelimited && text.includes(' '))) return fields;
    const tabCells = text.split('\t').map((cell) => cell.trim() || BLANK);
    const cells = [tabCells, splitAtTabs(text)].find((cells) => this.hasExpectedCellCount(cells));
    if (cells || isRagged || fields.length !== columnCount - 1) return cells ?? fields;
    // In a space-delimited file, a token that is a space leaves the line with one field too few.
    return /^[ \t]/.test(text) ? [BLANK, ...fields] : text.endsWith('  ') ? [...fields, BLANK] : fields;
  }
}
