import { memoizeByObject } from '../../../util/memoize.ts';
import type { TokenStyle } from './style.ts';

/** Intl.Segmenter takes quadratic time in the length of its input, so text without spaces is segmented in chunks. */
const MAX_CHUNK_LENGTH = 500;
/** The maximum number of consecutive segments that are matched against `style.whole`. */
const MAX_ATOMIC_SEGMENT_COUNT = 8;
const URL_PATTERN = /^(?:https?:\/\/|www\.)[!-~]*[\w/]/i;
const WORD_START = /^[\p{L}\p{N}]/u;

/** Segments text at Unicode word boundaries, then joins and splits the segments according to a `TokenStyle`. */
export class Tokenizer {
  private readonly segmenter: Intl.Segmenter;
  private readonly atomicTokens: ReadonlySet<string>;
  private readonly style: TokenStyle;

  constructor(style: TokenStyle) {
    this.style = style;
    // The locale is arbitrary but fixed, so that the tokens do not depend on the system locale.
    this.segmenter = new Intl.Segmenter('en', { granularity: style.characters ? 'grapheme' : 'word' });
    this.atomicTokens = new Set(style.whole);
  }

  /** Tokenizes `rawText`, which has no whitespace. The tokens' lengths sum to its length; quotes may be normalized. */
  split(rawText: string): string[] {
    if (!this.style.characters && /^[A-Za-z0-9]+$/.test(rawText)) return [rawText];
    const text = this.style.straightQuotes ? rawText.replace(/[‘’‚]/g, "'").replace(/[“”„]/g, '"') : rawText;
    const url = this.style.characters ? '' : (URL_PATTERN.exec(text)?.[0] ?? '');
    const tokens = this.joinSegments(this.segmentText(text.slice(url.length))).flatMap((token) =>
      this.splitClitic(token),
    );
    return url ? [url, ...tokens] : tokens;
  }

  private segmentText(text: string): string[] {
    const segments: string[] = [];
    for (let start = 0; start < text.length;) {
      const chunkSegments = Array.from(
        this.segmenter.segment(text.slice(start, start + MAX_CHUNK_LENGTH)),
        ({ segment }) => segment,
      );
      // The last segment may be truncated, so the next chunk starts with it.
      if (start + MAX_CHUNK_LENGTH < text.length && chunkSegments.length > 1) chunkSegments.pop();
      for (const segment of chunkSegments) start += segment.length;
      segments.push(...chunkSegments);
    }
    return segments;
  }

  private joinSegments(segments: readonly string[]): string[] {
    const tokens: string[] = [];
    for (let start = 0; start < segments.length;) {
      const end = Math.max(this.findCompoundEnd(segments, start), this.findAtomicTokenEnd(segments, start));
      tokens.push(segments.slice(start, end).join(''));
      start = end;
    }
    return tokens;
  }

  private findCompoundEnd(segments: readonly string[], start: number): number {
    let end = start + 1;
    if (this.style.characters || !WORD_START.test(segments[start])) return end;
    while (this.style.joiners.includes(segments[end]) && WORD_START.test(segments[end + 1] ?? '')) end += 2;
    return end;
  }

  private findAtomicTokenEnd(segments: readonly string[], start: number): number {
    let end = Math.min(segments.length, start + MAX_ATOMIC_SEGMENT_COUNT);
    while (end > start + 1 && !this.atomicTokens.has(segments.slice(start, end).join(''))) end--;
    return end;
  }

  private splitClitic(token: string): string[] {
    if (this.atomicTokens.has(token)) return [token];
    for (const clitic of this.style.clitics.filter(({ length }) => length < token.length)) {
      const isPrefix = /['’]$/.test(clitic);
      const splitIndex = isPrefix ? clitic.length : token.length - clitic.length;
      const parts = [token.slice(0, splitIndex), token.slice(splitIndex)];
      if (parts[isPrefix ? 0 : 1].toLowerCase() === clitic.toLowerCase()) return parts;
    }
    return [token];
  }
}

export const getTokenizer = memoizeByObject((style: TokenStyle) => new Tokenizer(style));
