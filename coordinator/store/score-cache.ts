import type { FoldResult } from '../../shared/tasks/task.ts';
import { CacheTable, type CachedFold } from './cache-table.ts';
import { Compressor } from './compression.ts';
import type { Connection } from './connection.ts';

/** Identifies one fold result: the candidate's key, of 32 hexadecimal digits, and the split's hash. */
export interface FoldKey {
  readonly key: string;
  readonly split: string;
}

interface UncommittedEntry {
  readonly results: Map<string, CachedFold>;
  readonly runs: Set<string>;
}

/** A result that is recomputed keeps its earlier `summary` and `payload` where the later one lacks them. */
function mergeFoldResults(earlier: CachedFold | undefined, later: CachedFold): CachedFold {
  if (!earlier) return later;
  return {
    score: later.score,
    summary: later.summary ?? earlier.summary,
    payload: later.payload ?? earlier.payload,
  };
}

/** Fold results by key. Uncommitted results are read from memory. */
export class ScoreCache {
  private readonly uncommitted = new Map<string, UncommittedEntry>();
  private readonly compressor = new Compressor();
  private readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
    connection.onCommit(() => this.uncommitted.clear());
  }

  /** Per key, its cached scores by split hash. */
  getScores(keys: readonly string[]): Promise<Map<string, number | undefined>[]> {
    return this.readEach(keys, (table, key) => {
      const scores = table.getScores(key);
      this.uncommitted.get(key)?.results.forEach(({ score }, split) => scores.set(split, score));
      return scores;
    });
  }

  /** Durations are not cached, so `seconds` is 0. */
  getResults(foldKeys: readonly FoldKey[]): Promise<(FoldResult | undefined)[]> {
    return this.readEach(foldKeys, (table, { key, split }) => {
      const [storedResult, uncommittedResult] = [
        table.getResult(key, split),
        this.uncommitted.get(key)?.results.get(split),
      ];
      const result = uncommittedResult ? mergeFoldResults(storedResult, uncommittedResult) : storedResult;
      return result && { ...result, seconds: 0 };
    });
  }

  save({ key, split }: FoldKey, result: FoldResult): void {
    const { results } = this.getEntryToWrite(key);
    results.set(split, mergeFoldResults(results.get(split), result));
  }

  /** Records that `run` uses `keys`, so that deleting another run keeps their scores. */
  retainKeys(run: string, keys: readonly string[]): void {
    for (const key of keys) this.getEntryToWrite(key).runs.add(run);
  }

  private readEach<Item, Result>(
    items: readonly Item[],
    lookUp: (table: CacheTable, item: Item) => Result,
  ): Promise<Result[]> {
    return this.connection.read(() => {
      const table = new CacheTable(this.connection.db);
      return items.map((item) => lookUp(table, item));
    });
  }

  private getEntryToWrite(key: string): UncommittedEntry {
    this.connection.write(this.writeUncommitted);
    return this.uncommitted.getOrInsertComputed(key, () => ({ results: new Map(), runs: new Set<string>() }));
  }

  /** Writes in key order, so that each page of the table is visited once. */
  private readonly writeUncommitted = (): void => {
    const table = new CacheTable(this.connection.db, this.compressor);
    for (const key of [...this.uncommitted.keys()].sort()) table.add(key, this.uncommitted.get(key)!);
  };
}
