import { recodeColumn } from '../../data/concat.ts';
import { createSymbolicColumn, type Codes, type SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { conllFormat } from '../corpora/conll-file.ts';
import { checkNoEmptyCells, withTagNames } from '../corpora/corpus.ts';
import { findGoldColumn } from '../corpora/gold.ts';
import { findCorpusFormat } from '../corpora/index.ts';
import { splitFields } from '../input/conll-lines.ts';
import { isNumber } from '../tables/numbers.ts';
import { getColumnIndex } from '../tables/roles.ts';
import { readClassColumns } from '../tables/target.ts';
import type { ReadOptions } from '../types.ts';
import { detectFormat, type DetectedFile } from './detect-format.ts';
import { openTable } from './open-table.ts';

export interface Tags {
  /** The gold tags. The dictionary also holds tags that were only predicted. */
  readonly target: SymbolicColumn;
  /** Per row, an index into `target.values`. */
  readonly predicted: Codes;
  /** The first row of each sentence, then the row count. Absent for a table, whose classes are not sequence tags. */
  readonly sentences?: Uint32Array;
}

interface TagColumns {
  readonly gold: SymbolicColumn;
  readonly predicted: SymbolicColumn;
  readonly sentences?: Uint32Array;
}

/** Common names of a prediction column, including the one that `predict` writes. */
const PREDICTION_HEADER = /^((y_?)?pred|guess)\w*$/i;

/** The names of the columns that `predict --probabilities` writes before the prediction. */
const PROBABILITY_HEADER = /^p_./;

/** The number of `cells` directly before the last that match `pattern`. There is one per class, so never 1. */
function countProbabilityColumns(cells: readonly string[], pattern: RegExp): number {
  const count = cells.length - 2 - cells.slice(0, -1).findLastIndex((cell) => !pattern.test(cell));
  return count > 1 && count < cells.length - 1 ? count : 0;
}

function createTooFewColumnsError({ input }: DetectedFile): InputError {
  return new InputError(`${input.path} needs two columns: gold and predicted tags`);
}

/** A whitespace-delimited file is read as conlleval reads it, regardless of its column count and tags. */
function isColumnFile({ format, reader, lines }: DetectedFile, options: ReadOptions): boolean {
  if (format) return reader.kind === 'corpus';
  if (options.target || options.header || options.delimiter) return false;
  const nonBlankLines = lines.filter((line) => line.trim() !== '');
  const tags = nonBlankLines.map((line) => splitFields(line).at(-1));
  if (PREDICTION_HEADER.test(tags[0] ?? '') && !tags.includes(tags[0], 1)) return false;
  const isInEveryLine = (delimiter: string): boolean =>
    nonBlankLines.every((line) => line.includes(delimiter));
  return isInEveryLine('\t') || ![',', ';', '|'].some(isInEveryLine);
}

async function readCorpusTags(file: DetectedFile, options: ReadOptions): Promise<TagColumns> {
  const { path } = file.input;
  const format = findCorpusFormat(file.reader);
  const tokens = await (format ?? conllFormat).readTokens(file);
  const { columns, sentences } = tokens;
  if (columns.length < 2) throw createTooFewColumnsError(file);
  const applyTagNames = (column: SymbolicColumn): SymbolicColumn =>
    withTagNames(path, column, options.tagNames);
  const predicted = applyTagNames(columns.at(-1)!);
  const gold = format ? findGoldColumn(path, tokens, predicted, options) : columns.at(-2)!;
  checkNoEmptyCells(path, tokens, [gold, columns.at(-1)!]);
  return { gold: applyTagNames(gold), predicted, sentences };
}

function checkClasses(path: string, gold: SymbolicColumn, predicted: SymbolicColumn): void {
  if (
    predicted.values.every(isNumber) &&
    predicted.values.some((value) => !Number.isInteger(Number(value)) && !gold.values.includes(value))
  )
    throw new InputError(
      `${path} contains numeric predictions, but score evaluates classes. For a regression, use \`featfarm evaluate DATA --test FILE\`.`,
    );
}

async function readTableTags(file: DetectedFile, options: ReadOptions): Promise<TagColumns> {
  const table = await openTable(file, options);
  const lastIndex = table.names.length - 1;
  if (lastIndex < 1) throw createTooFewColumnsError(file);
  const defaultGoldIndex = lastIndex - 1 - countProbabilityColumns(table.names, PROBABILITY_HEADER);
  const goldIndex = options.target === undefined ? defaultGoldIndex : getColumnIndex(table, options.target);
  const [gold, predicted] = await readClassColumns(table, [goldIndex, lastIndex], options.missing);
  checkClasses(table.path, gold, predicted);
  if (
    !table.isHeaderless &&
    !options.target &&
    !predicted.values.some((value) => gold.values.includes(value))
  ) {
    throw new InputError(
      `${table.path}: "${gold.name}" contains none of the predicted classes. Specify the gold column with --target.`,
    );
  }
  return { gold, predicted };
}

/** Reads a file whose last column is a prediction. The gold column is `options.target`, or else the preceding one. */
export async function readTags(path: string, options: ReadOptions = {}): Promise<Tags> {
  const file = await detectFormat(path, options);
  const { gold, predicted, sentences } = await (isColumnFile(file, options)
    ? readCorpusTags(file, options)
    : readTableTags(file, options));
  checkClasses(path, gold, predicted);
  const { codes, values } = recodeColumn(predicted, gold.values);
  checkLimit('classes', values.length, `${path}, last two columns`);
  return { target: createSymbolicColumn('gold', gold.codes, values), predicted: codes, sentences };
}
