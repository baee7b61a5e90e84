// The score cache on disk: one row of `fold_scores` per key, with all its scores and the runs that use it. A result
// with a summary or a payload also has a row in `fold_details`.
import type { Database } from 'better-sqlite3';
import type { EncodedResult } from '../../shared/tasks/task.ts';
import { Compressor, decompress } from './compression.ts';

export type CachedFold = EncodedResult;

/** Marks, among packed scores, a result whose task computes no score. */
const NO_SCORE = NaN;

/** The cached results of one key. */
export interface CacheEntry {
  /** By the hash of the split. */
  readonly results: ReadonlyMap<string, CachedFold>;
  /** The ids of the runs that use it. */
  readonly runs: Iterable<string>;
}

type DetailsRow = [summary: string | null, payload: Uint8Array | null, length: number | null];

const [CONTINUATION_BIT, SCORE_BYTES, MAX_DELTA_BYTES] = [128, 8, 5];

/** Per split, in ascending order of id: the delta from the previous id in LEB128, and the score as a double. */
function packScores(scores: ReadonlyMap<number, number>): Buffer {
  const bytes = Buffer.allocUnsafe(scores.size * (MAX_DELTA_BYTES + SCORE_BYTES));
  let [offset, previousId] = [0, 0];
  for (const id of [...scores.keys()].sort((a, b) => a - b)) {
    let delta = id - previousId;
    for (; delta >= CONTINUATION_BIT; delta >>>= 7)
      bytes[offset++] = CONTINUATION_BIT + (delta % CONTINUATION_BIT);
    bytes[offset++] = delta;
    offset = bytes.writeDoubleLE(scores.get(id)!, offset);
    previousId = id;
  }
  return bytes.subarray(0, offset);
}

function unpackScores(bytes: Buffer | undefined): Map<number, number> {
  const scores = new Map<number, number>();
  for (let [offset, id] = [0, 0]; bytes && offset < bytes.length; offset += SCORE_BYTES) {
    let byteIndex = 0;
    do id += (bytes[offset] % CONTINUATION_BIT) << (7 * byteIndex++);
    while (bytes[offset++] >= CONTINUATION_BIT);
    scores.set(id, bytes.readDoubleLE(offset));
  }
  return scores;
}

const decodeKey = (key: string): Buffer => Buffer.from(key, 'hex');

/** Caches row ids, so an instance must not outlive a transaction. */
export class CacheTable {
  private readonly splitIds = new Map<string, number>();
  private readonly splitHashes = new Map<number, string>();
  private readonly runNumbers = new Map<string, number | null>();
  private readonly statements = new Map<string, ReturnType<Database['prepare']>>();
  private readonly db: Database;
  private readonly compressor: Compressor;

  constructor(db: Database, compressor = new Compressor()) {
    this.db = db;
    this.compressor = compressor;
  }

  /** The scores of `key`, by split hash. The entry of a result without a score is undefined. */
  getScores(key: string): Map<string, number | undefined> {
    return this.unpackScoresByHash(this.findEntry(key)?.[0]);
  }

  getResult(key: string, split: string): CachedFold | undefined {
    const scores = this.getScores(key);
    return scores.has(split) ? { score: scores.get(split), ...this.getDetails(key, split) } : undefined;
  }

  /** Adds the results and runs that `key` lacks, and returns the number of new scores. Unknown run ids are ignored. */
  add(key: string, { results, runs }: CacheEntry): number {
    const [packedScores, storedRunsJson = '[]'] = this.findEntry(key) ?? [];
    const scores = unpackScores(packedScores);
    const previousCount = scores.size;
    for (const [hash, { score, summary, payload }] of results) {
      const splitId = this.getOrCreateSplitId(hash);
      if (!scores.has(splitId)) scores.set(splitId, score ?? NO_SCORE);
      if (!summary && !payload) continue;
      this.execute(
        `INSERT INTO fold_details (key, split, summary, payload, length) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET summary = ifnull(excluded.summary, summary), payload = ifnull(excluded.payload, payload),
             length = iif(excluded.payload IS NULL, length, excluded.length)`,
        [
          decodeKey(key),
          splitId,
          summary || null,
          ...(payload ? this.compressor.compress(payload) : [null, null]),
        ],
      );
    }
    const runNumbers = [...runs].flatMap((run) => this.getRunNumber(run) ?? []);
    const runsJson = JSON.stringify([
      ...new Set([...(JSON.parse(storedRunsJson) as number[]), ...runNumbers]),
    ]);
    if (scores.size > previousCount || runsJson !== storedRunsJson)
      this.execute('INSERT OR REPLACE INTO fold_scores VALUES (?, ?, ?)', [
        decodeKey(key),
        packScores(scores),
        runsJson,
      ]);
    return scores.size - previousCount;
  }

  /** The connection cannot write until the last entry is read. */
  *entries(): Generator<[key: string, entry: CacheEntry]> {
    const selectEntries = this.db.prepare<[], [string, Buffer, string]>(
      `SELECT lower(hex(key)), scores,
              (SELECT json_group_array(r.id) FROM json_each(f.runs) JOIN runs r ON r.number = value)
       FROM fold_scores f`,
    );
    for (const [key, packedScores, runs] of selectEntries.raw().iterate()) {
      const hasDetails = this.queryRow('SELECT 1 FROM fold_details WHERE key = ?', decodeKey(key));
      const results = [...this.unpackScoresByHash(packedScores)].map(
        ([split, score]) => [split, { score, ...(hasDetails && this.getDetails(key, split)) }] as const,
      );
      yield [key, { results: new Map(results), runs: JSON.parse(runs) as string[] }];
    }
  }

  /**
   * Removes `runs` from every entry, deletes the entries that no run uses, and returns the number of deleted scores.
   */
  releaseRuns(runs: readonly string[]): number {
    const isReleasedSql = `value IN (${runs.map((run) => this.getRunNumber(run)).join()})`;
    this.db.exec(
      `UPDATE fold_scores SET runs = (SELECT json_group_array(value) FROM json_each(runs) WHERE NOT ${isReleasedSql})
       WHERE EXISTS (SELECT 1 FROM json_each(runs) WHERE ${isReleasedSql})`,
    );
    const selectEntries = this.db.prepare<[], [Buffer, string]>('SELECT scores, runs FROM fold_scores').raw();
    const usedSplitIds = new Set<number>();
    let deletedCount = 0;
    for (const [packedScores, runsJson] of selectEntries.iterate()) {
      const scores = unpackScores(packedScores);
      if (runsJson === '[]') deletedCount += scores.size;
      else for (const splitId of scores.keys()) usedSplitIds.add(splitId);
    }
    this.db.exec(`DELETE FROM fold_details WHERE key IN (SELECT key FROM fold_scores WHERE runs = '[]');
                  DELETE FROM fold_scores WHERE runs = '[]'`);
    this.execute('DELETE FROM splits WHERE id NOT IN (SELECT value FROM json_each(?))', [
      JSON.stringify([...usedSplitIds]),
    ]);
    return deletedCount;
  }

  private findEntry(key: string): [scores: Buffer, runs: string] | undefined {
    return this.queryRow('SELECT scores, runs FROM fold_scores WHERE key = ?', decodeKey(key));
  }

  private getDetails(key: string, split: string): Omit<CachedFold, 'score'> {
    const sql = 'SELECT summary, payload, length FROM fold_details WHERE key = ? AND split = ?';
    const [summary, payload, length = null] =
      this.queryRow<DetailsRow>(sql, decodeKey(key), this.getOrCreateSplitId(split)) ?? [];
    return { summary: summary ?? undefined, payload: payload ? decompress([payload, length]) : undefined };
  }

  private unpackScoresByHash(packedScores: Buffer | undefined): Map<string, number | undefined> {
    const getSplitHash = (id: number): string =>
      this.splitHashes.getOrInsertComputed(
        id,
        () => this.queryRow<[string]>('SELECT hash FROM splits WHERE id = ?', id)![0],
      );
    return new Map(
      Array.from(unpackScores(packedScores), ([id, score]) => [
        getSplitHash(id),
        Object.is(score, NO_SCORE) ? undefined : score,
      ]),
    );
  }

  private getOrCreateSplitId(hash: string): number {
    return this.splitIds.getOrInsertComputed(hash, () => {
      const [id] = this.queryRow<[number]>('SELECT id FROM splits WHERE hash = ?', hash) ?? [];
      return id ?? this.queryRow<[number]>('INSERT INTO splits (hash) VALUES (?) RETURNING id', hash)![0];
    });
  }

  private getRunNumber(run: string): number | null {
    return this.runNumbers.getOrInsertComputed(
      run,
      () => this.queryRow<[number]>('SELECT number FROM runs WHERE id = ?', run)?.[0] ?? null,
    );
  }

  private queryRow<Row extends unknown[]>(sql: string, ...values: unknown[]): Row | undefined {
    return this.statements.getOrInsertComputed(sql, () => this.db.prepare(sql).raw()).get(values) as
      Row | undefined;
  }

  private execute(sql: string, values: object): void {
    this.statements.getOrInsertComputed(sql, () => this.db.prepare(sql)).run(values);
  }
}
