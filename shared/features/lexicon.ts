import { memoizeByObject } from '../util/memoize.ts';
import { mapValues, getWords, type Lexicon, type Template } from './template.ts';

/** The value of a word that is not in the lexicon. No lexicon value is empty, so it cannot collide. */
export const UNLISTED = '';
const PATH_PREFIX_LENGTHS = [4, 6, 10];

type Lookup = (word: string) => string;

/** A lookup function that tries an exact match first, then a case-insensitive one. */
export const getLexiconLookup = memoizeByObject((lexicon: Lexicon): Lookup => {
  const exactValues = new Map<string, string>();
  const lowercaseValues = new Map<string, string>();
  lexicon.words.forEach((word, index) => {
    exactValues.set(word, lexicon.values[index]);
    const lowercaseWord = word.toLowerCase();
    if (lowercaseWord !== word && !lowercaseValues.has(lowercaseWord))
      lowercaseValues.set(lowercaseWord, lexicon.values[index]);
  });
  return (word) =>
    exactValues.get(word) ??
    exactValues.get(word.toLowerCase()) ??
    lowercaseValues.get(word.toLowerCase()) ??
    UNLISTED;
});

export function createLexiconTemplates(lexicon: Lexicon): Template[] {
  const name = `lex_${lexicon.name}`;
  const computeColumn: Template['compute'] = (corpus) =>
    mapValues(getWords(corpus), getLexiconLookup(lexicon));
  const prefixTemplates = PATH_PREFIX_LENGTHS.map((bitCount): Template => ({
    name: `${name}_${bitCount}bits`,
    offsets: [-1, 0, 1],
    compute: (corpus) => mapValues(computeColumn(corpus), (path) => path.slice(0, bitCount)),
  }));
  return [{ name, compute: computeColumn }, ...(lexicon.hierarchical ? prefixTemplates : [])];
}
