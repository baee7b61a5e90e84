// Assigns roles to a corpus's columns: the words, the target tags, and the attributes from which features are built.
import { countFrequencies, type SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { mapValues } from '../../features/template.ts';
import { LIMITS } from '../../limits.ts';
import { hasChunkTags, parseTags } from '../../tags/schemes.ts';
import { matchNames, requireKnownName } from '../../text/names.ts';
import type { ReadOptions } from '../types.ts';
import type { Tokens } from './tokens.ts';

export type NamedColumns = ReadonlyMap<string, SymbolicColumn>;

export interface ColumnRoles {
  /** One per column of the file. */
  readonly names: readonly string[];
  readonly columnsByName: NamedColumns;
  readonly target: string;
  /** The columns from which features are built. */
  readonly attributes: readonly string[];
}

const ENTITY_NAME = /^((ner|ne|entity)([_-]?(tag|label)s?)?|tags?|labels?)$/i;
const POS_NAME = /^([cux]?pos([_-]?tags?)?)$/i;
const CHUNK_NAME = /^chunks?([_-]?tags?)?$/i;
/** Morphological annotations, each of which leaks the others. */
const MORPHOLOGY_NAME = /pos|lemma|feat|morph/i;
const UNSPECIFIED = '_';

/** Whether at least 90% of `cells` are chunk tags. `counts` gives each cell's frequency, by default 1. */
export function areChunkTags(cells: readonly string[], counts?: ArrayLike<number>): boolean {
  const labels = [...new Set(cells)];
  // Single letters are ambiguous, unless they are the B, I and O of a chunker.
  if (!labels.some((label) => /^o$|.[-_:.]|[-_:.]./i.test(label)) || !hasChunkTags(labels)) return false;
  const tags = parseTags(labels);
  const unmarkedLabels = new Set(labels.filter((label, code) => tags[code].type === label));
  const balance = cells.reduce(
    (sum, cell, index) => sum + (counts?.[index] ?? 1) * (unmarkedLabels.has(cell) ? -9 : 1),
    0,
  );
  return balance >= 0;
}

function isChunkTagColumn(column: SymbolicColumn): boolean {
  return column.size <= LIMITS.classes && areChunkTags(column.values, countFrequencies(column));
}

function isUnspecified({ values }: SymbolicColumn): boolean {
  return values.every((value) => value === UNSPECIFIED);
}

/** Whether `inner` marks a few entities nested in those of `outer`, as GermEval's last column does. */
function isNested(inner: SymbolicColumn, outer: SymbolicColumn): boolean {
  const [innerTags, outerTags] = [parseTags(inner.values), parseTags(outer.values)];
  const types = new Set(outerTags.map(({ type }) => type));
  let [innerCount, outerCount, nestedCount] = [0, 0, 0];
  inner.codes.forEach((code, row) => {
    const { type } = innerTags[code];
    const isInOuter = outerTags[outer.codes[row]].type !== undefined;
    innerCount += Number(type !== undefined);
    outerCount += Number(isInOuter);
    nestedCount += Number(isInOuter && type !== undefined && types.has(type));
  });
  return 2 * innerCount < outerCount && nestedCount >= 0.8 * innerCount;
}

/** The index of the last column of chunk tags that is not nested in an earlier one, or -1. */
function findChunkTagColumn(columns: readonly SymbolicColumn[], isNumbered?: boolean): number {
  const chunkTagColumns = columns.filter(isChunkTagColumn);
  // A column of only O is a nested level in GermEval, which has an id column; elsewhere it is a text without entities.
  const isNestedColumn = (column: SymbolicColumn, columnIndex: number): boolean =>
    (isNumbered === true || column.size > 1) &&
    chunkTagColumns.slice(0, columnIndex).some((outer) => isNested(column, outer));
  return columns.indexOf(
    chunkTagColumns.findLast((column, columnIndex) => !isNestedColumn(column, columnIndex))!,
  );
}

/** The index of the column that is most likely the target. */
export function guessTargetIndex({ columns, names, isNumbered }: Tokens): number {
  const lastIndex = columns.length - 1;
  if (names) {
    const isCandidate = (columnIndex: number): boolean =>
      names[columnIndex] !== 'word' && !isUnspecified(columns[columnIndex]);
    const findByName = (pattern: RegExp): number =>
      names.findIndex((name, columnIndex) => pattern.test(name) && isCandidate(columnIndex));
    const candidateIndexes = [
      findByName(ENTITY_NAME),
      findChunkTagColumn(columns, isNumbered),
      findByName(POS_NAME),
    ];
    return candidateIndexes.find((columnIndex) => columnIndex >= 0 && isCandidate(columnIndex)) ?? lastIndex;
  }
  const firstIndex = Number(isNumbered ?? 0);
  const chunkTagIndex = findChunkTagColumn(columns, isNumbered);
  const [firstColumn, lastColumn] = [columns[firstIndex], columns[lastIndex]];
  // A tag set is far smaller than a vocabulary.
  const tagsComeFirst =
    chunkTagIndex < 0
      ? lastIndex === firstIndex + 1 && lastColumn.size >= Math.max(20, 4 * firstColumn.size)
      : chunkTagIndex === firstIndex;
  if (tagsComeFirst) return firstIndex;
  const lastIsOtherTagSet =
    !isNumbered && !isChunkTagColumn(lastColumn) && lastColumn.values.some((value) => isNaN(Number(value)));
  return chunkTagIndex < 0 || lastIsOtherTagSet ? lastIndex : chunkTagIndex;
}

/**
 * The file's column names, or else defaults: apart from the id and tag columns, the first is `word`, and the second is
 * `pos` unless both `word` and the tag precede it.
 */
export function inferColumnNames(
  { columns, names, isNumbered }: Tokens,
  tagIndex: number,
): readonly string[] {
  const defaultNames = [...(isNumbered ? ['id'] : []), 'word', 'pos'];
  const isTrailingColumn = (columnIndex: number): boolean =>
    columnIndex > tagIndex && !defaultNames.includes('word');
  return (
    names ??
    columns.map((_, columnIndex) =>
      columnIndex === tagIndex
        ? 'tag'
        : ((isTrailingColumn(columnIndex) ? undefined : defaultNames.shift()) ?? `column${columnIndex + 1}`),
    )
  );
}

/** Extracts chunk tags from a treebank's `KEY=VALUE|…` annotations, such as `name=B-PER`, as columns. */
function extractMiscColumns(misc: SymbolicColumn): [string, SymbolicColumn][] {
  const keys = new Set(
    misc.values.flatMap((annotations) => annotations.match(/(?<=^|\|)[^|=]+(?==[BI][-_])/g) ?? []),
  );
  const getAnnotation = (annotations: string, key: string): string =>
    annotations
      .split('|')
      .find((annotation) => annotation.startsWith(`${key}=`))
      ?.slice(key.length + 1) ?? 'O';
  return [...keys]
    .slice(0, 10)
    .map((key) => [key, mapValues(misc, (annotations) => getAnnotation(annotations, key))]);
}

/**
 * The columns by name. If `names` come from the file, a column of only `_` is omitted, and the first part-of-speech
 * column gets the alias `pos`, its name in any other corpus.
 */
export function indexColumnsByName(tokens: Tokens, names: readonly string[]): NamedColumns {
  const entries = names.map((name, columnIndex) => [name, tokens.columns[columnIndex]] as const);
  if (names !== tokens.names) return new Map(entries);
  const specifiedEntries = entries.filter(([name, column]) => name === 'word' || !isUnspecified(column));
  const posEntry = specifiedEntries.find(([name]) => POS_NAME.test(name));
  const miscEntries = specifiedEntries.flatMap(([name, column]) =>
    name === 'misc' ? extractMiscColumns(column) : [],
  );
  return new Map([...miscEntries, ...(posEntry ? [['pos', posEntry[1]] as const] : []), ...specifiedEntries]);
}

/** The column name that matches `name`, exactly or else case-insensitively. */
export function resolveColumnName(
  path: string,
  columnsByName: NamedColumns,
  names: readonly string[],
  name: string,
): string {
  const knownNames = [...new Set([...columnsByName.keys(), ...names])];
  const resolvedName = knownNames.includes(name)
    ? name
    : (knownNames.find((knownName) => knownName.toLowerCase() === name.toLowerCase()) ??
      requireKnownName('column', name, knownNames));
  if (columnsByName.has(resolvedName)) return resolvedName;
  throw new InputError(
    `${path}: the column "${resolvedName}" holds nothing but ${UNSPECIFIED}. Name another with --target.`,
  );
}

/** A published corpus has many annotations that new text lacks, or that leak `target`. These attributes do neither. */
function listDefaultAttributes(columnsByName: NamedColumns, target: string): string[] {
  if (MORPHOLOGY_NAME.test(target)) return ['word'];
  return [
    'word',
    ...(columnsByName.has('pos') ? ['pos'] : []),
    ...[...columnsByName.keys()].filter((name) => CHUNK_NAME.test(name)),
  ];
}

function checkWords(path: string, words: SymbolicColumn): void {
  if (isChunkTagColumn(words))
    throw new InputError(`${path} has tags where its words should be. Name its columns with --columns.`);
  if (words.values.every((word) => /^".*"$/.test(word)))
    throw new InputError(`${path} has quotes around every word. Save it without them.`);
}

export function assignRoles(path: string, tokens: Tokens, options: ReadOptions): ColumnRoles {
  const { columns: explicitNames } = options;
  const columnCount = tokens.columns.length;
  if (columnCount - Number(tokens.isNumbered ?? 0) < 2 && !explicitNames)
    throw new InputError(`${path} has no column of tags; a corpus needs a tag for each word`);
  if (
    explicitNames &&
    (explicitNames.length !== columnCount ||
      new Set(explicitNames).size !== columnCount ||
      !explicitNames.includes('word'))
  )
    throw new InputError(`--columns needs ${columnCount} different names for ${path}, one of them "word"`);
  const targetIndex = guessTargetIndex(tokens);
  const names = explicitNames ?? inferColumnNames(tokens, targetIndex);
  const columnsByName = indexColumnsByName(tokens, names);
  if (!explicitNames) checkWords(path, columnsByName.get('word')!);
  const defaultTarget =
    names[targetIndex] === 'word'
      ? (names.findLast((name) => name !== 'word') ?? 'word')
      : names[targetIndex];
  const target = resolveColumnName(path, columnsByName, names, options.target ?? defaultTarget);

  // Columns after the tag, such as nested entities or the annotator's name, tend to leak it.
  const isFeature = (name: string, columnIndex: number): boolean =>
    name === 'word' ||
    ((columnIndex > 0 || !tokens.isNumbered) &&
      (explicitNames !== undefined || columnIndex <= targetIndex || targetIndex < names.indexOf('word')));
  const candidates =
    names === tokens.names ? listDefaultAttributes(columnsByName, target) : names.filter(isFeature);
  const knownNames = [...new Set([...names, ...columnsByName.keys()])];
  const excludedNames = [
    target,
    ...matchNames('column', options.ignore ?? [], knownNames).map((columnIndex) => knownNames[columnIndex]),
  ];
  const attributes = candidates.filter(
    (name) =>
      !excludedNames.some((excludedName) => columnsByName.get(excludedName) === columnsByName.get(name)),
  );
  if (!attributes.includes('word')) throw new InputError('The word column cannot be ignored or predicted');
  return { names, columnsByName, target, attributes };
}
