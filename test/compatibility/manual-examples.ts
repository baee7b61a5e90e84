// Runs the examples of the released manuals, and extracts what is comparable between releases from their output.
import Sqlite from 'better-sqlite3';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { RunResult } from '../../api/index.ts';
import { parseExamples, installPackage, runExample, type Example } from '../support/manual.ts';

export const RECORDING_PATH = 'test/fixtures/manual/recording.json.gz';
export const EXAMPLES: readonly Example[] = parseExamples(
  readFileSync('test/fixtures/manual/examples.md', 'utf8'),
);

/** Scores have two or more decimal places. Durations have at most one, and run ids none. */
const SCORE_PATTERN = /-?\d+\.\d{2,}/g;
/** The files whose contents are not compared: models and reports. */
const OPAQUE_FILE_PATTERN = /\.(model|html)$/;

/** The effects of an example, without run ids, times and wording. */
export interface ExampleOutcome {
  /** The scores in a shell example's text output, in order. */
  readonly scores: number[];
  /** Output for programs: each line of JSON, or the tokens of all that a JavaScript example prints. */
  readonly data: unknown[];
  /** By name, the files that it wrote: each line's tokens, or `true` for an `OPAQUE_FILE_PATTERN` that is not empty. */
  readonly files: Record<string, (string | number)[][] | boolean>;
  /** The main fields of the results of the runs that it started or repeated, in order. */
  readonly results: Partial<RunResult>[];
}

export interface ManualRecording {
  /** The contents of the input files, by relative path. */
  readonly inputs: Record<string, string>;
  /** One per element of `EXAMPLES`. */
  readonly outcomes: ExampleOutcome[];
}

/** Splits `text` at white space and commas, and parses decimals, so that they can be compared with a tolerance. */
function parseTokens(text: string): (string | number)[] {
  return (text.match(/,|[^\s,]+/g) ?? []).map((token) =>
    /^-?\d+(\.\d+(e-\d+)?|e-\d+)$/.test(token) ? Number(token) : token,
  );
}

function parseOutput({ language }: Example, stdout: string): Pick<ExampleOutcome, 'scores' | 'data'> {
  if (language === 'js') return { scores: [], data: parseTokens(stdout) };
  const { json = [], text = [] } = Object.groupBy(stdout.split('\n'), (line) =>
    line.startsWith('{') ? 'json' : 'text',
  );
  return {
    scores: text.flatMap((line) => line.match(SCORE_PATTERN) ?? []).map(Number),
    data: json.map((line): unknown => JSON.parse(line)),
  };
}

/** The modification time of each file in `directory`, by name. */
function getModificationTimes(directory: string): Map<string, number> {
  const files = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isFile());
  return new Map(files.map(({ name }) => [name, statSync(join(directory, name)).mtimeMs]));
}

function readModifiedFiles(directory: string, previousTimes: Map<string, number>): ExampleOutcome['files'] {
  const files: ExampleOutcome['files'] = {};
  for (const [name, time] of getModificationTimes(directory)) {
    if (time === previousTimes.get(name) || name.startsWith('featfarm.db')) continue;
    const text = readFileSync(join(directory, name), 'utf8');
    files[name] = OPAQUE_FILE_PATTERN.test(name) ? text !== '' : text.split('\n').map(parseTokens);
  }
  return files;
}

function readResultsSince(directory: string, timestamp: string): ExampleOutcome['results'] {
  const db = new Sqlite(join(directory, 'featfarm.db'), { fileMustExist: true });
  const sql =
    'SELECT result FROM runs JOIN run_details ON run = id WHERE resumed_at >= ? ORDER BY resumed_at, runs.rowid';
  const documents = db.prepare<[string], string>(sql).pluck().all(timestamp);
  db.close();
  return documents.map((json) => {
    const { command, target, positive, learner, settings, metric, features, foldScores } = JSON.parse(
      json,
    ) as RunResult;
    return { command, target, positive, learner, settings, metric, features, foldScores };
  });
}

/**
 * Runs `EXAMPLES` with the built package at `packageRoot`, in order and all in `directory`, so that they share one
 * store. Rejects if a command exits with a status other than 0.
 */
export async function runExamples(
  packageRoot: string,
  directory: string,
  inputs: ManualRecording['inputs'],
): Promise<ExampleOutcome[]> {
  installPackage(directory, packageRoot);
  for (const [path, contents] of Object.entries(inputs)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), contents);
  }
  const outcomes: ExampleOutcome[] = [];
  for (const example of EXAMPLES) {
    const [startedAt, previousTimes] = [new Date().toISOString(), getModificationTimes(directory)];
    const { stdout } = await runExample(example, directory);
    outcomes.push({
      ...parseOutput(example, stdout),
      files: readModifiedFiles(directory, previousTimes),
      results: readResultsSince(directory, startedAt),
    });
  }
  return outcomes;
}
