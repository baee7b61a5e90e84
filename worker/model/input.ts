// Reads the input of a prediction into the columns that the model was trained on.
import type { Dataset } from '../../shared/data/dataset.ts';
import type { Source } from '../../shared/data/source.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { InputError } from '../../shared/errors.ts';
import { extractFeatures } from '../../shared/features/extract.ts';
import { conllFormat, parseSampleTokens } from '../../shared/io/corpora/conll-file.ts';
import { createCorpus, createCorpusDataset } from '../../shared/io/corpora/corpus.ts';
import { findCorpusFormat } from '../../shared/io/corpora/index.ts';
import { matchSchemaColumns } from '../../shared/io/corpora/match-schema.ts';
import { tokenizeText, type TextTokens } from '../../shared/io/corpora/plain-text/plain-text.ts';
import { getTokenizer } from '../../shared/io/corpora/plain-text/tokenizer.ts';
import { collectSentenceTokens, SENTENCES_NAME, type Sentences } from '../../shared/io/corpora/sentences.ts';
import type { Tokens } from '../../shared/io/corpora/tokens.ts';
import { detectConllLayout, DOCUMENT_START, findMode } from '../../shared/io/input/conll-lines.ts';
import { createUnknownLabels } from '../../shared/io/input/growable-array.ts';
import { readAllText } from '../../shared/io/input/input.ts';
import { detectFormat } from '../../shared/io/loading/detect-format.ts';
import { loadWithSchema } from '../../shared/io/loading/load.ts';
import type { CorpusSchema, FileOptions, MatchedDataset } from '../../shared/io/types.ts';
import { applyAnnotator } from './annotators.ts';
import type { ModelContents } from './contents.ts';

/** A file's path or a table's records; for a tagger, also sentences of tokens or plain text. */
export type PredictionSource = Source | { readonly sentences: Sentences } | { readonly text: string };

export interface InputOptions extends FileOptions {
  /** Whether the file is plain text. By default this is detected from its contents. */
  text?: boolean;
}

export interface ModelInput {
  readonly data: Dataset;
  /** For a tagger: returns the tokens in their original spelling. */
  readonly getWords?: () => string[];
  /** For plain text: the text and its tokens' offsets. */
  readonly plainText?: { readonly text: string } & Pick<TextTokens, 'starts' | 'ends'>;
  /** The columns that were missing from the input and were predicted by annotators. */
  readonly predictedColumns: readonly string[];
  readonly warnings: Warning[];
  /** For a table or a corpus: returns the original text with columns appended. */
  readonly withColumn?: MatchedDataset['appendColumn'];
}

type Tagger = ModelContents & { schema: CorpusSchema } & Required<Pick<ModelContents, 'tagger'>>;

/** Fewer lines than this may have equal column counts by chance. */
const MIN_LINES_FOR_LAYOUT = 5;

/** Detects the token-per-line format from known tags at the line ends, or else from a constant column count. */
function isTokenPerLine(lines: readonly string[], { schema, tagger }: Tagger): boolean {
  if (lines.some((line) => line.startsWith(DOCUMENT_START))) return true;
  const { tokens: rows } = parseSampleTokens(lines);
  const { names, idColumn, isTabDelimited } = detectConllLayout(lines);
  if (rows.length === 0) return false;
  if (
    idColumn !== undefined &&
    (isTabDelimited || (names && rows.every(({ length }) => length >= names.length - 1)))
  )
    return true;
  const computeMatchingFraction = (predicate: (fields: string[]) => boolean): number =>
    rows.filter(predicate).length / rows.length;
  const tags = new Set(
    [schema, ...tagger.annotators.map(({ step }) => step)].flatMap(({ classes }) => classes),
  );
  const columnCount = findMode(rows.map(({ length }) => length));
  const isNarrow = columnCount <= schema.columns.length + 1;
  const isTagColumn = (fieldIndex: number): boolean =>
    computeMatchingFraction((fields) => fields.length > 1 && tags.has(fields.at(fieldIndex)!)) > 0.5;
  if (isNarrow && (isTagColumn(-1) || (schema.columns[0] === schema.target && isTagColumn(0)))) return true;
  if (computeMatchingFraction(({ length }) => length === columnCount) < 0.9) return false;
  if (columnCount > 1 && rows.length < MIN_LINES_FOR_LAYOUT) return false;
  // In Chinese or Thai, a line without spaces is a sentence. In prose, punctuation is attached to the last word.
  const tokenizer = getTokenizer(tagger.style);
  const isToken = (field: string): boolean => tokenizer.split(field).length === 1;
  return (
    computeMatchingFraction(
      (fields) => isToken(fields[0]) && !/\p{L}[.!?]$/u.test(fields.slice(1).join('')),
    ) > 0.5
  );
}

async function readTokenInput(model: Tagger, name: string, tokens: Tokens): Promise<ModelInput> {
  const { schema, inputs, tagger } = model;
  const namedColumns = matchSchemaColumns(name, tokens, schema);
  let corpus = createCorpus(name, tokens, namedColumns, schema);
  const requiredAnnotators = tagger.annotators.filter(({ attribute }) => !namedColumns.has(attribute));
  for (const annotator of requiredAnnotators) corpus = await applyAnnotator(corpus, annotator);
  const columns = extractFeatures(corpus, schema, inputs);
  const { codes, values } = namedColumns.get('word')!;
  return {
    data: createCorpusDataset(corpus, columns, createUnknownLabels(schema.target, corpus.rowCount)),
    getWords: () => Array.from(codes, (code) => values[code]),
    predictedColumns: requiredAnnotators.map(({ attribute }) => attribute),
    warnings: [],
  };
}

async function readTextInput(model: Tagger, name: string, text: string): Promise<ModelInput> {
  const tokens = tokenizeText(name, text, getTokenizer(model.tagger.style));
  const { starts, ends } = tokens;
  const getWords = (): string[] => Array.from(starts, (start, row) => text.slice(start, ends[row]));
  return { ...(await readTokenInput(model, name, tokens)), getWords, plainText: { text, starts, ends } };
}

async function readFileInput(model: Tagger, path: string, options: InputOptions): Promise<ModelInput> {
  const { format, text } = options;
  const file = await detectFormat(path, options, 'corpus');
  const corpusFormat = findCorpusFormat(file.reader);
  if (!corpusFormat || (!format && !text && /\.(csv|arff)(\.gz)?$/i.test(path)))
    throw new InputError(`The model is a tagger, so ${path} must be a corpus or plain text, not a table`);
  // CoNLL format detection expects tags, which unlabelled text lacks.
  const isKnownFormat =
    format !== undefined || corpusFormat.format !== conllFormat.format || /\.\w*conll\w*(\.gz)?$/i.test(path);
  if (text ?? !(isKnownFormat || isTokenPerLine(file.lines, model)))
    return readTextInput(model, path, await readAllText(file.input, 'characters of plain text'));
  const input = await readTokenInput(model, path, await corpusFormat.readTokens(file));
  return { ...input, withColumn: (...column) => corpusFormat.appendColumn(file, ...column) };
}

export async function readInput(
  model: ModelContents,
  source: PredictionSource,
  options: InputOptions,
): Promise<ModelInput> {
  const sourceFields: { text?: unknown; sentences?: unknown } =
    source instanceof Object ? (source as object) : {};
  if (model.schema.kind === 'table') {
    if (options.text || (sourceFields.text ?? sourceFields.sentences) !== undefined) {
      throw new InputError('The model was trained on a table, so it cannot tag text');
    }
    const loaded = await loadWithSchema(source as Source, model.schema, {
      ...options,
      features: model.inputs,
    });
    return {
      data: loaded.data,
      predictedColumns: [],
      warnings: loaded.warnings,
      withColumn: (...columns) => loaded.appendColumn(...columns),
    };
  }
  const tagger = model as Tagger;
  if (typeof source === 'string') return readFileInput(tagger, source, options);
  if (typeof sourceFields.text === 'string')
    return readTextInput(tagger, '(text in memory)', sourceFields.text);
  if (Array.isArray(sourceFields.sentences))
    return readTokenInput(tagger, SENTENCES_NAME, collectSentenceTokens(sourceFields.sentences));
  throw new InputError('The model is a tagger: pass a path, { text } or { sentences }');
}
