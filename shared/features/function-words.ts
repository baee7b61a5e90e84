import { createRequire } from 'node:module';
import { countFrequencies, type SymbolicColumn } from '../data/dataset.ts';
import { createUnknownNameError } from '../text/names.ts';

export interface FunctionWords {
  /** A language code or a file path, for the data summary. */
  readonly origin: string;
  readonly words: string[];
}

/** The lists of the `stopword` package, by ISO 639-3 code. */
function loadStopwordLists(): [code: string, words: string[]][] {
  // Importing it as an ES module would scan all its source for exports, which takes longer than running it.
  const moduleExports = createRequire(import.meta.url)('stopword') as Record<string, string[]>;
  return Object.entries(moduleExports).filter(([code]) => /^[a-z]{3}([A-Z]|$)/.test(code));
}

/** The list for a language given by its ISO code (`nl`, `nld`) or English name. */
export function getFunctionWords(language: string): FunctionWords {
  const lists = loadStopwordLists();
  const englishNames = new Intl.DisplayNames('en', { type: 'language' });
  const listLanguageNames = (code: string): string[] => {
    const baseCode = code.slice(0, 3);
    return [code, new Intl.Locale(baseCode).language, englishNames.of(baseCode) ?? baseCode];
  };
  const lowercaseLanguage = language.toLowerCase();
  const match = lists.find(([code]) =>
    listLanguageNames(code).some((name) => name.toLowerCase() === lowercaseLanguage),
  );
  if (match) return { origin: match[0], words: match[1] };
  throw createUnknownNameError(
    'language',
    language,
    lists.flatMap(([code]) => listLanguageNames(code)),
  );
}

/** The stopword list that covers the most tokens. It does not depend on the tags. */
export function detectFunctionWords(tokens: SymbolicColumn): FunctionWords {
  const counts = countFrequencies(tokens);
  // Some lists contain punctuation and digits, which do not identify a language.
  const frequencies = new Map<string, number>();
  tokens.values.forEach(
    (word, code) => counts[code] > 1 && /\p{L}/u.test(word) && frequencies.set(word, counts[code]),
  );
  let best = { origin: 'none', words: [] as string[], coveredTokenCount: 0 };
  for (const [origin, words] of loadStopwordLists()) {
    const coveredTokenCount = [...new Set(words)].reduce(
      (sum, word) => sum + (frequencies.get(word) ?? 0),
      0,
    );
    if (coveredTokenCount > best.coveredTokenCount) best = { origin, words, coveredTokenCount };
  }
  return best;
}
