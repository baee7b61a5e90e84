/** The tables of release 0.1.0. Every store starts from them. */
export const FORMAT_1_SQL = `
  CREATE TABLE blobs (
    hash  TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
  ) STRICT;

  CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    command         TEXT NOT NULL,
    source          TEXT NOT NULL,
    learner         TEXT NOT NULL,
    learner_version INTEGER NOT NULL,
    metric          TEXT NOT NULL,
    problem         TEXT NOT NULL,
    status          TEXT NOT NULL,
    host            TEXT NOT NULL,
    pid             INTEGER NOT NULL,
    started_at      TEXT NOT NULL,
    resumed_at      TEXT NOT NULL,
    updated_at      TEXT NOT NULL,
    seconds         REAL NOT NULL DEFAULT 0,
    score           REAL,
    error           TEXT,
    workers         TEXT NOT NULL DEFAULT '[]'
  ) STRICT;

  CREATE TABLE run_details (
    run      TEXT PRIMARY KEY,
    features TEXT NOT NULL,
    datasets TEXT NOT NULL,
    plan     TEXT NOT NULL,
    origin   TEXT NOT NULL,
    result   TEXT
  ) STRICT;

  CREATE TABLE candidates (
    id  INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE
  ) STRICT;

  CREATE TABLE splits (
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE
  ) STRICT;

  CREATE TABLE fold_scores (
    candidate   INTEGER NOT NULL,
    split       INTEGER NOT NULL,
    score       REAL NOT NULL,
    seconds     REAL NOT NULL,
    counts      TEXT NOT NULL,
    predictions BLOB,
    UNIQUE (candidate, split)
  ) STRICT;

  CREATE TABLE run_candidates (
    run       TEXT NOT NULL,
    candidate INTEGER NOT NULL,
    PRIMARY KEY (run, candidate)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE evaluations (
    run         TEXT NOT NULL,
    columns     TEXT NOT NULL,
    settings    TEXT NOT NULL,
    size        INTEGER NOT NULL,
    merit       REAL,
    score       REAL,
    fold_scores TEXT,
    error       TEXT,
    UNIQUE (run, columns, settings)
  ) STRICT;
  CREATE INDEX evaluations_by_rank ON evaluations (run, merit DESC, size, columns);
  CREATE INDEX evaluations_by_size ON evaluations (run, size, merit DESC, columns);

  CREATE TABLE steps (
    run    TEXT NOT NULL,
    number INTEGER NOT NULL,
    step   TEXT NOT NULL,
    tried  TEXT,
    PRIMARY KEY (run, number)
  ) STRICT;

  CREATE VIEW results AS
    SELECT e.run, r.learner, r.metric, e.score, e.merit, e.size,
           (SELECT json_group_array(d.features ->> c.value) FROM json_each(e.columns) c) AS features,
           e.settings, e.fold_scores, e.error
    FROM evaluations e JOIN runs r ON r.id = e.run JOIN run_details d ON d.run = e.run;
`;
