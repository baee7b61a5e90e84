// Converts a model's prediction to the output formats: an object, JSON, or the input with columns appended.
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { formatProbabilityCells } from '../../shared/io/corpora/conll-file.ts';
import { joinIntoChunks } from '../../shared/io/output/chunks.ts';
import type { ExtraColumns } from '../../shared/io/types.ts';
import { findChunks, hasChunkTags, parseTags, findSequenceBreaks } from '../../shared/tags/chunks.ts';
import type { ChainPrediction, LabelledPrediction } from './chain-state.ts';
import type { ModelInput } from './input.ts';

export interface Entity {
  readonly type: string;
  /** For plain text, the original substring; otherwise the tokens joined by spaces. */
  readonly text: string;
  /** Indexes into `tokens` and `labels`; the end is exclusive. */
  readonly tokenStart: number;
  readonly tokenEnd: number;
  /** For plain text: offsets into the text in UTF-16 code units, as `String.slice` takes them. */
  readonly start?: number;
  readonly end?: number;
}

export interface Predictions {
  /** One per row or token, as it is printed. */
  readonly labels: string[];
  /** From a regression model: the predicted numbers. */
  readonly values?: number[];
  /** If requested: per row, the probability of each class. */
  readonly probabilities?: Record<string, number>[];
  /** From a tagger: the tokens, and the index of each sentence's first token. */
  readonly tokens?: string[];
  readonly sentences?: number[];
  /** From a tagger whose tags mark entities or other chunks. */
  readonly entities?: Entity[];
  /** For example, per-column counts of values that did not occur in training. */
  readonly warnings: Warning[];
}

/** Returns the class codes, sorted by class name. */
function sortClassCodes({ classes }: LabelledPrediction): number[] {
  return classes.map((_, code) => code).sort((a, b) => (classes[a] < classes[b] ? -1 : 1));
}

/**
 * Formats `probability` as a JSON number with six significant digits, the limit of single precision. Formatting an
 * integer is several times faster than `toPrecision`, and there may be a hundred million probabilities.
 */
export function formatProbability(probability: number): string {
  if (!(probability > 0 && probability < 0.9999995)) return probability > 0 ? '1' : '0';
  let leadingZeroCount = 0;
  let scaled = probability * 1e6;
  for (; scaled < 99_999.95; leadingZeroCount++) scaled *= 10;
  let digits = Math.round(scaled);
  while (digits % 10 === 0) digits /= 10;
  if (leadingZeroCount < 6) return `0.${'00000'.slice(0, leadingZeroCount)}${digits}`;
  const text = String(digits);
  return `${text[0]}${digits > 9 ? '.' : ''}${text.slice(1)}e-${leadingZeroCount + 1}`;
}

function createProbabilityColumns(
  prediction: ChainPrediction,
): (ExtraColumns & { readonly classes: readonly string[] }) | undefined {
  if ('numbers' in prediction || !prediction.probabilities) return undefined;
  const order = sortClassCodes(prediction);
  const classes = order.map((code) => prediction.classes[code]);
  return {
    classes,
    names: classes.map((name) => `p_${name}`),
    getCells: (row) =>
      order.map((code) => formatProbability(prediction.probabilities![row * order.length + code])),
  };
}

function formatLabels(prediction: ChainPrediction): string[] {
  return 'numbers' in prediction
    ? Array.from(prediction.numbers, String)
    : Array.from(prediction.labels, (code) => prediction.classes[code]);
}

function extractEntities(
  { data, plainText }: ModelInput,
  prediction: LabelledPrediction,
  tokens: readonly string[],
): Entity[] {
  const breaks = findSequenceBreaks(listAllRows(data), data.sentences);
  return findChunks(prediction.labels, parseTags(prediction.classes), breaks).map(
    ({ type, start: tokenStart, end: tokenEnd }) => {
      if (!plainText)
        return { type, text: tokens.slice(tokenStart, tokenEnd).join(' '), tokenStart, tokenEnd };
      const [start, end] = [plainText.starts[tokenStart], plainText.ends[tokenEnd - 1]];
      return { type, text: plainText.text.slice(start, end), tokenStart, tokenEnd, start, end };
    },
  );
}

function buildBasePredictions(input: ModelInput, prediction: ChainPrediction): Predictions {
  const predictions = { labels: formatLabels(prediction), warnings: input.warnings };
  if ('numbers' in prediction) return { ...predictions, values: Array.from(prediction.numbers) };
  const tokens = input.getWords?.();
  if (!tokens) return predictions;
  const sentences = Array.from(input.data.sentences!.subarray(0, -1));
  const entities = hasChunkTags(prediction.classes)
    ? { entities: extractEntities(input, prediction, tokens) }
    : {};
  return { ...predictions, tokens, sentences, ...entities };
}

export function toPredictions(input: ModelInput, prediction: ChainPrediction): Predictions {
  const predictions = buildBasePredictions(input, prediction);
  const columns = createProbabilityColumns(prediction);
  if (!columns) return predictions;
  const getRowProbabilities = (_: string, row: number): Record<string, number> =>
    Object.fromEntries(columns.getCells(row).map((cell, index) => [columns.classes[index], Number(cell)]));
  return { ...predictions, probabilities: predictions.labels.map(getRowProbabilities) };
}

/** Streams `toPredictions` as one line of JSON: rows × classes may exceed the memory or the maximum string length. */
export function* toJsonChunks(input: ModelInput, prediction: ChainPrediction): Generator<string> {
  const predictions = buildBasePredictions(input, prediction);
  yield JSON.stringify(predictions).slice(0, -1);
  const columns = createProbabilityColumns(prediction);
  if (columns) {
    const keys = columns.classes.map((name, index) => `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`);
    const formatRow = (row: number): string =>
      columns.getCells(row).reduce((text, cell, index) => text + keys[index] + cell, '');
    yield ',"probabilities":[';
    yield* joinIntoChunks(predictions.labels.keys(), (row) => `${row > 0 ? ',' : ''}{${formatRow(row)}}`);
    yield ']';
  }
  yield '}\n';
}

function toConllChunks(
  { data, getWords }: ModelInput,
  labels: readonly string[],
  details?: ExtraColumns,
): Iterable<string> {
  const tokens = getWords!();
  const sentenceEnds = new Set(data.sentences);
  const formatLine = (row: number): string =>
    [tokens[row], ...formatProbabilityCells(details, row), labels[row]].join(' ');
  return joinIntoChunks(
    labels.keys(),
    (row) => `${formatLine(row)}\n${sentenceEnds.has(row + 1) ? '\n' : ''}`,
  );
}

/** The input with any probabilities, then the prediction, as its last columns. Plain text becomes CoNLL. */
export function toTextChunks(
  input: ModelInput,
  prediction: ChainPrediction,
): AsyncIterable<string> | Iterable<string> {
  const details = createProbabilityColumns(prediction);
  const labels = formatLabels(prediction);
  return input.withColumn?.('prediction', labels, details) ?? toConllChunks(input, labels, details);
}
