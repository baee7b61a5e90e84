// Builds a dataset from the tokens of a corpus: assigns roles to the columns, then computes the features.
import type { Dataset, SymbolicColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { extractFeatures, listCorpusFeatureNames } from '../../features/extract.ts';
import { detectFunctionWords, getFunctionWords, type FunctionWords } from '../../features/function-words.ts';
import { getWords, mapValues, type Corpus } from '../../features/template.ts';
import { parseWindow } from '../../features/window.ts';
import { checkLimit } from '../../limits.ts';
import { inferSentenceStarts } from '../../tags/sentences.ts';
import { formatCountedNoun } from '../../text/format.ts';
import { requireKnownName } from '../../text/names.ts';
import { describeClasses } from '../input/class-summary.ts';
import { BLANK, splitFields } from '../input/conll-lines.ts';
import { createUnknownLabels } from '../input/growable-array.ts';
import { openInput, readLines } from '../input/input.ts';
import type { CorpusSchema, LoadedDataset, MatchedDataset, MatchOptions, ReadOptions } from '../types.ts';
import { readLexicons } from './lexicon.ts';
import { matchSchemaColumns } from './match-schema.ts';
import { assignRoles, type ColumnRoles, type NamedColumns } from './roles.ts';
import type { Tokens } from './tokens.ts';

/** WikiANN prefixes every token with its language, as in `en:Paris`. */
const LANGUAGE_PREFIX = /^[a-z]{2,3}(-[a-z]+)*:/;
const INTEGER_PATTERN = /^\d+$/;

/** Throws an InputError if any of `columns` has an empty cell. */
export function checkNoEmptyCells(
  path: string,
  { firstEmptyLines }: Tokens,
  columns: readonly SymbolicColumn[],
): void {
  const line = columns.map((column) => firstEmptyLines?.get(column)).find((line) => line !== undefined);
  if (line) throw InputError.atLine(path, line, 'a tag is missing; only a token may be empty or white space');
}

function hasIntegerValues({ values }: SymbolicColumn): boolean {
  return values.every((value) => INTEGER_PATTERN.test(value));
}

/** Replaces the numbers 0, 1, … by `names`, if the column holds numbers. */
export function withTagNames(
  path: string,
  column: SymbolicColumn,
  names?: readonly string[],
): SymbolicColumn {
  if (!names || !hasIntegerValues(column)) return column;
  const unnamedTag = column.values.find((value) => Number(value) >= names.length);
  if (unnamedTag)
    throw new InputError(
      `${path} has the tag ${unnamedTag}, but --tag-names names only 0 to ${names.length - 1}`,
    );
  return mapValues(column, (value) => names[Number(value)]);
}

/** The corpus has those of the schema's `attributes` that are in `columnsByName`. */
export function createCorpus(
  path: string,
  tokens: Tokens,
  columnsByName: NamedColumns,
  { attributes, layout }: Pick<CorpusSchema, 'attributes' | 'layout'>,
): Corpus {
  const normalizeColumn = (name: string): SymbolicColumn => {
    const column = columnsByName.get(name)!;
    if (name !== 'word') checkNoEmptyCells(path, tokens, [column]);
    const hasLanguagePrefix =
      !layout.verbatim &&
      name === 'word' &&
      column.size > 1 &&
      column.values.every((word) => LANGUAGE_PREFIX.test(word));
    // NFC normalization makes precomposed and combining accents compare equal.
    return mapValues(column, (value) =>
      (hasLanguagePrefix ? value.replace(LANGUAGE_PREFIX, '') || BLANK : value).normalize(),
    );
  };
  const presentAttributes = attributes.filter((name) => columnsByName.has(name));
  const { rowCount, sentences, documents } = tokens;
  return {
    rowCount,
    sentences,
    documents,
    attributes: new Map(presentAttributes.map((name) => [name, normalizeColumn(name)])),
  };
}

function createTargetColumn(
  path: string,
  tokens: Tokens,
  column: SymbolicColumn,
  { target, tagNames }: Pick<CorpusSchema, 'target' | 'tagNames'>,
): SymbolicColumn {
  checkNoEmptyCells(path, tokens, [column]);
  checkLimit('classes', column.size, `${path}, column "${target}"`);
  return { ...withTagNames(path, column, tagNames), name: target };
}

export function createCorpusDataset(
  corpus: Corpus,
  columns: SymbolicColumn[],
  labels: SymbolicColumn,
): Dataset {
  return {
    rows: corpus.rowCount,
    columns,
    target: labels,
    sentences: corpus.sentences,
    groups: corpus.documents,
  };
}

async function chooseFunctionWords(corpus: Corpus, options: ReadOptions): Promise<FunctionWords> {
  const { functionWords: path, language } = options;
  if (path === undefined)
    return language ? getFunctionWords(language) : detectFunctionWords(getWords(corpus));
  const words = new Set<string>();
  for await (const { lines } of readLines(await openInput(path))) {
    for (const word of lines.flatMap(splitFields)) words.add(word.normalize().toLowerCase());
  }
  return { origin: path, words: [...words] };
}

function formatCorpusSize({ rowCount, sentences, documents }: Corpus): string {
  const size = `${formatCountedNoun(rowCount, 'token')} in ${formatCountedNoun(sentences.length - 1, 'sentence')}`;
  return documents ? `${size} and ${formatCountedNoun(documents[rowCount - 1] + 1, 'document')}` : size;
}

function getCorpusWarnings(
  { names, target, attributes }: ColumnRoles,
  labels: SymbolicColumn,
  options: ReadOptions,
): Warning[] {
  const { warnings } = describeClasses(labels);
  if (!options.columns && attributes.includes('tag')) {
    const message = `The ${names.at(-1) === 'tag' ? 'last ' : ''}column, "tag", gives features. If new text will lack it, add --ignore tag.`;
    warnings.push({ code: 'tag-as-feature', message });
  }
  if (hasIntegerValues(labels)) {
    const message = `The tags in "${target}" are numbers, so tokens are scored, not entities. If they stand for tags such as B-PER, list those in order: --tag-names O,B-PER,I-PER,…`;
    warnings.push({ code: 'numbered-tags', message });
  }
  return warnings;
}

export async function loadCorpus(path: string, tokens: Tokens, options: ReadOptions): Promise<LoadedDataset> {
  if (tokens.rowCount === 0) throw new InputError(`${path} holds no tokens`);
  const window = parseWindow(options.window ?? '2-1-2');
  const roles = assignRoles(path, tokens, options);
  const { names, columnsByName, target, attributes } = roles;
  const { tagNames } = options;
  if (tagNames && !hasIntegerValues(columnsByName.get(target)!))
    throw new InputError(`--tag-names does not apply: the tags in "${target}" are not numbers`);
  const labels = createTargetColumn(path, tokens, columnsByName.get(target)!, { target, tagNames });
  const layout: CorpusSchema['layout'] = {
    numbered: tokens.isNumbered === true,
    names: options.columns ? 'given' : tokens.names ? 'file' : 'position',
  };

  const corpus = createCorpus(path, tokens, columnsByName, { attributes, layout });
  const { origin, words: functionWords } = await chooseFunctionWords(corpus, options);
  const lexicons = options.lexicon && (await readLexicons(options.lexicon, getWords(corpus)));
  const schema: CorpusSchema = {
    kind: 'corpus',
    columns: names,
    layout,
    target,
    classes: labels.values,
    featureSet: options.featureSet ?? 'thesis',
    window,
    attributes,
    functionWords,
    ...(tagNames && { tagNames }),
    ...(lexicons && { lexicons }),
  };
  // Features are extracted before segmentation, which depends on the tags and would leak them.
  const columns = extractFeatures(corpus, schema);
  const sentences = inferSentenceStarts(corpus.sentences, getWords(corpus), labels);
  const segmentSummary =
    sentences.length > corpus.sentences.length
      ? `, split into ${formatCountedNoun(sentences.length - 1, 'segment')} between entities`
      : '';
  const attributeSummary = attributes.length < names.length - 1 ? ` of ${attributes.join(', ')}` : '';
  return {
    data: createCorpusDataset({ ...corpus, sentences }, columns, labels),
    schema,
    warnings: getCorpusWarnings(roles, labels, options),
    summary: [
      `${path}: ${tokens.dialect ?? 'CoNLL'} corpus (${names.join(', ')}), ${formatCorpusSize(corpus)}${segmentSummary}`,
      `${formatCountedNoun(columns.length, 'feature')}${attributeSummary}: ${schema.featureSet} set, window ${window.join('-1-')}, function words: ${origin}`,
      describeClasses(labels).line,
    ],
    ...(options.target === undefined && { guessedTarget: true }),
  };
}

export function loadCorpusWithSchema(
  path: string,
  tokens: Tokens,
  schema: CorpusSchema,
  options: MatchOptions,
): Omit<MatchedDataset, 'appendColumn'> {
  const featureNames = listCorpusFeatureNames(schema);
  options.features?.forEach((name) => requireKnownName('feature', name, featureNames));
  const columnsByName = matchSchemaColumns(path, tokens, schema);
  const tags = columnsByName.get(schema.target);
  if (options.labelled && !tags) throw new InputError(`${path} has no column of tags to score by`);
  const labels = tags
    ? createTargetColumn(path, tokens, tags, schema)
    : createUnknownLabels(schema.target, tokens.rowCount);
  const corpus = createCorpus(path, tokens, columnsByName, schema);
  const data = createCorpusDataset(corpus, extractFeatures(corpus, schema, options.features), labels);
  return { data, warnings: [] };
}
