// Splits plain text into sentences of tokens.
import { checkLimit } from '../../../limits.ts';
import { GrowableArray, SymbolicColumnBuilder } from '../../input/growable-array.ts';
import type { Tokens } from '../tokens.ts';
import type { Tokenizer } from './tokenizer.ts';

export interface TextTokens extends Tokens {
  /** Per token, its start and end offsets in the text. */
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** After a line of at least this length, a line break is treated as wrapping, not as the end of a sentence. */
const MIN_WRAPPED_LINE_LENGTH = 50;
const SENTENCE_TERMINATOR = /^[\p{Sentence_Terminal}…]+$/u;
const CLOSING_PUNCTUATION = /^["'\p{Pe}\p{Pf}]+$/u;

/** Detects sentence starts from each token and the whitespace before it. */
class SentenceSplitter {
  private hasSentenceEnded = false;
  private lineLength = 0;

  startsSentence(token: string, whitespace: string): boolean {
    const lineBreakCount =
      whitespace.length === 0 || whitespace === ' '
        ? 0
        : whitespace.split(/\r\n|[\n\r\f\u2028\u2029]/).length - 1;
    const isTerminator = SENTENCE_TERMINATOR.test(token);
    const isTrailingPunctuation = whitespace === '' && (isTerminator || CLOSING_PUNCTUATION.test(token));
    const isAfterShortLine = lineBreakCount > 0 && this.lineLength < MIN_WRAPPED_LINE_LENGTH;
    const isSentenceStart =
      lineBreakCount > 1 ||
      ((this.hasSentenceEnded || isAfterShortLine) && !isTrailingPunctuation && !/^[\p{Ll},;:]/u.test(token));
    this.hasSentenceEnded = isTerminator || (this.hasSentenceEnded && isTrailingPunctuation);
    this.lineLength = token.length + (lineBreakCount > 0 ? 0 : this.lineLength + whitespace.length);
    return isSentenceStart;
  }
}

/** `text` is treated as one document. It may contain no tokens. */
export function tokenizeText(name: string, text: string, tokenizer: Tokenizer): TextTokens {
  const words = new SymbolicColumnBuilder('word');
  const [starts, ends, sentences] = [0, 1, 2].map(() => new GrowableArray<Uint32Array>(Uint32Array));
  const splitter = new SentenceSplitter();
  const tokenCache = new Map<string, string[]>();
  let end = 0;
  for (const { 0: rawText, index } of text.matchAll(/[^\s\u200b]+/g)) {
    const tokens = tokenCache.getOrInsertComputed(rawText, () => tokenizer.split(rawText));
    let start = index;
    for (const token of tokens) {
      if (splitter.startsSentence(token, text.slice(end, start)) || starts.length === 0)
        sentences.push(starts.length);
      words.push(token);
      starts.push(start);
      ends.push((start = end = start + token.length));
    }
    checkLimit('rows', starts.length, name);
  }
  const rowCount = starts.length;
  sentences.push(rowCount);
  return {
    rowCount,
    columns: [words.finish()],
    sentences: sentences.finish(),
    starts: starts.finish(),
    ends: ends.finish(),
  };
}
