// A small search for tests with real processes, and helpers that read its results from the store.
import Sqlite from 'better-sqlite3';
import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import type { WorkerStatus } from '../../coordinator/farm/dispatcher.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { readCachedScores } from '../store/support.ts';
import { PYTHON } from '../support/peers.ts';
import { startCli, type TestProcess } from '../support/process.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** A search of about ten steps and one second of CPU time, on the file that `createSearchDirectory` writes. */
export const SEARCH_ARGS = ['select', 'data.csv', '--search=sffs', '--max-features=8', '--json'];

/** Required by both the coordinator and its workers. */
export const PYTHON_LEARNER_FLAGS = [
  `--learner=python:${resolve('test/cluster/centroid.py')}:NearestCentroid`,
  '--python',
  PYTHON,
];

export const LOOPBACK_FLAGS = ['--threads', '0', '--listen', '127.0.0.1:0', '--join-file', 'join.json'];
export const WORKER_ARGS = ['worker', '--join', 'join.json', '--threads', '1'];

export function createSearchDirectory(): string {
  const directory = createTempDirectory();
  writeFileSync(
    join(directory, 'data.csv'),
    generateTableCsv({ rowCount: 5000, numericCount: 12, classCount: 3 }),
  );
  return directory;
}

export function createSmallTableDirectory(): string {
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'data.csv'), generateTableCsv({ rowCount: 100 }));
  return directory;
}

/** Parses a search's JSON output, without the fields that depend on timing or on the cache. */
export function parseDeterministicResult(json: string): object {
  return { ...(JSON.parse(json) as object), seconds: undefined, evaluations: undefined };
}

export interface StoreSnapshot {
  /** The score per candidate and split. */
  readonly foldScores: Map<string, number | undefined>;
  /** The fold results that coordinators have accepted from workers. */
  readonly acceptedCount: number;
}

/** Reads the committed contents of the store in `directory` from a copy, so that featfarm does any recovery. */
export function readStore(directory: string): StoreSnapshot {
  const copyPath = join(directory, 'copy.db');
  for (const suffix of ['', '-wal', '-journal', '-shm']) {
    const originalPath = join(directory, `featfarm.db${suffix}`);
    rmSync(copyPath + suffix, { force: true });
    if (suffix !== '-shm' && existsSync(originalPath)) copyFileSync(originalPath, copyPath + suffix);
  }
  const db = new Sqlite(copyPath);
  try {
    expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
    const runs = db.prepare<[], string>('SELECT workers FROM runs').pluck().all();
    const workers = runs.flatMap((json) => JSON.parse(json) as WorkerStatus[]);
    return { foldScores: readCachedScores(db), acceptedCount: sum(workers.map(({ results }) => results)) };
  } finally {
    db.close();
  }
}

export function formatFoldScores({ foldScores }: StoreSnapshot): string[] {
  return [...foldScores].map(([key, score]) => `${key} ${score}`).sort();
}

interface ReferenceRun {
  readonly result: object;
  readonly foldScoreLines: string[];
  /** Stored scores minus accepted results: a detailed result also stores the score-only entry. */
  readonly extraScoreCount: number;
}

const referenceRuns = new Map<readonly string[], Promise<ReferenceRun>>();

/** Returns the memoized result of the search on one local thread, without faults. */
export function getReferenceRun(searchArgs: readonly string[] = SEARCH_ARGS): Promise<ReferenceRun> {
  return referenceRuns.getOrInsertComputed(searchArgs, async () => {
    const directory = createSearchDirectory();
    const result = parseDeterministicResult(
      await startCli(directory, ...searchArgs, '--threads', '1').waitForOutput(),
    );
    const snapshot = readStore(directory);
    return {
      result,
      foldScoreLines: formatFoldScores(snapshot),
      extraScoreCount: snapshot.foldScores.size - snapshot.acceptedCount,
    };
  });
}

export async function expectReferenceResult(
  coordinator: TestProcess,
  searchArgs: readonly string[] = SEARCH_ARGS,
): Promise<void> {
  expect(parseDeterministicResult(await coordinator.waitForOutput())).toEqual(
    (await getReferenceRun(searchArgs)).result,
  );
}
