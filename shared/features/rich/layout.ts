// Positional relations between tokens: within a sentence, a run of capitalised words, and a document.
import type { SymbolicColumn } from '../../data/dataset.ts';
import { mapValues, getWords, type Corpus } from '../template.ts';
import { NO_ROW, type Links } from './columns.ts';

/**
 * A longer document, or a corpus without document markers, is divided into passages of about this many tokens.
 * Document-level features then depend little on the size of the file.
 */
const PASSAGE_TOKEN_COUNT = 5000;

export interface Layout {
  readonly rowCount: number;
  /** The words in lower case, with every digit as 0. */
  readonly lowercaseWords: SymbolicColumn;
  /** The neighbours within the sentence. */
  readonly previous: Links;
  readonly next: Links;
  /** For a word with a capital: the first and last row of its run of such words, and the rows adjacent to that run. */
  readonly runFirst: Links;
  readonly runLast: Links;
  readonly runBefore: Links;
  readonly runAfter: Links;
  /** Per token, the first row in its passage that has the same value of `lowercaseWords`. */
  readonly firstOccurrence: Links;
}

function linkNeighbours({ rowCount, sentences }: Corpus): [previous: Links, next: Links] {
  const previous = new Int32Array(rowCount).map((_, row) => row - 1);
  const next = previous.map((row) => row + 2);
  for (let sentence = 1; sentence < sentences.length; sentence++) {
    previous[sentences[sentence - 1]] = next[sentences[sentence] - 1] = NO_ROW;
  }
  return [previous, next];
}

function findCapitalisedRuns(
  words: SymbolicColumn,
  previous: Links,
  next: Links,
): [first: Links, last: Links] {
  const hasCapital = words.values.map((word) => /[\p{Lu}\p{Lt}]/u.test(word));
  const first = new Int32Array(previous.length).fill(NO_ROW);
  const last = first.slice();
  const extendRun = (ends: Links, row: number, neighbour: number): void => {
    if (!hasCapital[words.codes[row]]) return;
    ends[row] = neighbour !== NO_ROW && ends[neighbour] !== NO_ROW ? ends[neighbour] : row;
  };
  for (let row = 0; row < first.length; row++) extendRun(first, row, previous[row]);
  for (let row = last.length - 1; row >= 0; row--) extendRun(last, row, next[row]);
  return [first, last];
}

function findPassageStarts({ rowCount, sentences, documents }: Corpus): number[] {
  const starts = [0];
  for (const row of sentences.subarray(1, -1)) {
    const startsDocument = documents !== undefined && documents[row] !== documents[row - 1];
    if (startsDocument || row - starts[starts.length - 1] >= PASSAGE_TOKEN_COUNT) starts.push(row);
  }
  return [...starts, rowCount];
}

function findFirstOccurrences({ codes, size }: SymbolicColumn, passageStarts: readonly number[]): Links {
  const firstRowByWord = new Int32Array(size).fill(NO_ROW);
  const firstOccurrence = new Int32Array(codes.length);
  for (let passage = 1; passage < passageStarts.length; passage++) {
    const start = passageStarts[passage - 1];
    for (let row = start; row < passageStarts[passage]; row++) {
      if (firstRowByWord[codes[row]] < start) firstRowByWord[codes[row]] = row;
      firstOccurrence[row] = firstRowByWord[codes[row]];
    }
  }
  return firstOccurrence;
}

export function computeLayout(corpus: Corpus): Layout {
  const lowercaseWords = mapValues(getWords(corpus), (word) => word.toLowerCase().replace(/\p{Nd}/gu, '0'));
  const [previous, next] = linkNeighbours(corpus);
  const [runFirst, runLast] = findCapitalisedRuns(getWords(corpus), previous, next);
  const runBefore = runFirst.map((row) => (row === NO_ROW ? NO_ROW : previous[row]));
  const runAfter = runLast.map((row) => (row === NO_ROW ? NO_ROW : next[row]));
  const passageStarts = findPassageStarts(corpus);
  const firstOccurrence = findFirstOccurrences(lowercaseWords, passageStarts);
  return {
    rowCount: corpus.rowCount,
    lowercaseWords,
    previous,
    next,
    runFirst,
    runLast,
    runBefore,
    runAfter,
    firstOccurrence,
  };
}
