import Sqlite from 'better-sqlite3';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { InterruptedError, resume, runs, select, type SelectOptions } from '../../api/index.ts';
import { CacheTable } from '../../coordinator/store/cache-table.ts';
import { resolvePackageFile } from '../../shared/util/package-files.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

export const PUMPS_PATH: string = resolvePackageFile('examples/pumps.csv');
/** A search whose number of candidates is predictable. */
export const SFFS_OPTIONS = { search: 'sffs', metric: 'accuracy' } as const;

export interface StoreOptions {
  readonly db: string;
  readonly threads: number;
}

/** Options for a single-threaded run on a new store in a temporary directory. */
export function createStoreOptions(): StoreOptions {
  return { db: join(createTempDirectory(), 'featfarm.db'), threads: 1 };
}

/** The first column of a query's rows, read without featfarm. */
export function queryColumn<Value = number>(path: string, sql: string): Value[] {
  const db = new Sqlite(path);
  try {
    return db.prepare<[], Value>(sql).pluck().all();
  } finally {
    db.close();
  }
}

export function executeSql(path: string, sql: string): void {
  new Sqlite(path).exec(sql).close();
}

/** Starts a search on the pumps table, aborts it after `stepCount` steps, and returns the run's id. */
export async function runInterruptedSearch(options: SelectOptions, stepCount = 2): Promise<string> {
  const controller = new AbortController();
  const onProgress: SelectOptions['onProgress'] = (event) => {
    if (event.type === 'step' && event.number === stepCount) controller.abort();
  };
  const error = await select(PUMPS_PATH, {
    ...SFFS_OPTIONS,
    ...options,
    signal: controller.signal,
    onProgress,
  }).catch((error: unknown) => error);
  if (error instanceof InterruptedError && error.run) return error.run;
  throw new Error(`The search was not interrupted: ${String(error)}`);
}

/** Resumes the latest unfinished run without any worker, which keeps it running until the test ends. */
export async function resumeWithoutWorkers({ db }: StoreOptions): Promise<void> {
  const controller = new AbortController();
  const farmOptions = { threads: 0, listen: '127.0.0.1:0', joinFile: join(dirname(db), 'join') };
  const completion = resume({ db, ...farmOptions, signal: controller.signal }).catch(() => undefined);
  onTestFinished(async () => {
    controller.abort();
    await completion;
  });
  while (!runs({ db }).some(({ status }) => status === 'running')) await sleep(10);
}

/** Every cached fold score, by its key and split. */
export function readCachedScores(db: Sqlite.Database): Map<string, number | undefined> {
  const entries = [...new CacheTable(db).entries()].flatMap(([key, { results }]) =>
    Array.from(results, ([split, { score }]) => [key + split, score] as const),
  );
  return new Map(entries);
}
