// The files that each release wrote, and what it reported about them. `record.ts` generates them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { CachedResult, ResultQuery, ResumeResult, RunResult, RunSummary } from '../../api/index.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** The store formats that have fixtures: commit 6d8b33f wrote format 1, and commit 130f9d3 format 2. */
export type StoreFormat = 1 | 2;

/** In a fixture's store, this replaces the path of the directory in which the store was recorded. */
export const DIRECTORY_PLACEHOLDER = '/old-folder';

export interface RecordedModel {
  /** The name of the file that was predicted. */
  readonly input: string;
  readonly labels: string[];
  /** Only from a regression model. */
  readonly values?: number[];
  /** Absent for a regression model. */
  readonly probabilities?: Record<string, number>[];
  readonly entities?: object[];
  /** The standard output of `predict` without flags. */
  readonly text: string;
}

export interface Recording {
  readonly runs: RunSummary[];
  /** The result of each finished run, by its name in the scenario. */
  readonly finished: Record<string, RunResult>;
  /** The result of each interrupted run when the release itself resumed it, by its name in the scenario. */
  readonly interrupted: Record<string, ResumeResult>;
  readonly results: { query: ResultQuery; results: CachedResult[] }[];
  /** A `results --csv` and a `compare --json` command, with their output. */
  readonly printed: { args: string[]; stdout: string }[];
  /** The SQL queries in the release's manual, with their rows. */
  readonly sql: { query: string; rows: Record<string, unknown>[] }[];
  readonly models: Record<string, RecordedModel>;
}

export function getFixturePath(format: StoreFormat): string {
  return `test/fixtures/format-${format}`;
}

export function readGzippedJson<Value>(path: string): Value {
  return JSON.parse(gunzipSync(readFileSync(path)).toString()) as Value;
}

export function readRecording(format: StoreFormat = 1): Recording {
  return readGzippedJson(join(getFixturePath(format), 'recording.json.gz'));
}

/** Extracts the data files, the models and `featfarm.db` into a temporary directory, and returns its path. */
export function extractFixtures(format: StoreFormat = 1): string {
  const [fixturePath, directory] = [getFixturePath(format), createTempDirectory()];
  for (const name of readdirSync(fixturePath).filter((name) => name.endsWith('.gz')))
    writeFileSync(
      join(directory, name.slice(0, -'.gz'.length)),
      gunzipSync(readFileSync(join(fixturePath, name))),
    );
  return directory;
}
