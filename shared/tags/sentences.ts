import type { Dataset, SymbolicColumn } from '../data/dataset.ts';
import { continuesChunk, findSequenceBreaks } from './chunks.ts';
import { parseTags } from './schemes.ts';

/**
 * A corpus lacks sentence breaks if it has fewer than MIN_SENTENCE_COUNT sentences (the default fold count) and their
 * mean length exceeds MAX_SENTENCE_LENGTH.
 */
const MIN_SENTENCE_COUNT = 10;
const MAX_SENTENCE_LENGTH = 100;
/** A short text is divided into at least about this many segments, enough for a holdout and nested folds. */
const MIN_SEGMENT_COUNT = 30;
const MIN_SEGMENT_LENGTH = 5;

/** The position in `rows` at which each sentence starts, then the number of rows. */
export function findSentenceStarts(data: Dataset, rows: Uint32Array): Uint32Array {
  const breaks = findSequenceBreaks(rows, data.sentences);
  const starts: number[] = [];
  for (let position = 0; position < rows.length; position++) if (breaks[position]) starts.push(position);
  return Uint32Array.from([...starts, rows.length]);
}

export function getMaxSentenceLength(starts: Uint32Array): number {
  let maxLength = 0;
  for (let index = 1; index < starts.length; index++)
    maxLength = Math.max(maxLength, starts[index] - starts[index - 1]);
  return maxLength;
}

/**
 * Returns `sentences` unchanged unless the text lacks sentence breaks. In that case, returns the starts of segments
 * from which folds can be built. A segment ends after a sentence terminator or at a maximum length, but never inside an
 * entity.
 */
export function inferSentenceStarts(
  sentences: Uint32Array,
  words: SymbolicColumn,
  labels: SymbolicColumn,
): Uint32Array {
  const [sentenceCount, rowCount] = [sentences.length - 1, labels.codes.length];
  if (
    sentenceCount > 1 &&
    (sentenceCount >= MIN_SENTENCE_COUNT || rowCount <= sentenceCount * MAX_SENTENCE_LENGTH)
  )
    return sentences;
  if (rowCount < MIN_SENTENCE_COUNT * MIN_SEGMENT_LENGTH) return sentences;
  const maxLength = Math.min(MAX_SENTENCE_LENGTH, Math.max(MIN_SEGMENT_LENGTH, rowCount / MIN_SEGMENT_COUNT));
  const isTerminator = words.values.map((word) => /^\p{Sentence_Terminal}+$/u.test(word));
  const tags = parseTags(labels.values);
  const starts = [0];
  for (let row = 1; row < rowCount; row++) {
    const isBoundary = isTerminator[words.codes[row - 1]] || row - starts[starts.length - 1] >= maxLength;
    const isInsideEntity = continuesChunk(tags[labels.codes[row - 1]], tags[labels.codes[row]]);
    if ((isBoundary && !isInsideEntity) || sentences.includes(row)) starts.push(row);
  }
  return Uint32Array.from([...starts, rowCount]);
}
