import type { Database } from 'better-sqlite3';
import { FORMAT_1_SQL } from './format-1.ts';
import { migrateToFormat2 } from './format-2.ts';
import { migrateToFormat3 } from './format-3.ts';

/** "ffrm": marks a SQLite file as a featfarm store. */
export const APPLICATION_ID = 0x6666726d;

/**
 * The entry at index `n` migrates a store from format version `n` to `n + 1`. What a released migration writes never
 * changes. docs/store.md describes the tables.
 */
export const MIGRATIONS: readonly ((db: Database) => unknown)[] = [
  (db) => db.exec(FORMAT_1_SQL),
  migrateToFormat2,
  migrateToFormat3,
];

/** The tables in which each row belongs to one run: their column `run` holds either its id or its number. */
export const TABLES_BY_RUN_ID = ['run_details', 'steps'] as const;
export const TABLES_BY_RUN_NUMBER = ['evaluations', 'shared_json'] as const;
export const NEXT_RUN_NUMBER_SQL = 'SELECT ifnull(max(number), 0) + 1 FROM runs';
