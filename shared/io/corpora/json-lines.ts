// JSON Lines corpora: one sentence per line, as an object with a list of tokens and parallel lists of tags.
import { InputError, getErrorMessage } from '../../errors.ts';
import { BLANK } from '../input/conll-lines.ts';
import { readLines, createSizeCheck, type Input } from '../input/input.ts';
import { joinIntoChunks } from '../output/chunks.ts';
import type { FileSample } from '../reader.ts';
import type { ExtraColumns } from '../types.ts';
import type { CorpusFormat } from './format.ts';
import { TokenCollector, type Tokens } from './tokens.ts';

type Sentence = Record<string, unknown>;

const TOKEN_KEYS = [/^tokens?$/i, /^(word|form)s?$/i, /^(text|sentence|char(acter)?s)$/i, /tokens$|words$/i];
const DOCUMENT_KEY = /^doc(ument)?_?(id|key)$/i;
/** The keys that `predict --probabilities` adds. */
const PROBABILITY_KEY = /^p_./;
/** Below this many cells, memory use is small, so most files need no extra pass to count their tokens. */
const TOKEN_COUNT_CELL_THRESHOLD = 5_000_000;

function parseSentence(line: string): Sentence {
  const value: unknown = JSON.parse(line);
  if (value instanceof Object && !Array.isArray(value)) return value as Sentence;
  throw new Error('found another value');
}

/** The valid sentences among `lines`. `readTokens` reports the invalid ones. */
function parseValidSentences(lines: readonly string[]): Sentence[] {
  return lines.flatMap((line) => {
    try {
      return /^\s*\{/.test(line) ? [parseSentence(line)] : [];
    } catch {
      return [];
    }
  });
}

function isScalarList(value: unknown): value is unknown[] {
  return Array.isArray(value) && !value.some((item) => item instanceof Object);
}

/**
 * The key of the token list, then the keys of lists with the same length in at least half of `sampleSentences`. Empty
 * if there is no token list.
 */
function findColumnKeys(sampleSentences: readonly Sentence[]): string[] {
  const keys = [
    ...new Set(
      sampleSentences.flatMap((sentence) =>
        Object.keys(sentence).filter((key) => isScalarList(sentence[key])),
      ),
    ),
  ];
  const stringListKeys = keys.filter((key) =>
    sampleSentences.some(({ [key]: list }) => isScalarList(list) && typeof list[0] === 'string'),
  );
  const conventionalKey = TOKEN_KEYS.flatMap((pattern) =>
    stringListKeys.filter((key) => pattern.test(key)),
  ).at(0);
  const wordKey = conventionalKey ?? stringListKeys.at(0);
  if (wordKey === undefined) return [];
  const getListLength = (list: unknown): number => (isScalarList(list) ? list.length : NaN);
  const isParallel = (key: string): boolean =>
    2 *
      sampleSentences.filter((sentence) => getListLength(sentence[key]) === getListLength(sentence[wordKey]))
        .length >=
    sampleSentences.length;
  const annotationKeys = keys.filter(
    (key) => key !== wordKey && !PROBABILITY_KEY.test(key) && isParallel(key),
  );
  return conventionalKey !== undefined || annotationKeys.length > 0 ? [wordKey, ...annotationKeys] : [];
}

/** A JSON value as the text of a CoNLL cell. */
function toCell(item: unknown): string {
  return typeof item === 'string'
    ? item.trim().replace(/[\t\n\r]/g, ' ') || BLANK
    : item === null
      ? BLANK
      : JSON.stringify(item);
}

function extractColumns(sentence: Sentence, keys: readonly string[]): string[][] {
  const lists = keys.map((key) => {
    const list = sentence[key];
    if (isScalarList(list)) return list.map(toCell);
    throw new InputError(`"${key}" is not a list of text or numbers, as it is in the other lines`);
  });
  const mismatchIndex = lists.findIndex(({ length }) => length !== lists[0].length);
  if (mismatchIndex < 0) return lists;
  throw new InputError(
    `"${keys[0]}" has ${lists[0].length} items, but "${keys[mismatchIndex]}" has ${lists[mismatchIndex].length}`,
  );
}

/** Counts tokens without storing them, so that an oversized file is rejected before it exhausts memory. */
async function checkTokenCount(
  input: Input,
  key: string,
  checkSize: (tokenCount: number) => Promise<void>,
): Promise<void> {
  let tokenCount = 0;
  for await (const { lines } of readLines(input)) {
    for (const { [key]: list } of parseValidSentences(lines))
      tokenCount += Array.isArray(list) ? list.length : 0;
    await checkSize(tokenCount);
  }
}

async function readTokens({ input, lines: sampleLines }: FileSample): Promise<Tokens> {
  const sampleSentences = parseValidSentences(sampleLines);
  const keys = findColumnKeys(sampleSentences);
  if (keys.length === 0)
    throw new InputError(`${input.path} needs a JSON object per line, with a list named "tokens"`);
  const documentKey = Object.keys(sampleSentences[0]).find((key) => DOCUMENT_KEY.test(key));
  const collector = new TokenCollector(input.path, keys.length);
  const checkSize = createSizeCheck(input.path, keys.length);
  let isSizeChecked = false;
  let documentId: string | undefined;
  const addSentence = (sentence: Sentence, lineNumber: number): void => {
    const lists = extractColumns(sentence, keys);
    const id = documentKey && JSON.stringify(sentence[documentKey]);
    if (id !== documentId) collector.startDocument();
    documentId = id;
    collector.startSentence();
    lists[0].forEach((_, tokenIndex) =>
      collector.add(
        lists.map((list) => list[tokenIndex]),
        lineNumber,
      ),
    );
  };
  for await (const { firstLine: firstLineNumber, lines } of readLines(input)) {
    lines.forEach((line, index) => {
      try {
        if (line.trim()) addSentence(parseSentence(line), firstLineNumber + index);
      } catch (error) {
        const message =
          error instanceof InputError ? error.message : `expected a JSON object: ${getErrorMessage(error)}`;
        throw InputError.atLine(input.path, firstLineNumber + index, message);
      }
    });
    collector.checkDictionarySizes();
    if (isSizeChecked || collector.rowCount * keys.length < TOKEN_COUNT_CELL_THRESHOLD) continue;
    await checkTokenCount(input, keys[0], checkSize);
    isSizeChecked = true;
  }
  return { ...collector.finish(), dialect: 'JSON Lines', names: keys.with(0, 'word') };
}

/** Preserves the text of each line, and inserts the new lists before its closing brace. */
async function* appendColumn(
  file: FileSample,
  name: string,
  cells: readonly string[],
  details?: ExtraColumns,
): AsyncGenerator<string> {
  const [wordKey] = findColumnKeys(parseValidSentences(file.lines));
  const areNumbers = [...new Set(cells)].every((cell) => /^(0|[1-9]\d*)$/.test(cell));
  const formatMember = (key: string, items: readonly string[]): string =>
    `, ${JSON.stringify(key)}: [${items.join(', ')}]`;
  let row = 0;
  const extendLine = (line: string): string => {
    if (!line.trim()) return '\n';
    const rows = (parseSentence(line)[wordKey] as unknown[]).map(() => row++);
    const detailCells = rows.map((tokenRow) => details?.getCells(tokenRow) ?? []);
    const members = (details?.names ?? []).map((key, columnIndex) =>
      formatMember(
        key,
        detailCells.map((rowCells) => rowCells[columnIndex]),
      ),
    );
    const tags = rows.map((tokenRow) => (areNumbers ? cells[tokenRow] : JSON.stringify(cells[tokenRow])));
    return `${line.trimEnd().slice(0, -1)}${members.join('')}${formatMember(name, tags)}}\n`;
  };
  for await (const { lines } of readLines(file.input)) yield* joinIntoChunks(lines, extendLine);
}

export const jsonLinesFormat: CorpusFormat = {
  format: 'jsonl-corpus',
  rule: {
    reason: 'a JSON object per line, with a list of tokens',
    matches: ({ lines }) =>
      /^\s*\{/.test(lines.find((line) => line.trim()) ?? '') &&
      findColumnKeys(parseValidSentences(lines)).length > 0,
  },
  readTokens,
  appendColumn,
};
