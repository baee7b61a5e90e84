import type { Tag } from './schemes.ts';

export { listEntityTypes, hasChunkTags, parseTags, type Tag } from './schemes.ts';

/** An entity over the positions `start` to `end`, exclusive. */
export interface Chunk {
  readonly start: number;
  readonly end: number;
  readonly type: string;
}

/** Whether a token tagged `next` is in the same chunk as the preceding token, tagged `previous`. */
export function continuesChunk(previous: Tag, next: Tag): boolean {
  return previous.open && next.extends && previous.type === next.type;
}

/**
 * The entities in a sequence of label codes, as conlleval and seqeval's default mode find them.
 * `breaks[i]` is 1 where position i starts a sentence.
 */
export function findChunks(codes: ArrayLike<number>, tags: readonly Tag[], breaks: Uint8Array): Chunk[] {
  const chunks: Chunk[] = [];
  for (let start = 0, end = 1; start < codes.length; start = end++) {
    const { type } = tags[codes[start]];
    if (type === undefined) continue;
    while (end < codes.length && !breaks[end] && continuesChunk(tags[codes[end - 1]], tags[codes[end]]))
      end++;
    chunks.push({ start, end, type });
  }
  return chunks;
}

/**
 * The `breaks` for `findChunks`: 1 at each position whose row starts a sentence or does not follow the previous row.
 */
export function findSequenceBreaks(rows: Uint32Array, sentences: ArrayLike<number> = []): Uint8Array {
  const breaks = new Uint8Array(rows.length);
  for (let position = 0, sentence = 0; position < rows.length; position++) {
    const row = rows[position];
    while (sentence < sentences.length && sentences[sentence] < row) sentence++;
    const startsSentence = sentence < sentences.length && sentences[sentence] === row;
    if (position === 0 || startsSentence || rows[position - 1] !== row - 1) breaks[position] = 1;
  }
  return breaks;
}
