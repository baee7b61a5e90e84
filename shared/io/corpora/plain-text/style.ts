// Corpora differ in tokenization: `don't` or `do n't`, `St.` or `St .`, words or characters. A tagger is most accurate
// on the tokenization that it was trained on, so the style is inferred from the training corpus.
import { countFrequencies, type SymbolicColumn } from '../../../data/dataset.ts';

/** Stored as JSON in a model file, so the field names are fixed. */
export interface TokenStyle {
  /** Atomic tokens: those with punctuation that the corpus does not split, such as `St.` and `...`. */
  readonly whole: readonly string[];
  /** Punctuation marks at which the corpus does not split a word, such as the hyphen. */
  readonly joiners: readonly string[];
  /** Tokens with an apostrophe that the corpus splits from a word, such as `n't` and `l'`; longest first. */
  readonly clitics: readonly string[];
  /** The corpus has no curly quotes. */
  readonly straightQuotes: boolean;
  /** Nearly every token is one character, as in many Chinese corpora. */
  readonly characters: boolean;
}

type Counts = ReadonlyMap<string, number>;

const JOINERS = ['-', '/', '&', '@'];
const MAX_CLITIC_COUNT = 50;

function countTokens(counts: Counts, predicate: (word: string) => boolean): number {
  let total = 0;
  for (const [word, count] of counts) if (predicate(word)) total += count;
  return total;
}

/** Per word, how often the next token is a period. */
function countFollowingPeriods({ codes, values }: SymbolicColumn): Counts {
  const periodCode = values.indexOf('.');
  const counts = new Map<string, number>();
  for (let row = 1; row < codes.length; row++) {
    if (codes[row] !== periodCode) continue;
    const word = values[codes[row - 1]];
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

function findClitics(punctuatedCounts: Counts): string[] {
  const candidates = [...punctuatedCounts].filter(([word]) =>
    /^(\p{L}?['’]\p{L}{1,2}|\p{L}{1,5}['’])$/u.test(word),
  );
  const countAttached = (clitic: string): number =>
    countTokens(
      punctuatedCounts,
      (word) => word !== clitic && (word.endsWith(clitic) || word.startsWith(clitic)),
    );
  return candidates
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_CLITIC_COUNT)
    .flatMap(([clitic, count]) => (count > 1 && count > countAttached(clitic) ? [clitic] : []))
    .sort((a, b) => b.length - a.length);
}

export function learnTokenStyle(words: SymbolicColumn): TokenStyle {
  const counts = new Map(Array.from(countFrequencies(words), (count, code) => [words.values[code], count]));
  const punctuatedCounts = new Map([...counts].filter(([word]) => /[\p{P}\p{S}]/u.test(word)));
  const periodCounts = countFollowingPeriods(words);
  // A word that includes its period only once, or no more often than a period follows it, is not an abbreviation.
  const isAtomicToken = (word: string, count: number): boolean =>
    word.length > 1 &&
    !(
      word.endsWith('.') &&
      /\p{L}{2}|\d/u.test(word.slice(-3, -1)) &&
      count <= Math.max(1, periodCounts.get(word.slice(0, -1)) ?? 0)
    );
  // A mark may often be a separate token, as a dash is, in a corpus that never splits a word at it.
  const isJoiner = (mark: string): boolean =>
    2 * countTokens(punctuatedCounts, (word) => word.slice(1, -1).includes(mark)) >= (counts.get(mark) ?? 0);
  return {
    whole: [...punctuatedCounts].flatMap(([word, count]) => (isAtomicToken(word, count) ? [word] : [])),
    joiners: JOINERS.filter(isJoiner),
    clitics: findClitics(punctuatedCounts),
    straightQuotes: countTokens(punctuatedCounts, (word) => /[‘’“”]/.test(word)) === 0,
    characters: countTokens(counts, (word) => /^.$/su.test(word)) > 0.95 * words.codes.length,
  };
}
