import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { TokenCollector, type Tokens } from './tokens.ts';

/** A corpus in memory. A token is a word, or the columns that it would have in a CoNLL file. */
export type Sentences = readonly (readonly (string | readonly string[])[])[];

export const SENTENCES_NAME = '(sentences in memory)';

function isField(field: unknown): field is string {
  return typeof field === 'string' && field !== '' && !/[\t\n\r]/.test(field);
}

/** `sentences` form one document; empty sentences are skipped. */
export function collectSentenceTokens(sentences: Sentences): Tokens {
  const toFields = (token: unknown): unknown[] => (Array.isArray(token) ? token : [token]);
  const columnCount = toFields(
    sentences.find((sentence) => Array.isArray(sentence) && sentence.length > 0)?.[0],
  ).length;
  const collector = new TokenCollector(SENTENCES_NAME, columnCount);
  sentences.forEach((sentence, index) => {
    const createError = (message: string): InputError => new InputError(`Sentence ${index + 1} ${message}`);
    if (!Array.isArray(sentence)) throw createError('is not an array of tokens');
    checkLimit('rows', collector.rowCount + sentence.length, SENTENCES_NAME);
    collector.startSentence();
    for (const fields of sentence.map(toFields)) {
      if (fields.length !== columnCount) throw createError(`has a token without ${columnCount} columns`);
      if (!fields.every(isField))
        throw createError('has a token that is empty, not text, or holds a tab or line break');
      collector.add(fields);
    }
  });
  return collector.finish();
}
