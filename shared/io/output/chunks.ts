const MIN_CHUNK_LENGTH = 2 ** 16;

/** Concatenates the formatted `items` into chunks, each ending with the item that reaches `MIN_CHUNK_LENGTH`. */
export function* joinIntoChunks<Item>(
  items: Iterable<Item>,
  formatItem: (item: Item) => string,
): Generator<string> {
  let chunk = '';
  for (const item of items) {
    chunk += formatItem(item);
    if (chunk.length < MIN_CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}
