// Detects, reads and writes CoNLL files, which have one token per line.
import { Dictionary, createSymbolicColumn, type SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { findOutsideLabel } from '../../tags/schemes.ts';
import {
  BLANK,
  DOCUMENT_START,
  dropOmittedCells,
  detectConllLayout,
  LineParser,
  type ConllLayout,
} from '../input/conll-lines.ts';
import { readLines, createSizeCheck } from '../input/input.ts';
import { joinIntoChunks } from '../output/chunks.ts';
import type { FileSample } from '../reader.ts';
import { isMostlyNumeric } from '../tables/numbers.ts';
import type { ExtraColumns } from '../types.ts';
import type { CorpusFormat } from './format.ts';
import { areChunkTags } from './roles.ts';
import { TokenCollector, type Tokens } from './tokens.ts';

const MAX_COLUMN_COUNT = 12;
/** A file with more columns than this and many lines without a blank one is an instance table, such as TiMBL's. */
const MAX_COLUMN_COUNT_WITHOUT_BREAKS = 4;
const MAX_SENTENCE_LENGTH = 300;

/** The tokens of a file's first `lines`, without the id column, and the number of sentence breaks between them. */
export function parseSampleTokens(lines: readonly string[]): { tokens: string[][]; breakCount: number } {
  const layout = detectConllLayout(lines);
  const parser = new LineParser(layout);
  const parsedLines = lines
    .map((line) => parser.parse(line))
    .filter((line) => line === 'blank' || Array.isArray(line));
  return {
    tokens: parsedLines.flatMap((line) =>
      line === 'blank' ? [] : [dropOmittedCells(line, layout).slice(layout.idColumn === 0 ? 1 : 0)],
    ),
    breakCount: parsedLines.filter(
      (line, index) => line !== 'blank' && index > 1 && parsedLines[index - 1] === 'blank',
    ).length,
  };
}

function hasConllName(path: string): boolean {
  return /\.(\w*conll\w*|cupt|iob2?|bio|bioes|bmes)(\.gz)?$/i.test(path);
}

/** A corpus has few columns, with words in the first, and has either chunk tags, or sentence breaks and no header. */
function isConllCorpus({ input: { path }, lines }: FileSample): boolean {
  if (hasConllName(path) || lines.some((line) => line.startsWith(DOCUMENT_START))) return true;
  if (/\.csv(\.gz)?$/i.test(path)) return false;
  const { dialect, idColumn, firstOmittedColumn, hasHeader: header, ...layout } = detectConllLayout(lines);
  const isNumbered = idColumn !== undefined;
  const columnCount = (firstOmittedColumn ? firstOmittedColumn + 1 : layout.columnCount) - Number(isNumbered);
  if (columnCount < 2 || (columnCount > MAX_COLUMN_COUNT && dialect === 'CoNLL')) return false;
  const { tokens, breakCount } = parseSampleTokens(lines);
  const columns = Array.from({ length: columnCount }, (_, columnIndex) =>
    tokens.map((cells) => cells.at(columnIndex + 1 < columnCount ? columnIndex : -1) ?? ''),
  );
  if (isMostlyNumeric(columns[0])) return false;
  if (dialect !== 'CoNLL') return breakCount > 0 || lines.some((line) => /^#|\s_(\s|$)/.test(line));
  const delimitedTokenCount = tokens.filter((cells) => /[,;|]/.test(cells.slice(0, -1).join(''))).length;
  if (2 * delimitedTokenCount > tokens.length && !isNumbered) return false;

  if (
    columns.some(
      (cells, columnIndex) =>
        (breakCount > 0 || columnIndex === 0 || columnIndex === columnCount - 1) && areChunkTags(cells),
    )
  )
    return (
      breakCount > 0 || columnCount <= MAX_COLUMN_COUNT_WITHOUT_BREAKS || tokens.length < MAX_SENTENCE_LENGTH
    );
  if (tokens.filter((cells) => cells.length === columnCount).length < 0.8 * tokens.length) return false;
  const tags = columns[columnCount - 1];
  const hasHeader =
    !header && !tags.includes(tags[0], 1) && (tags.length > 30 || /\.tsv(\.gz)?$/i.test(path));
  const hasWords = !isNumbered || new Set(columns[0]).size > new Set(tags).size;
  return (
    breakCount >= Math.max(1, tokens.length / 100) &&
    !hasHeader &&
    hasWords &&
    !columns.slice(0, -1).some(isMostlyNumeric)
  );
}

/** Converts CoNLL-2012's `(PERSON*`, `*`, `*)` to `B-PERSON`, `I-PERSON`, `I-PERSON`. */
function convertBracketsToTags({ name, codes, values }: SymbolicColumn): SymbolicColumn {
  const tags = new Dictionary();
  let openType: string | undefined;
  const tagCodes = Uint32Array.from(codes, (code) => {
    const startedType = /^\(([^*()]+)/.exec(values[code])?.[1];
    const tag = startedType ? `B-${startedType}` : openType ? `I-${openType}` : 'O';
    openType = values[code].endsWith(')') ? undefined : (startedType ?? openType);
    return tags.add(tag);
  });
  return createSymbolicColumn(name, tagCodes, tags.values);
}

function applyLayout(tokens: Tokens, { dialect, names, idColumn }: ConllLayout): Tokens {
  const columns = tokens.columns.map((column, columnIndex) =>
    dialect === 'CoNLL-2012' && names![columnIndex] === 'ner' ? convertBracketsToTags(column) : column,
  );
  return {
    ...tokens,
    columns,
    dialect,
    names: names && columns.map((_, columnIndex) => names[columnIndex] ?? `column${columnIndex + 1}`),
    isNumbered: idColumn === 0,
  };
}

/** For a file with an id column and no blank lines, a predicate that detects a sentence break from consecutive ids. */
function createIdBreakDetector(
  sampleLines: readonly string[],
): ((previousId: string, id: string) => boolean) | undefined {
  if (detectConllLayout(sampleLines).idColumn !== 0 || parseSampleTokens(sampleLines).breakCount > 0)
    return undefined;
  const ids = sampleLines.map((line) => parseInt(line));
  const areSentenceIds = 2 * ids.filter((id, index) => id === ids[index - 1]).length > ids.length;
  return areSentenceIds
    ? (previousId, id) => id !== previousId
    : (previousId, id) => Number(id) <= Number(previousId);
}

async function readTokens({ input, lines: sampleLines }: FileSample): Promise<Tokens> {
  const layout = detectConllLayout(sampleLines);
  const parser = new LineParser(layout);
  const columnCount = layout.firstOmittedColumn ? layout.firstOmittedColumn + 1 : layout.columnCount;
  const collector = new TokenCollector(input.path, columnCount);
  const checkSize = createSizeCheck(input.path, columnCount, input);
  const isSentenceBreak = createIdBreakDetector(sampleLines);
  let previousTokenId = '';
  for await (const { firstLine: firstLineNumber, lines } of readLines(input)) {
    for (let index = 0; index < lines.length; index++) {
      const line = parser.parse(lines[index]);
      if (line === 'blank') collector.startSentence();
      else if (line === 'document mark' || line === 'document comment') collector.startDocument();
      if (typeof line === 'string') continue;
      if (!parser.hasExpectedCellCount(line)) {
        const message = `expected ${layout.columnCount} columns, like the other lines, but found ${line.length}`;
        throw InputError.atLine(input.path, firstLineNumber + index, message);
      }
      const cells = dropOmittedCells(line, layout);
      if (isSentenceBreak?.(previousTokenId, cells[0])) collector.startSentence();
      previousTokenId = cells[0];
      collector.add(cells, firstLineNumber + index);
    }
    collector.checkDictionarySizes();
    await checkSize(collector.rowCount);
  }
  if (collector.rowCount === 0) throw new InputError(`${input.path} holds no tokens`);
  return applyLayout(collector.finish(), layout);
}

/** A token's probabilities as `CLASS=0.98`, since a CoNLL file has no header to name them. */
export function formatProbabilityCells(details: ExtraColumns | undefined, row: number): string[] {
  return (
    details
      ?.getCells(row)
      .map((cell, columnIndex) => `${details.names[columnIndex].replace(/^p_/, '')}=${cell}`) ?? []
  );
}

async function* appendColumn(
  file: FileSample,
  name: string,
  cells: readonly string[],
  details?: ExtraColumns,
): AsyncGenerator<string> {
  const layout = detectConllLayout(file.lines);
  const parser = new LineParser(layout);
  const names = [...(details?.names ?? []), name];
  const extraCellsByLineKind = {
    names: layout.hasHeader ? names : names.map((name) => name.toUpperCase()),
    range: names.map(() => '_'),
    // A document marker gets a tag too, since conlleval requires the same number of columns on every line.
    'document mark': names.with(-1, findOutsideLabel([...new Set(cells)])),
  };
  let row = 0;
  const extendLine = (text: string): string => {
    const line = parser.parse(text);
    if (line === 'blank') return '\n';
    if (line === 'comment' || line === 'document comment') return `${text}\n`;
    const separator = text.includes('\t') ? '\t' : ' ';
    const originalText =
      Array.isArray(line) && line.at(-1) === BLANK ? text : text.replace(/(?<![ \t])[ \t]+$/, '');
    const extraCells = Array.isArray(line)
      ? [...formatProbabilityCells(details, row), cells[row++]]
      : extraCellsByLineKind[line];
    return `${originalText}${separator}${extraCells.join(separator)}\n`;
  };
  for await (const { lines } of readLines(file.input)) yield* joinIntoChunks(lines, extendLine);
}

export const conllFormat: CorpusFormat = {
  format: 'conll',
  rule: {
    reason: 'a token per line, with chunk tags, in sentences, or in the columns of a treebank',
    matches: isConllCorpus,
  },
  readTokens,
  appendColumn,
};
