// One boolean feature per seed list: whether the word is part of a listed name.
import { createSymbolicColumn, type Dataset, type SymbolicColumn } from '../data/dataset.ts';
import { FLAG_VALUES } from '../features/template.ts';
import { getAttributeColumn } from '../features/window.ts';
import { TEST, TRAIN, type Split } from '../folds/split.ts';
import { memoizeByObject } from '../util/memoize.ts';
import { getGoldEntities } from './columns.ts';
import { getSeedFeatureName, type SeedList } from './stages.ts';

/**
 * Per name, a bit mask of the sources that contain it. Prefixes of names are included with a mask of 0, so that
 * matching can stop early.
 */
type NameIndex = Map<string, number>;

/** The bit of a list's `entries`, which every row may match. Higher bits represent folds of the training rows. */
const LIST_ENTRY_BIT = 1;
const ALL_SOURCES = -1;

/** Punctuation becomes separate tokens, so that "St. John's" matches regardless of the corpus's tokenization. */
function tokenizeName(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+|\S/gu) ?? [];
}

function addName(index: NameIndex, name: string, sourceBit: number): void {
  let key = '';
  for (const token of tokenizeName(name)) if (!index.has((key += ` ${token}`))) index.set(key, 0);
  if (key) index.set(key, index.get(key)! | sourceBit);
}

const getEntryIndex = memoizeByObject((list: SeedList): NameIndex => {
  const index: NameIndex = new Map();
  for (const name of list.entries) addName(index, name, LIST_ENTRY_BIT);
  return index;
});

/** Per word of a dictionary, the text that it appends to a key of a `NameIndex`. */
const getWordKeys = memoizeByObject((words: readonly string[]) =>
  words.map((word) => ` ${tokenizeName(word).join(' ')}`),
);

/** Flags the longest name that starts at each word, and continues after that name. */
function markNames(
  data: Dataset,
  indexes: readonly NameIndex[],
  getSourceMask: (row: number) => number,
): Uint8Array {
  const { codes, values } = getAttributeColumn(data, 'word');
  const keys = getWordKeys(values);
  const sentences = data.sentences!;
  const isNamePrefix = (key: string): boolean => indexes.some((index) => index.has(key));
  const canStartName = keys.map(isNamePrefix);
  const findLongestMatchEnd = (start: number, limit: number): number => {
    let end = start;
    for (let row = start, key = ''; row < limit && isNamePrefix((key += keys[codes[row]])); row++) {
      if (indexes.some((index) => (index.get(key) ?? 0) & getSourceMask(start))) end = row + 1;
    }
    return end;
  };
  const flags = new Uint8Array(data.rows);
  for (let sentenceIndex = 1; sentenceIndex < sentences.length; sentenceIndex++) {
    for (let row = sentences[sentenceIndex - 1]; row < sentences[sentenceIndex]; row++) {
      if (!canStartName[codes[row]] || flags[row]) continue;
      flags.fill(1, row, findLongestMatchEnd(row, sentences[sentenceIndex]));
    }
  }
  return flags;
}

/** The entities of `entityType` among the training rows, each with its first row. */
function listTrainingNames(data: Dataset, split: Split, entityType: string): { name: string; row: number }[] {
  const { codes, values } = getAttributeColumn(data, 'word');
  return getGoldEntities(data)
    .filter(({ start, type }) => type === entityType && split[start] === TRAIN)
    .map(({ start, end }) => ({
      name: Array.from(codes.subarray(start, end), (code) => values[code]).join(' '),
      row: start,
    }));
}

/** The feature column for `list.entries`. */
export function computeSeedColumn(data: Dataset, list: SeedList): SymbolicColumn {
  const flags = markNames(data, [getEntryIndex(list)], () => LIST_ENTRY_BIT);
  return createSymbolicColumn(getSeedFeatureName(list), flags, FLAG_VALUES);
}

/**
 * The feature columns of lists that include entities from the training rows of `split`. Other rows match every name. A
 * training row matches only names from the other `folds`: if every training entity were listed, a learner would overfit
 * to the lists.
 */
export function computeLearnedSeedColumns(
  data: Dataset,
  lists: readonly SeedList[],
  split: Split,
  folds: readonly Split[],
): SymbolicColumn[] {
  const foldBits = new Int32Array(data.rows);
  folds.forEach((fold, foldIndex) => {
    for (let row = 0; row < data.rows; row++) if (fold[row] === TEST) foldBits[row] = 2 << foldIndex;
  });
  return lists.map((list) => {
    const learnedIndex: NameIndex = new Map();
    for (const { name, row } of listTrainingNames(data, split, list.name))
      addName(learnedIndex, name, foldBits[row]);
    const flags = markNames(data, [getEntryIndex(list), learnedIndex], (row) => ALL_SOURCES ^ foldBits[row]);
    return createSymbolicColumn(getSeedFeatureName(list), flags, FLAG_VALUES);
  });
}

/** `list` with the entities of the training rows added to its `entries`, as a model stores it. */
export function mergeTrainingNames(data: Dataset, list: SeedList, split: Split): SeedList {
  const learnedNames = list.fromTraining
    ? listTrainingNames(data, split, list.name).map(({ name }) => name)
    : [];
  return { name: list.name, entries: [...new Set([...list.entries, ...learnedNames])] };
}
