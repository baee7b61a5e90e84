// Reads the score cache of a store in a released format, without upgrading it and without the store's own code.
import { brotliDecompressSync } from 'node:zlib';
import type { Database } from 'better-sqlite3';
import type { StoreFormat } from './fixtures.ts';

export interface CachedFoldRow {
  readonly key: string;
  /** The split's hash. */
  readonly split: string;
  readonly score: number;
  readonly summary: string | null;
  readonly payload: Buffer | null;
  /** The number of runs that use the key. */
  readonly runCount: number;
}

function readFormat1Cache(db: Database): CachedFoldRow[] {
  const sql = `SELECT key, hash AS split, score, counts AS summary, predictions AS payload,
                      (SELECT count(*) FROM run_candidates r WHERE r.candidate = c.id) AS runCount
               FROM fold_scores JOIN candidates c ON c.id = candidate JOIN splits s ON s.id = fold_scores.split`;
  return db.prepare<[], CachedFoldRow>(sql).all();
}

/** Decodes `fold_scores.scores`: per split, the delta of its id in LEB128, and its score as a double. */
function* decodeScores(bytes: Buffer): Generator<[splitId: number, score: number]> {
  for (let offset = 0, splitId = 0; offset < bytes.length; offset += Float64Array.BYTES_PER_ELEMENT) {
    let shift = -7;
    do splitId += (bytes[offset] & 0x7f) << (shift += 7);
    while (bytes[offset++] & 0x80);
    yield [splitId, bytes.readDoubleLE(offset)];
  }
}

function readFormat2Cache(db: Database): CachedFoldRow[] {
  const selectEntries = db.prepare<[], { key: Buffer; scores: Buffer; runCount: number }>(
    'SELECT key, scores, json_array_length(runs) AS runCount FROM fold_scores',
  );
  const selectDetails = db.prepare<[Buffer, number], CachedFoldRow & { length: number | null }>(
    `SELECT hash AS split, summary, payload, length
     FROM splits s LEFT JOIN fold_details d ON d.split = s.id AND d.key = ? WHERE s.id = ?`,
  );
  return selectEntries.all().flatMap(({ key, scores, runCount }) =>
    Array.from(decodeScores(scores), ([splitId, score]) => {
      const { split, summary, payload: storedPayload, length } = selectDetails.get(key, splitId)!;
      const payload = length === null ? storedPayload : brotliDecompressSync(storedPayload!);
      return { key: key.toString('hex'), split, score, summary, payload, runCount };
    }),
  );
}

export const CACHE_READERS: Record<StoreFormat, (db: Database) => CachedFoldRow[]> = {
  1: readFormat1Cache,
  2: readFormat2Cache,
};
