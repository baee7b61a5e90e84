import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** Bytes as a table stores them. `length` is the uncompressed length, or null if they are not compressed. */
export type StoredBytes = readonly [bytes: Uint8Array, length: number | null];

/** Below this, starting the compressor takes longer than writing the bytes. */
const MIN_COMPRESSED_INPUT_BYTES = 512;
/** The input bytes that may fail to compress, in addition to the bytes that compression has saved. */
const INITIAL_BUDGET_BYTES = 500_000;
/** At quality 1, compressing to half the size takes about as long as writing the other half would. */
const BROTLI_OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/**
 * Compresses buffers that shrink by at least half. Stops trying on a series of mostly incompressible ones, such as
 * measurements.
 */
export class Compressor {
  private budgetBytes = INITIAL_BUDGET_BYTES;

  compress(bytes: Uint8Array): StoredBytes {
    if (bytes.length < MIN_COMPRESSED_INPUT_BYTES || this.budgetBytes < 0) return [bytes, null];
    const compressed = brotliCompressSync(bytes, BROTLI_OPTIONS);
    const isHalved = compressed.length <= bytes.length / 2;
    this.budgetBytes += isHalved ? bytes.length - compressed.length : -bytes.length;
    return isHalved ? [compressed, bytes.length] : [bytes, null];
  }
}

/** Returns undefined if the bytes are corrupt. */
export function decompress([bytes, length]: StoredBytes): Uint8Array | undefined {
  if (length === null) return bytes;
  try {
    return brotliDecompressSync(bytes, { chunkSize: length + 1, maxOutputLength: length });
  } catch {
    return undefined;
  }
}
