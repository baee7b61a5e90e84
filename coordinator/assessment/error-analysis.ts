// The most frequent tag confusions, with contexts from which a user can write correction rules.
import { getLabels } from '../../shared/data/dataset.ts';
import { getAttributeColumn } from '../../shared/features/window.ts';
import type { Tagging } from '../../shared/stages/rules.ts';
import { findSequenceBreaks } from '../../shared/tags/chunks.ts';

/** Words and how often each occurs, the commonest first. */
export type WordCounts = readonly (readonly [word: string, tokens: number])[];

export interface Confusion {
  readonly gold: string;
  readonly predicted: string;
  readonly tokens: number;
  /** The mistaken words, and the words just before and just after them. */
  readonly words: WordCounts;
  readonly before: WordCounts;
  readonly after: WordCounts;
  readonly examples: readonly TokenContext[];
}

export interface TokenContext {
  readonly left: readonly string[];
  readonly word: string;
  readonly right: readonly string[];
}

const CONTEXT_WORD_COUNT = 4;
const MAX_LISTED_WORDS = 5;
const EXAMPLE_COUNT = 3;

function* findErrors({ data, rows, predicted }: Tagging): Generator<[tags: string, context: TokenContext]> {
  const labels = getLabels(data);
  const { codes, values } = getAttributeColumn(data, 'word');
  const breaks = findSequenceBreaks(rows, data.sentences);
  const getWords = (from: number, to: number): string[] =>
    Array.from(rows.subarray(from, to), (row) => values[codes[row]]);
  for (let index = 0; index < rows.length; index++) {
    const gold = labels.codes[rows[index]];
    if (gold === predicted[index]) continue;
    let [start, end] = [index, index + 1];
    while (index - start < CONTEXT_WORD_COUNT && !breaks[start]) start--;
    while (end - index <= CONTEXT_WORD_COUNT && breaks[end] === 0) end++;
    const [word, ...right] = getWords(index, end);
    const tagPair = `${labels.values[gold]}\n${labels.values[predicted[index]]}`;
    yield [tagPair, { left: getWords(start, index), word, right }];
  }
}

function countTopWords(words: readonly (string | undefined)[]): WordCounts {
  const counts = new Map<string, number>();
  for (const word of words) if (word !== undefined) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_LISTED_WORDS);
}

function describeConfusion(tagPair: string, contexts: readonly TokenContext[]): Confusion {
  const [gold, predicted] = tagPair.split('\n');
  // Examples from all over the text tell more than three from one article.
  const stride = Math.ceil(contexts.length / EXAMPLE_COUNT);
  return {
    gold,
    predicted,
    tokens: contexts.length,
    words: countTopWords(contexts.map(({ word }) => word)),
    before: countTopWords(contexts.map(({ left }) => left.at(-1))),
    after: countTopWords(contexts.map(({ right }) => right.at(0))),
    examples: contexts.filter((_, index) => index % stride === 0),
  };
}

export function analyseErrors(taggings: readonly Tagging[], maxCount: number): Confusion[] {
  const contextsByTagPair = new Map<string, TokenContext[]>();
  for (const tagging of taggings) {
    for (const [tagPair, context] of findErrors(tagging)) {
      contextsByTagPair.getOrInsertComputed(tagPair, () => []).push(context);
    }
  }
  return [...contextsByTagPair]
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, maxCount)
    .map(([tagPair, contexts]) => describeConfusion(tagPair, contexts));
}
