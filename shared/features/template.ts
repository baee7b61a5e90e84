import { mapCodes } from '../data/concat.ts';
import { Dictionary, createSymbolicColumn, type SymbolicColumn } from '../data/dataset.ts';

/** Tokens and their annotations. It excludes the target tags, so that no feature can leak them. */
export interface Corpus {
  readonly rowCount: number;
  /** Per-token columns by name: `word`, and any other columns of the file, such as `pos`. */
  readonly attributes: ReadonlyMap<string, SymbolicColumn>;
  /** The first row of each sentence, then `rowCount`. */
  readonly sentences: Uint32Array;
  /** Per row, its document, numbered from 0; absent if the file marks none. */
  readonly documents?: Uint32Array;
}

/** A user-supplied map from words to values: a cluster, a class, or a membership flag. */
export interface Lexicon {
  readonly name: string;
  readonly words: readonly string[];
  /** One per word. */
  readonly values: readonly string[];
  /** The values are paths in a binary tree, as Brown clusters are, so their prefixes are coarser clusters. */
  readonly hierarchical: boolean;
}

/** The settings that determine a corpus's features. JSON-serializable and self-contained: it refers to no file. */
export interface FeatureSettings {
  readonly featureSet: string;
  /** How many words to the left and to the right of the focus word. */
  readonly window: readonly [left: number, right: number];
  /** The names of the corpus's attributes. */
  readonly attributes: readonly string[];
  /** In lower case. */
  readonly functionWords: readonly string[];
  readonly lexicons?: readonly Lexicon[];
}

/** A property of a token. It gives one feature per window offset, such as `suffix_L1`. */
export interface Template {
  readonly name: string;
  /** Offsets from the focus word; by default, every offset of the window. */
  readonly offsets?: readonly number[];
  /** The value for each token. It is called at most once per corpus, and only if a feature needs it. */
  compute(corpus: Corpus): SymbolicColumn;
}

export type FeatureSet = (settings: FeatureSettings) => Template[];

/** The value of every feature beyond the ends of a sentence. No token can contain a line break. */
export const PADDING = '\n';

/** Padding in exported instances, in the notation of the thesis. */
export const EXPORTED_PADDING = '-EMPTY-';

export const FLAG_VALUES = ['NO', 'YES'];

/** A column with `mapValue` applied to each cell, at the cost of one call per distinct value. */
export function mapValues(column: SymbolicColumn, mapValue: (value: string) => string): SymbolicColumn {
  const dictionary = new Dictionary();
  const newCodes = new Uint32Array(column.size);
  for (let code = 0; code < column.size; code++)
    newCodes[code] = dictionary.add(mapValue(column.values[code]));
  return mapCodes(column, newCodes, dictionary.values);
}

export function getWords(corpus: Corpus): SymbolicColumn {
  return corpus.attributes.get('word')!;
}

/** A template that depends on the word alone. */
export function createWordTemplate(name: string, mapValue: (word: string) => string): Template {
  return { name, compute: (corpus) => mapValues(getWords(corpus), mapValue) };
}

/** A boolean template that depends on the word alone. */
export function createWordFlagTemplate(name: string, predicate: (word: string) => boolean): Template {
  const computeColumn = (corpus: Corpus): SymbolicColumn => {
    const words = getWords(corpus);
    const flags = new Uint32Array(words.size).map((_, code) => Number(predicate(words.values[code])));
    return mapCodes(words, flags, FLAG_VALUES);
  };
  return { name, compute: computeColumn };
}

/** A boolean template that depends on a token's context. `setFlags` sets `flags` to 1 in the rows where it is true. */
export function createTokenFlagTemplate(
  name: string,
  setFlags: (corpus: Corpus, flags: Uint8Array) => void,
): Template {
  const computeColumn = (corpus: Corpus): SymbolicColumn => {
    const flags = new Uint8Array(corpus.rowCount);
    setFlags(corpus, flags);
    return createSymbolicColumn(name, flags, FLAG_VALUES);
  };
  return { name, compute: computeColumn };
}
