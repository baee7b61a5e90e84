import { Span } from './span';

/**
 * A stable counting sort of `keys`, which must be below `keyLimit`. Writes the sorted indices to `order`, and returns
 * the end offset of each key's run.
 */
export function sortIndicesByKey(keys: Span<i32>, length: i32, keyLimit: i32, order: Span<i32>): Span<i32> {
  const endOffsets = Span.allocateZeroed<i32>(keyLimit + 1);
  for (let index = 0; index < length; index++) endOffsets[keys[index] + 1] += 1;
  for (let key = 1; key < keyLimit; key++) endOffsets[key] += endOffsets[key - 1];
  for (let index = 0; index < length; index++) {
    order[endOffsets[keys[index]]] = index;
    endOffsets[keys[index]] += 1;
  }
  return endOffsets;
}
