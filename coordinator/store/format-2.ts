// Format 2 keeps a cross-validated candidate in about 350 bytes, however many features it has.
import type { Database } from 'better-sqlite3';
import { CacheTable, type CachedFold } from './cache-table.ts';
import { createEvaluationRow, saveEvaluations, type Outcome } from './evaluations.ts';
import { SubsetEncoder } from './subsets.ts';

const FORMAT_2_SQL = `
  DROP VIEW results;
  ALTER TABLE evaluations RENAME TO old_evaluations;
  ALTER TABLE fold_scores RENAME TO old_fold_scores;

  ALTER TABLE blobs ADD COLUMN length INTEGER;
  ALTER TABLE runs ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
  ALTER TABLE runs ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
  UPDATE runs SET fingerprint = learner_version || ' 1', number = rowid;

  CREATE TABLE attempts (
    id         TEXT PRIMARY KEY,
    run        TEXT NOT NULL,
    host       TEXT NOT NULL,
    pid        INTEGER NOT NULL,
    namespace  TEXT,
    start_time TEXT,
    updated_at TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  INSERT INTO attempts SELECT id, id, host, pid, NULL, NULL, updated_at FROM runs WHERE status = 'running';

  CREATE TABLE fold_scores (
    key    BLOB PRIMARY KEY,
    scores BLOB NOT NULL,
    runs   TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE fold_details (
    key     BLOB NOT NULL,
    split   INTEGER NOT NULL,
    summary TEXT,
    length  INTEGER,
    payload BLOB,
    UNIQUE (key, split)
  ) STRICT;

  CREATE TABLE shared_json (
    run  INTEGER NOT NULL,
    id   INTEGER NOT NULL,
    hash TEXT NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (run, id),
    UNIQUE (run, hash)
  ) STRICT;

  CREATE TABLE evaluations (
    run      INTEGER NOT NULL,
    size     INTEGER NOT NULL,
    merit    REAL NOT NULL,
    subset   INTEGER NOT NULL,
    settings INTEGER NOT NULL,
    base     INTEGER NOT NULL,
    toggled  TEXT NOT NULL,
    score    REAL,
    error    TEXT,
    fold1 REAL, fold2 REAL, fold3 REAL, fold4 REAL, fold5 REAL,
    fold6 REAL, fold7 REAL, fold8 REAL, fold9 REAL, fold10 REAL,
    later_folds TEXT,
    PRIMARY KEY (run, size, merit DESC, subset, settings)
  ) STRICT, WITHOUT ROWID;

  CREATE VIEW results AS
    SELECT r.id AS run, r.learner, r.metric, e.score, iif(e.error IS NULL, merit, NULL) AS merit, size,
           (SELECT json_group_array(d.features ->> value) FROM (
              SELECT value FROM (SELECT value FROM json_each(b.json) UNION ALL SELECT value FROM json_each(toggled))
              GROUP BY value HAVING count(*) = 1 ORDER BY value)) AS features,
           s.json AS settings,
           (SELECT nullif(json_group_array(value), '[]') FROM (
              SELECT value FROM json_each(json_array(fold1, fold2, fold3, fold4, fold5, fold6, fold7, fold8, fold9, fold10))
              WHERE value NOTNULL UNION ALL SELECT value FROM json_each(later_folds))) AS fold_scores,
           e.error
    FROM runs r JOIN run_details d ON d.run = r.id JOIN evaluations e ON e.run = r.number
    JOIN shared_json s ON (s.run, s.id) = (e.run, e.settings)
    LEFT JOIN shared_json b ON (b.run, b.id) = (e.run, e.base);
`;

/**
 * Keyset pagination: `sql` takes the row id to continue after, and returns the row id as its first column. The store
 * can be written between pages.
 */
function* paginateQuery<Row extends [number, ...unknown[]]>(db: Database, sql: string): Generator<Row[]> {
  const selectPage = db.prepare<[number], Row>(`${sql} LIMIT 2000`).raw();
  for (let rows = selectPage.all(0); rows.length > 0; rows = selectPage.all(rows.at(-1)![0])) yield rows;
}

function migrateEvaluations(db: Database): void {
  const selectRuns = db.prepare<[], [number, number]>(
    'SELECT number, json_array_length(features) FROM runs JOIN run_details ON run = id',
  );
  db.exec('CREATE INDEX in_order ON old_evaluations (run)');
  for (const [runNumber, columnCount] of selectRuns.raw().all()) {
    const encoder = new SubsetEncoder(columnCount);
    const pages = paginateQuery<[number, string, string, number, string, string | null]>(
      db,
      `SELECT rowid, columns, settings, merit, fold_scores, error FROM old_evaluations
       WHERE run = (SELECT id FROM runs WHERE number = ${runNumber}) AND rowid > ? ORDER BY rowid`,
    );
    for (const page of pages) {
      const rows = page.map(([, columns, settings, utility, foldScoresJson, error]) => {
        const outcome: Outcome = error ?? {
          utility,
          foldScores: JSON.parse(foldScoresJson) as number[],
        };
        return createEvaluationRow(encoder, JSON.parse(columns) as number[], settings, outcome);
      });
      saveEvaluations(db, runNumber, rows);
    }
  }
}

function migrateCache(db: Database): void {
  db.exec('CREATE INDEX claims ON run_candidates (candidate)');
  const selectRunIds = db
    .prepare<[number], string>('SELECT run FROM run_candidates WHERE candidate = ?')
    .pluck();
  const selectFolds = db.prepare<[number], CachedFold & { hash: string }>(
    `SELECT hash, score, counts AS summary, predictions AS payload FROM old_fold_scores JOIN splits ON id = split
     WHERE candidate = ?`,
  );
  const table = new CacheTable(db);
  for (const page of paginateQuery<[number, string]>(
    db,
    'SELECT id, key FROM candidates WHERE id > ? ORDER BY id',
  ))
    for (const [id, key] of page)
      table.add(key, {
        results: new Map(selectFolds.all(id).map((fold) => [fold.hash, fold])),
        runs: selectRunIds.all(id),
      });
}

export function migrateToFormat2(db: Database): void {
  // ALTER TABLE RENAME then does not rewrite the views that a user has added.
  db.pragma('legacy_alter_table = ON');
  db.exec(FORMAT_2_SQL);
  migrateEvaluations(db);
  migrateCache(db);
  for (const table of ['old_evaluations', 'old_fold_scores', 'run_candidates', 'candidates'])
    db.exec(`DROP TABLE ${table}`);
}
