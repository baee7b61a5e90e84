// A dataset in shared memory. It is a few buffer handles whatever its column count, so it is sent with every task.
import type { Dataset } from '../../shared/data/dataset.ts';
import { unpackDataset } from '../../shared/data/pack.ts';

export interface SharedDataset {
  readonly slabs: readonly ArrayBufferLike[];
  /**
   * A hash table with linear probing, so that threads need not build their own Map. An entry holds 104 bits of a blob's
   * hash in two numbers, its 1-based slab number (0 marks an empty entry), its offset and its length.
   */
  readonly index: Float64Array;
  /** Set to 1 when the worker evicts the dataset, so that threads release it too. */
  readonly evicted: Uint8Array;
}

const FIELDS_PER_ENTRY = 5;

/** Returns the offset in `index` of the entry for `hash`. If there is none, writes `hash` to an empty entry. */
function findOrInsertEntry(index: Float64Array, hash: string): number {
  const [high, low] = [parseInt(hash.slice(0, 13), 16), parseInt(hash.slice(13, 26), 16)];
  for (
    let offset = FIELDS_PER_ENTRY * (high % (index.length / FIELDS_PER_ENTRY));
    ;
    offset = (offset + FIELDS_PER_ENTRY) % index.length
  ) {
    if (index[offset + 2] === 0) [index[offset], index[offset + 1]] = [high, low];
    if (index[offset] === high && index[offset + 1] === low) return offset;
  }
}

export function shareDataset(
  hashes: readonly string[],
  blobs: ReadonlyMap<string, Uint8Array>,
): SharedDataset {
  const slabNumbers = new Map<ArrayBufferLike, number>();
  const sharedBuffer = new SharedArrayBuffer(8 + 8 * FIELDS_PER_ENTRY * Math.ceil(1.5 * hashes.length));
  const index = new Float64Array(sharedBuffer, 8);
  for (const hash of hashes) {
    const { buffer, byteOffset, length } = blobs.get(hash)!;
    index.set(
      [slabNumbers.getOrInsertComputed(buffer, () => slabNumbers.size + 1), byteOffset, length],
      findOrInsertEntry(index, hash) + 2,
    );
  }
  return { slabs: [...slabNumbers.keys()], index, evicted: new Uint8Array(sharedBuffer, 0, 1) };
}

export function openDataset(hash: string, { slabs, index }: SharedDataset): Dataset {
  return unpackDataset(hash, (blobHash) => {
    const offset = findOrInsertEntry(index, blobHash);
    return new Uint8Array(slabs[index[offset + 2] - 1], index[offset + 3], index[offset + 4]);
  });
}
