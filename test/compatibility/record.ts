// Generates test/fixtures/format-FORMAT from synthetic data, with a built checkout of the release that writes FORMAT:
// node test/compatibility/record.ts FORMAT CHECKOUT
import Sqlite from 'better-sqlite3';
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import type * as Library from '../../api/index.ts';
import {
  DIRECTORY_PLACEHOLDER,
  getFixturePath,
  type RecordedModel,
  type Recording,
  type StoreFormat,
} from './fixtures.ts';
import { FORMAT_1_SCENARIO } from './scenarios/format-1.ts';
import { FORMAT_2_SCENARIO } from './scenarios/format-2.ts';
import type { Scenario } from './scenarios/scenario.ts';

const SCENARIOS: Record<StoreFormat, Scenario> = { 1: FORMAT_1_SCENARIO, 2: FORMAT_2_SCENARIO };
/** Long enough ago that a process whose last heartbeat was then counts as dead. */
const STALE_TIMESTAMP = '2001-01-01T00:00:00.000Z';

const format = Number(process.argv[2]) as StoreFormat;
const [checkout, fixturePath] = [resolve(process.argv[3]), resolve(getFixturePath(format))];
const scenario = SCENARIOS[format];
const library = (await import(join(checkout, scenario.libraryPath))) as typeof Library;

function runCommand(commandLine: string): string {
  const args = [join(checkout, 'dist/featfarm.cjs'), ...commandLine.split(' ')];
  return execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' });
}

function runJsonCommand<Output>(commandLine: string): Output {
  return JSON.parse(runCommand(`${commandLine} --json`)) as Output;
}

function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

function recordFinishedRuns(): Recording['finished'] {
  const results = mapValues(scenario.finished, (commandLine) =>
    runJsonCommand<Library.RunResult>(`${commandLine} --folds 3 --threads 1`),
  );
  runCommand('experiment finished.yaml --threads 1');
  const db = new Sqlite('featfarm.db');
  const selectResult = db.prepare<[string], string>('SELECT result FROM run_details WHERE run = ?').pluck();
  for (const [index, { id }] of library.runs().slice(0, 2).entries())
    results[`experiment, stage ${2 - index}`] = JSON.parse(selectResult.get(id)!) as Library.RunResult;
  db.close();
  return results;
}

/** Aborts the run at its first step, or at its start if it is an `evaluate`, which has no steps. Returns its id. */
async function interruptRun(startRun: Scenario['interrupted'][string]): Promise<string> {
  const controller = new AbortController();
  const onProgress = ({ type }: Library.ProgressEvent): void => {
    if (type === 'step' || (type === 'start' && library.runs()[0].command === 'evaluate')) controller.abort();
  };
  const outcome = await startRun(library, {
    folds: 3,
    threads: 1,
    signal: controller.signal,
    onProgress,
  }).catch((error: unknown) => error);
  if (outcome instanceof library.InterruptedError) return outcome.run!;
  throw new Error(`The run was not interrupted: ${String(startRun)}`, { cause: outcome });
}

/** Resumes the runs in a copy of the store, so that they stay interrupted in the fixture. */
async function recordInterruptedRuns(): Promise<Recording['interrupted']> {
  const runIds: Record<string, string> = {};
  for (const [name, startRun] of Object.entries(scenario.interrupted))
    runIds[name] = await interruptRun(startRun);
  copyFileSync('featfarm.db', 'copy.db');
  const results = mapValues(runIds, (run) => {
    const { learner } = library.runs().find(({ id }) => id === run)!;
    const learnerFlag = learner.endsWith('.mjs') ? ` --learner ${learner}` : '';
    return runJsonCommand<Library.ResumeResult>(`resume ${run} --db copy.db${learnerFlag}`);
  });
  rmSync('copy.db');
  return results;
}

/** Removes the recording machine's paths and host name. */
function anonymiseStore(db: Sqlite.Database, directory: string): void {
  db.prepare('UPDATE run_details SET origin = replace(origin, ?, ?)').run(directory, DIRECTORY_PLACEHOLDER);
  db.prepare('UPDATE runs SET source = replace(source, ?, ?)').run(directory, DIRECTORY_PLACEHOLDER);
  db.exec("UPDATE runs SET host = 'example', pid = 1, workers = '[]'");
}

/** Gives `run` the rows that it would have if its process had been killed. */
function markAsKilled(db: Sqlite.Database, run: string): void {
  db.prepare("UPDATE runs SET status = 'running', updated_at = ? WHERE id = ?").run(STALE_TIMESTAMP, run);
  if (format >= 2)
    db.prepare("INSERT INTO attempts VALUES ('killed', ?, 'example', 1, NULL, NULL, ?)").run(
      run,
      STALE_TIMESTAMP,
    );
}

function recordSql(db: Sqlite.Database): Recording['sql'] {
  return [...readFileSync(join(checkout, 'docs/store.md'), 'utf8').matchAll(/^```sql\n(.*?)^```/gms)]
    .map(([, query]) => query)
    .concat('SELECT * FROM results')
    .map((query) => ({ query, rows: db.prepare<[], Record<string, unknown>>(query).all() }));
}

function recordQueries(run: string): Pick<Recording, 'runs' | 'results' | 'printed'> {
  const runs = library.runs();
  const queries: Library.ResultQuery[] = [
    {},
    { learner: 'knn' },
    { run, with: ['n0'], without: ['c*'] },
    { run, size: 2, top: 3 },
    ...runs.flatMap(({ id }) => [
      { run: id, top: 1000 },
      { run: id, bestPerSize: true },
    ]),
  ];
  const [first, second] = library.results({ run, top: 2 }).results.map(({ features }) => features.join());
  return {
    runs,
    results: queries.map((query) => ({ query, results: library.results(query).results })),
    printed: [`results ${run} --csv`, `compare ${first} ${second} --run ${run} --json`].map(
      (commandLine) => ({
        args: commandLine.split(' '),
        stdout: runCommand(commandLine),
      }),
    ),
  };
}

function recordModels(): Recording['models'] {
  return mapValues(scenario.models, ([trainArguments, input], name) => {
    const { classes } = runJsonCommand<{ classes: string[] }>(
      `train ${trainArguments} --model ${name}.model`,
    );
    const commandLine = `predict ${input} --model ${name}.model`;
    const predictions = runJsonCommand<RecordedModel>(
      commandLine + (classes.length > 0 ? ' --probabilities' : ''),
    );
    return { ...predictions, input, text: runCommand(commandLine) };
  });
}

// Throws if the directory exists, since a release's fixtures must not be overwritten.
mkdirSync(fixturePath);
using tempDirectory = mkdtempDisposableSync(join(realpathSync(tmpdir()), 'featfarm-fixture-'));
process.chdir(tempDirectory.path);
for (const [name, contents] of Object.entries(scenario.files)) writeFileSync(name, contents);

const finished = recordFinishedRuns();
const interrupted = await recordInterruptedRuns();
const db = new Sqlite('featfarm.db');
anonymiseStore(db, tempDirectory.path);
markAsKilled(db, interrupted.search.run);
const sql = recordSql(db);
db.exec('VACUUM').close();

const recording: Recording = {
  finished,
  interrupted,
  sql,
  ...recordQueries(finished.search.run),
  models: recordModels(),
};
writeFileSync(
  'recording.json',
  JSON.stringify(recording).replaceAll(tempDirectory.path, DIRECTORY_PLACEHOLDER),
);
for (const name of readdirSync('.'))
  writeFileSync(join(fixturePath, `${name}.gz`), gzipSync(readFileSync(name)));
