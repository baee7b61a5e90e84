// The sparse format of libsvm and SVMlight: per line a target, then `index:value` pairs with ascending indices.
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { formatCountedNoun, quoteValue } from '../../text/format.ts';
import { readLines, type Input } from '../input/input.ts';
import type { TableReader } from '../reader.ts';
import type { TableSchema } from '../types.ts';
import { parseSimpleNumber } from './numbers.ts';
import { normalizeColumnNames, type Batch, type Sinks, type Table, type TableOptions } from './table.ts';
import { Transposer } from './transposer.ts';

const [TARGET, QUERY] = ['label', 'qid'];
/** In characters. */
const MAX_BATCH_LENGTH = 16_000_000;
const LINE = /^([^\s:]+\s+)?(qid|\d+):[^\s:,;]+(\s+\d+:[^\s:,;]+)*$/;

/** The target and `qid` before the first pair. A prediction file may omit the target. */
const LINE_PREFIX = /^(?:([^\s:]+)(?:\s+|$))?(?:qid:(\S+)\s*)?/;

function stripComment(line: string): string {
  const commentOffset = line.indexOf('#');
  return (commentOffset < 0 ? line : line.slice(0, commentOffset)).trim();
}

/** The indices that have a column, and whether the rows have a `qid`. */
interface IndexRange {
  readonly firstIndex: number;
  readonly indexCount: number;
  readonly hasQueries: boolean;
}

/** The format declares no column count, so a first pass reads the last index of each line. */
async function scanIndexRange(input: Input): Promise<IndexRange> {
  let [firstIndex, lastIndex, hasQueries, rowCount] = [1, 0, false, 0];
  for await (const { lines } of readLines(input)) {
    for (const line of lines.map(stripComment).filter(Boolean)) {
      const [prefix, , query] = LINE_PREFIX.exec(line)!;
      hasQueries ||= query !== undefined;
      if (line.startsWith('0:', prefix.length)) firstIndex = 0;
      const pair = line
        .slice(Math.max(prefix.length, line.lastIndexOf(' ') + 1))
        .split('\t')
        .at(-1)!;
      lastIndex = Math.max(lastIndex, parseInt(pair, 10) || 0);
      rowCount++;
    }
    checkLimit('columns', lastIndex, input.path);
    checkLimit('rows', rowCount, input.path);
  }
  return { firstIndex, indexCount: lastIndex - firstIndex + 1, hasQueries };
}

/** Writes one line to the sinks, skipping indices outside the range. Returns an error message if it is invalid. */
function fillLine(
  line: string,
  sinks: Sinks,
  transposer: Transposer,
  row: number,
  { firstIndex, indexCount, hasQueries }: IndexRange,
): string | undefined {
  const [prefix, target, query] = LINE_PREFIX.exec(line)!;
  if (hasQueries) sinks[indexCount]?.add(row, query);
  sinks[sinks.length - 1]?.add(row, target);
  let previousIndex = -1;
  for (let offset = prefix.length; offset < line.length;) {
    let [end, colonOffset] = [offset, -1];
    for (let code; end < line.length && (code = line.charCodeAt(end)) > 32; end++)
      if (code === 58) colonOffset = end;
    const index = colonOffset < 0 ? NaN : parseSimpleNumber(line, undefined, offset, colonOffset);
    if (!(index >= 0) || colonOffset === end - 1)
      return `expected index:value, but found ${quoteValue(line.slice(offset, end))}`;
    if (index <= previousIndex) return `index ${index} follows ${previousIndex}, but indices must ascend`;
    previousIndex = index;

    const value = parseSimpleNumber(line, '.', colonOffset + 1, end);
    if (index >= firstIndex && index < firstIndex + indexCount)
      transposer.add(row, index - firstIndex, Number.isNaN(value) ? line.slice(colonOffset + 1, end) : value);
    for (offset = end; offset < line.length && line.charCodeAt(offset) <= 32;) offset++;
  }
  return undefined;
}

function createBatch(path: string, lines: number[], texts: readonly string[], range: IndexRange): Batch {
  const fillSinks: Batch['fill'] = (sinks, firstRow) => {
    const transposer = new Transposer(sinks);
    texts.forEach((text, index) => {
      const problem = fillLine(text, sinks, transposer, firstRow + index, range);
      if (problem) throw InputError.atLine(path, lines[index], problem);
    });
    transposer.finish();
  };
  return { lines, fill: fillSinks };
}

/** A batch is long enough to hold several pairs for each column. */
async function* readBatches(input: Input, range: IndexRange): AsyncGenerator<Batch> {
  const minBatchLength = Math.min(200 * range.indexCount, MAX_BATCH_LENGTH);
  let batch = { lines: [] as number[], texts: [] as string[], characterCount: 0 };
  for await (const { firstLine, lines } of readLines(input)) {
    for (const [index, line] of lines.entries()) {
      const text = stripComment(line);
      batch.characterCount += line.length + 1;
      if (text === '') continue;
      batch.lines.push(firstLine + index);
      batch.texts.push(text);
    }
    if (batch.characterCount < minBatchLength) continue;
    yield createBatch(input.path, batch.lines, batch.texts, range);
    batch = { lines: [], texts: [], characterCount: 0 };
  }
  yield createBatch(input.path, batch.lines, batch.texts, range);
}

/** A test or prediction file has the training data's columns, whatever its own index range. */
function matchTrainingColumns(
  fileRange: IndexRange,
  trainingSchema: TableSchema,
): { range: IndexRange; features: readonly string[] } {
  const features = trainingSchema.columns.filter((name) => name !== trainingSchema.target && name !== QUERY);
  const hasIndexNames = features.every((name, index) => name === String(Number(features[0]) + index));
  const firstIndex = hasIndexNames && /^[01]$/.test(features[0]) ? Number(features[0]) : fileRange.firstIndex;
  return { range: { ...fileRange, firstIndex, indexCount: features.length }, features };
}

async function openLibsvmTable(input: Input, { trainingSchema, columns }: TableOptions): Promise<Table> {
  const { path } = input;
  const fileRange = await scanIndexRange(input);
  const { range, features } = trainingSchema
    ? matchTrainingColumns(fileRange, trainingSchema)
    : {
        range: fileRange,
        features: Array.from({ length: fileRange.indexCount }, (_, index) =>
          String(fileRange.firstIndex + index),
        ),
      };
  const defaultNames = [
    ...features,
    ...(fileRange.hasQueries ? [QUERY] : []),
    trainingSchema?.target ?? TARGET,
  ];
  if (columns && columns.length !== defaultNames.length)
    throw new InputError(`--columns needs ${defaultNames.length} names for ${path}, the target's last`);
  const names = columns ? normalizeColumnNames(path, 1, columns) : defaultNames;
  const ignoredIndexCount =
    fileRange.firstIndex +
    fileRange.indexCount -
    (range.firstIndex + range.indexCount) +
    Math.max(0, range.firstIndex - fileRange.firstIndex);
  const message = `Ignored ${formatCountedNoun(ignoredIndexCount, 'index', 'indices')} outside the training data's index range.`;
  return {
    path,
    formatName: 'libsvm',
    input,
    names,
    kinds: names.map((_, index) => (index < range.indexCount ? 'numeric' : undefined)),
    roles: { target: names.at(-1), group: fileRange.hasQueries ? names.at(-2) : undefined },
    decimal: '.',
    isSparse: true,
    warnings: ignoredIndexCount > 0 ? [{ code: 'unseen-columns', message }] : [],
    readBatches: () => readBatches(input, range),
  };
}

/** Tolerates a few invalid lines, so that the reader can report them. */
function hasIndexValuePairs(head: readonly string[]): boolean {
  const lines = head.map((line) =>
    stripComment(line.length > 1000 ? line.slice(0, line.lastIndexOf(' ', 1000)) : line),
  );
  const candidateLines = lines.filter((line) => /\s|:/.test(line));
  const matchingLines = candidateLines.filter((line) => LINE.test(line) && /^[-+.\d]/.test(line));
  return matchingLines.length > 0.8 * candidateLines.length;
}

export const libsvmReader: TableReader = {
  kind: 'table',
  format: 'libsvm',
  rule: {
    reason: 'its lines are a number and index:value pairs, or it is named .libsvm or .svm',
    matches: ({ input, lines }) =>
      /\.(lib)?svm(light)?(\.gz)?$/i.test(input.path) || hasIndexValuePairs(lines),
  },
  open: ({ input }, options) => openLibsvmTable(input, options),
};
