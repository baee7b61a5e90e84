// Downloads blobs into memory that all threads share.
import { computeHash } from '../../shared/data/pack.ts';
import type { BlobChunk, FarmClient } from '../../shared/protocol/messages.ts';

const MAX_TRANSFER_ATTEMPTS = 3;

/** Returns the blobs with these `hashes`, in order, as views of one new SharedArrayBuffer. */
export type Download = (hashes: string[]) => Promise<Uint8Array[]>;

/** Returns 8-byte-aligned views of one new SharedArrayBuffer. */
function allocateSharedViews(sizes: readonly number[]): Uint8Array[] {
  let totalBytes = 0;
  const offsets = sizes.map((size) => {
    const offset = totalBytes;
    totalBytes += Math.ceil(size / 8) * 8;
    return offset;
  });
  const buffer = new SharedArrayBuffer(totalBytes);
  return sizes.map((size, index) => new Uint8Array(buffer, offsets[index], size));
}

async function receiveBlobs(call: AsyncIterable<BlobChunk> & { cancel(): void }): Promise<Uint8Array[]> {
  let blobs: Uint8Array[] | undefined;
  let [blobIndex, blobOffset] = [0, 0];
  try {
    for await (const { sizes, data } of call) {
      blobs ??= allocateSharedViews(sizes);
      for (let chunkOffset = 0; chunkOffset < data.length && blobIndex < blobs.length;) {
        const copiedBytes = data.copy(blobs[blobIndex], blobOffset, chunkOffset);
        chunkOffset += copiedBytes;
        blobOffset += copiedBytes;
        if (blobOffset === blobs[blobIndex].length) [blobIndex, blobOffset] = [blobIndex + 1, 0];
      }
    }
  } finally {
    call.cancel();
  }
  return blobs ?? [];
}

export function createRemoteDownload(client: FarmClient): Download {
  return async (hashes) => {
    for (let attempt = 1; ; attempt++) {
      try {
        const blobs = await receiveBlobs(client.Fetch({ hashes }).on('error', () => undefined));
        if (hashes.every((hash, index) => hash === computeHash(blobs[index] ?? ''))) return blobs;
        throw new Error('checksum mismatch');
      } catch (error) {
        if (attempt === MAX_TRANSFER_ATTEMPTS) throw error;
      }
    }
  };
}

/** Copies blobs from a coordinator in the same process, which needs neither encryption nor checksums. */
export function createLocalDownload(findBlob: (hash: string) => Uint8Array | undefined): Download {
  return async (hashes) => {
    const originals = hashes.map(findBlob);
    if (!originals.every((blob) => blob !== undefined))
      return Promise.reject(new Error('no open submission uses the requested blob'));
    const copies = allocateSharedViews(originals.map(({ length }) => length));
    copies.forEach((copy, index) => copy.set(originals[index]));
    return copies;
  };
}
