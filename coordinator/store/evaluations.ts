// Reads and writes `evaluations`. The table is clustered by run, size and `merit`, which is the SQL name of the
// utility.
import type { Database } from 'better-sqlite3';
import { computeHash } from '../../shared/data/pack.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { LruCache } from '../../shared/util/lru-cache.ts';
import {
  computeSubsetHash,
  computeSymmetricDifference,
  type Columns,
  type SubsetEncoder,
} from './subsets.ts';

/** A full cross-validation, or the error that prevented it. Within a run, a candidate has one utility. */
export type Outcome = { readonly utility: number; readonly foldScores: readonly number[] } | string;

/** A candidate with a full cross-validation. */
export interface Evaluation {
  /** Indexes into the run's columns, ascending. */
  readonly columns: number[];
  /** As JSON. */
  readonly settings: string;
  readonly utility: number;
  readonly foldScores: number[];
}

/** As REAL columns, fold scores take under half the space of JSON, and SQL can still read them. */
const FOLD_COLUMNS = range(10).map((fold) => `fold${fold + 1}`);
/** The utility of a failed evaluation, since a primary key column cannot be null. */
const FAILED_UTILITY = -Infinity;
const MAX_CACHED_BASES = 1000;
export const IS_SCORED_SQL = 'merit > -9e999';

export interface EvaluationRow {
  readonly key: readonly [size: number, utility: number, subsetHash: number];
  readonly settings: string;
  readonly base?: string;
  readonly otherValues: readonly unknown[];
}

export function createEvaluationRow(
  encoder: SubsetEncoder,
  columns: Columns,
  settings: string,
  outcome: Outcome,
): EvaluationRow {
  const [utility, foldScores, error] =
    typeof outcome === 'string' ? [FAILED_UTILITY, [], outcome] : [outcome.utility, outcome.foldScores, null];
  const { base, toggled } = encoder.encode(columns);
  const laterFoldScores = foldScores.slice(FOLD_COLUMNS.length);
  const foldValues = [
    ...FOLD_COLUMNS.map((_, fold) => foldScores[fold] ?? null),
    laterFoldScores.length > 0 ? JSON.stringify(laterFoldScores) : null,
  ];
  const score = error === null ? mean(foldScores) : null;
  return {
    key: [columns.length, utility, computeSubsetHash(columns)],
    settings,
    base,
    otherValues: [toggled, score, error, ...foldValues],
  };
}

/** Inserts the `rows` that the run lacks. A score replaces a failure of the same candidate. */
export function saveEvaluations(db: Database, runNumber: number, rows: readonly EvaluationRow[]): void {
  const selectJsonId = db
    .prepare<[number, string], number>('SELECT id FROM shared_json WHERE run = ? AND hash = ?')
    .pluck();
  const insertJson = db.prepare<object, number>(
    `INSERT INTO shared_json VALUES (:run, (SELECT ifnull(max(id), 0) + 1 FROM shared_json WHERE run = :run), :hash, :json)
     RETURNING id`,
  );
  const ids = new Map<string, number>();
  const getOrCreateJsonId = (json: string): number =>
    ids.getOrInsertComputed(
      json,
      () =>
        selectJsonId.get(runNumber, computeHash(json)) ??
        insertJson.pluck().get({ run: runNumber, hash: computeHash(json), json })!,
    );
  const insertEvaluation = db.prepare(
    `INSERT OR IGNORE INTO evaluations VALUES (${'?, '.repeat(9 + FOLD_COLUMNS.length)}?)`,
  );
  const deleteEvaluation = db.prepare(
    'DELETE FROM evaluations WHERE (run, size, merit, subset, settings) = (?, ?, ?, ?, ?)',
  );
  // Settings get ids in order of first use, which breaks ties. Inserting rows in key order fills the table's pages;
  // reverse order half fills them.
  for (const { settings } of rows) getOrCreateJsonId(settings);
  const sortedRows = rows.toSorted(({ key: a }, { key: b }) => a[0] - b[0] || b[1] - a[1] || a[2] - b[2]);
  for (const { key, settings, base, otherValues } of sortedRows)
    insertEvaluation.run(
      runNumber,
      key,
      getOrCreateJsonId(settings),
      base ? getOrCreateJsonId(base) : 0,
      otherValues,
    );
  for (const { key, settings } of sortedRows) {
    const [size, utility, subsetHash] = key;
    if (utility !== FAILED_UTILITY)
      deleteEvaluation.run(runNumber, size, FAILED_UTILITY, subsetHash, getOrCreateJsonId(settings));
  }
}

function compareByColumns({ columns: a }: Evaluation, { columns: b }: Evaluation): number {
  const mismatchIndex = a.findIndex((column, index) => column !== b[index]);
  return mismatchIndex < 0 ? 0 : a[mismatchIndex] - b[mismatchIndex];
}

type StoredEvaluation = [
  settingsId: number,
  baseId: number,
  toggled: string,
  laterFoldsJson: string | null,
  ...foldScores: (number | null)[],
];

/** Reads the evaluations of one run. */
export class EvaluationReader {
  readonly runNumber: number;
  private readonly settingsById = new Map<number, string>();
  private readonly bases = new LruCache<number, Columns>(MAX_CACHED_BASES);
  private readonly selectJson;
  private readonly db: Database;

  constructor(db: Database, runId: string) {
    this.db = db;
    this.runNumber = db.prepare<[string], number>('SELECT number FROM runs WHERE id = ?').pluck().get(runId)!;
    this.selectJson = db
      .prepare<number[], string>('SELECT json FROM shared_json WHERE run = ? AND id = ?')
      .pluck();
  }

  /** The subset sizes that the run has evaluated, found with one index seek each. */
  listSizes(): number[] {
    const selectNextSize = this.db
      .prepare<number[], number | null>('SELECT min(size) FROM evaluations WHERE run = ? AND size > ?')
      .pluck();
    const sizes: number[] = [];
    for (
      let size = selectNextSize.get(this.runNumber, 0);
      size;
      size = selectNextSize.get(this.runNumber, size)
    )
      sizes.push(size);
    return sizes;
  }

  /** Reconstructs a row's subset from the id of its base and its toggled columns. */
  decodeColumns(base: number, toggled: string): number[] {
    const columns = this.bases.getOrInsertComputed(
      base,
      () => JSON.parse(this.selectJson.get(this.runNumber, base) ?? '[]') as number[],
    );
    return computeSymmetricDifference(columns, JSON.parse(toggled) as number[]);
  }

  /**
   * The `limit` best evaluations of `sizes` that satisfy the SQL `conditions`. Ties are broken by fewer columns,
   * earlier columns and earlier settings.
   */
  *readBest(
    sizes: readonly number[],
    limit: number,
    conditions: readonly string[] = [],
  ): Generator<Evaluation> {
    const whereClause = [...conditions, IS_SCORED_SQL].join(' AND ');

    // SQLite stops scanning each size at its first row that is not among the best so far.
    const selectTopRanks = this.db.prepare<unknown[], [number, number]>(
      `SELECT size, merit FROM evaluations WHERE run = ? AND size IN (SELECT value FROM json_each(?)) AND ${whereClause}
       ORDER BY merit DESC, size LIMIT ?`,
    );
    const selectTiedRows = this.db.prepare<unknown[], StoredEvaluation>(
      `SELECT settings, base, toggled, later_folds, ${FOLD_COLUMNS.join()} FROM evaluations
       WHERE run = ? AND size = ? AND merit = ? AND ${whereClause}`,
    );
    const topRanks = selectTopRanks.raw().all(this.runNumber, JSON.stringify(sizes), limit);
    let remainingCount = limit;
    for (const [index, [size, utility]] of topRanks.entries()) {
      if (size === topRanks[index - 1]?.[0] && utility === topRanks[index - 1][1]) continue;
      const rows = selectTiedRows.raw().all(this.runNumber, size, utility);
      const tiedEvaluations = rows.map((row) => this.decodeEvaluation(utility, row)).sort(compareByColumns);
      yield* tiedEvaluations.slice(0, remainingCount);
      if ((remainingCount -= tiedEvaluations.length) <= 0) return;
    }
  }

  private decodeEvaluation(
    utility: number,
    [settings, base, toggled, laterFoldsJson, ...foldScores]: StoredEvaluation,
  ): Evaluation {
    return {
      columns: this.decodeColumns(base, toggled),
      settings: this.settingsById.getOrInsertComputed(settings, () =>
        this.selectJson.get(this.runNumber, settings)!,
      ),
      utility,
      foldScores: [
        ...foldScores.filter((score) => score !== null),
        ...(JSON.parse(laterFoldsJson ?? '[]') as number[]),
      ],
    };
  }
}
