// The store that each release wrote opens with all its contents, and its runs resume.
import Sqlite from 'better-sqlite3';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  deleteRun,
  evaluate,
  merge,
  report,
  results,
  resume,
  runs,
  train,
  type ResumeResult,
  type RunResult,
} from '../../api/index.ts';
import { CacheTable } from '../../coordinator/store/cache-table.ts';
import { withDatabase } from '../../coordinator/store/database.ts';
import { MIGRATIONS } from '../../coordinator/store/schema.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { createStoreOptions, executeSql, queryColumn } from '../store/support.ts';
import { runCli, runCliJson } from '../support/cli.ts';
import { DIRECTORY_PLACEHOLDER, extractFixtures, readRecording, type StoreFormat } from './fixtures.ts';
import { toPattern } from './matchers.ts';
import { CACHE_READERS, type CachedFoldRow } from './released-cache.ts';

interface Release {
  readonly format: StoreFormat;
  /** The fields of a resumed experiment's stages that are not compared. */
  readonly ignoredStageFields: readonly string[];
  /** The finished runs whose best candidate is trained: the run's name, its data file, and a recorded model of that data. */
  readonly trainedRuns: readonly (readonly [name: string, data: string, model: string])[];
}

const RELEASES: readonly Release[] = [
  {
    format: 1,
    // Resuming plans the stages again, with the default search, which took other steps in this release.
    ignoredStageFields: ['steps', 'bestPerSize'],
    trainedRuns: [
      ['search', 'table.csv', 'maxent'],
      ['corpus with stages', 'corpus.conll', 'stages'],
    ],
  },
  {
    format: 2,
    ignoredStageFields: [],
    trainedRuns: [
      ['search', 'table.csv', 'maxent'],
      ['regression', 'regression.csv', 'ridge'],
      ['automatic threshold', 'churn.csv', 'maxent'],
      ['corpus with stages', 'corpus.conll', 'stages'],
    ],
  },
];

/** Extracts the fixtures, and points the paths in the store at their directory. */
function extractStore(format: StoreFormat): { db: string; directory: string } {
  const directory = extractFixtures(format);
  const db = join(directory, 'featfarm.db');
  executeSql(
    db,
    `UPDATE run_details SET origin = replace(origin, '${DIRECTORY_PLACEHOLDER}', '${directory}')`,
  );
  return { db, directory };
}

/** Resumes the run of a recorded result by its stored id, and allows its learner if that is a user's. */
function resumeRun(
  { db, directory }: { db: string; directory: string },
  { run, learner }: RunResult,
): Promise<ResumeResult> {
  return resume({
    db,
    run,
    threads: 1,
    ...(learner.endsWith('.mjs') && { learner: [join(directory, learner)] }),
  });
}

function omitFields(record: object, fields: readonly string[]): object {
  return Object.fromEntries(Object.entries(record).filter(([field]) => !fields.includes(field)));
}

/** Rounds and sorts `rows`: SQLite writes numbers into JSON with 15 digits, and the order of ties is unspecified. */
function normaliseRows(rows: readonly unknown[]): string[] {
  const roundDecimal = (decimal: string): string => String(Number(Number(decimal).toFixed(11)));
  return rows.map((row) => JSON.stringify(row).replace(/\d+\.\d+(e-\d+)?/g, roundDecimal)).sort();
}

function serialiseFolds(folds: readonly CachedFoldRow[]): string[] {
  return folds
    .map(({ key, split, score, summary, payload, runCount }) =>
      JSON.stringify([key, split, score, summary, payload?.toString('hex'), runCount]),
    )
    .sort();
}

describe.each(RELEASES)('store format $format', ({ format, ignoredStageFields, trainedRuns }) => {
  const recorded = readRecording(format);

  function expectSameListings(db: string, listings = recorded.results): void {
    for (const { query, results: expected } of listings)
      expect(results({ ...query, db }).results, JSON.stringify(query)).toMatchObject(expected);
  }

  describe('the store', () => {
    it('lists the same runs and results', () => {
      const { db } = extractStore(format);
      expect(runs({ db })).toMatchObject(recorded.runs);
      expectSameListings(db);
    });

    it('prints the same CSV and JSON', async () => {
      const { directory } = extractStore(format);
      const [csv, comparison] = await Promise.all(
        recorded.printed.map(({ args }) => runCli(directory, ...args)),
      );
      expect(csv.stdout).toBe(recorded.printed[0].stdout);
      const { interval, pValue, ...exactFields } = JSON.parse(recorded.printed[1].stdout) as Record<
        string,
        unknown
      >;
      expect(JSON.parse(comparison.stdout)).toMatchObject({
        ...exactFields,
        ...toPattern({ interval, pValue }, 6),
      });
    });

    it("migrates to the schema of a new store, on which the release's SQL queries return the same rows", () => {
      const [{ db }, emptyStore] = [extractStore(format), createStoreOptions()];
      for (const path of [db, emptyStore.db]) withDatabase(path, () => undefined, { create: true });
      const schemaQuery = 'SELECT sql FROM sqlite_schema ORDER BY name';
      expect(queryColumn(db, schemaQuery)).toEqual(queryColumn(emptyStore.db, schemaQuery));
      const connection = new Sqlite(db);
      for (const { query, rows } of recorded.sql)
        expect(normaliseRows(connection.prepare(query).all()), query).toEqual(normaliseRows(rows));
      connection.close();
    });

    it('keeps every cached score, summary and payload, and the runs that use them', () => {
      const { db } = extractStore(format);
      const connection = new Sqlite(db);
      const expected = CACHE_READERS[format](connection);
      connection.close();
      const actual = withDatabase(db, (migrated) => [...new CacheTable(migrated).entries()]).flatMap(
        ([key, entry]) =>
          Array.from(entry.results, ([split, { score, summary = null, payload }]) => ({
            key,
            split,
            score: score!,
            summary,
            payload: payload ? Buffer.from(payload) : null,
            runCount: [...entry.runs].length,
          })),
      );
      expect(serialiseFolds(actual)).toEqual(serialiseFolds(expected));
      expect(actual.filter(({ payload }) => payload).length).toBeGreaterThan(10);
    });

    it('is merged into another store without being modified', () => {
      const [{ db }, target] = [extractStore(format), createStoreOptions()];
      const originalBytes = readFileSync(db);
      expect(merge(db, { db: target.db }).runs).toHaveLength(recorded.runs.length);
      expect(readFileSync(db).equals(originalBytes)).toBe(true);
      expectSameListings(target.db);
    });

    it.runIf(format < MIGRATIONS.length)(
      'is read but not migrated while the release has a run in progress',
      async () => {
        const { db, directory } = extractStore(format);
        const liveProcess = `host = '${hostname()}', pid = ${process.pid}, updated_at = '${new Date().toISOString()}'`;
        executeSql(db, `UPDATE runs SET ${liveProcess} WHERE status = 'running'`);
        if (format >= 2) executeSql(db, `UPDATE attempts SET ${liveProcess}`);
        expect(runs({ db }).filter(({ status }) => status === 'running')).toHaveLength(1);
        await expect(evaluate(join(directory, 'table.csv'), { db, threads: 1 })).rejects.toThrow(
          /older featfarm/,
        );
        expect(queryColumn(db, 'PRAGMA user_version')).toEqual([format]);
      },
    );

    it('has a report on every run, and is empty once the runs are deleted', async () => {
      const { db } = extractStore(format);
      for (const { id, metric, score } of recorded.runs) {
        const { out } = await report({ db, run: id, out: `${db}.html` });
        expect(readFileSync(out, 'utf8')).toContain(score === null ? id : formatScore(metric, score));
        deleteRun(id, { db });
      }
      for (const table of queryColumn<string>(db, "SELECT name FROM sqlite_schema WHERE type = 'table'"))
        expect(queryColumn(db, `SELECT count(*) FROM ${table}`), table).toEqual([0]);
    });
  });

  describe('a finished run', () => {
    it.each(Object.keys(recorded.finished))('returns its stored result: %s', async (name) => {
      const [store, expected] = [extractStore(format), recorded.finished[name]];
      expect(await resumeRun(store, expected)).toMatchObject(
        omitFields(expected, ['evaluations', 'seconds', 'version']),
      );
      expectSameListings(
        store.db,
        recorded.results.filter(({ query }) => query.run === expected.run),
      );
    });

    it.each(['search', 'corpus with stages'])('is printed as text: %s', async (name) => {
      const { run, metric, score } = recorded.finished[name];
      const { stdout, stderr } = await runCli(
        extractStore(format).directory,
        'resume',
        run,
        '--threads',
        '1',
      );
      expect(stdout, stderr).toContain(formatScore(metric, score));
    });

    it.each(trainedRuns)('has a best candidate that can be trained: %s', async (name, data, modelName) => {
      const { db, directory } = extractStore(format);
      const [{ run, features, settings }, { input, labels }] = [
        recorded.finished[name],
        recorded.models[modelName],
      ];
      const model = await train(join(directory, data), { db, run });
      expect(model.summary).toMatchObject({ features, settings });
      expect((await model.predict(join(directory, input))).labels).toHaveLength(labels.length);
    });
  });

  describe('an interrupted run', () => {
    it.each(Object.keys(recorded.interrupted))(
      "resumes under its stored id, with the release's result: %s",
      async (name) => {
        const [store, expected] = [extractStore(format), recorded.interrupted[name]];
        const actual = await resumeRun(store, expected);
        expect(actual.run).toBe(expected.run);
        const stages = expected.experiment?.stages.map((stage) => omitFields(stage, ignoredStageFields));
        expect(actual).toMatchObject(toPattern({ ...expected, experiment: stages && { stages } }));
        expect(runs({ db: store.db }).find(({ id }) => id === expected.run)).toMatchObject({
          status: 'finished',
          score: actual.score,
        });
      },
    );
  });
});

describe('an interrupted run of store format 1', () => {
  it('keeps the class that sorts last as its positive class', async () => {
    const expected = readRecording(1).interrupted['two-class f1'];
    const actual = await runCliJson<RunResult>(
      extractStore(1).directory,
      'resume',
      expected.run,
      '--threads',
      '1',
    );
    expect(actual.run).toBe(expected.run);
    expect(actual).toMatchObject(toPattern(expected));
    const [churnedF1, stayedF1] = ['churned', 'stayed'].map(
      (label) => expected.classes.find(({ name }) => name === label)!.f1,
    );
    expect(Math.abs(actual.score - stayedF1)).toBeLessThan(Math.abs(actual.score - churnedF1) / 5);
  });
});
