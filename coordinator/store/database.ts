import Sqlite from 'better-sqlite3';
import { existsSync, realpathSync, rmSync, statfsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { FeatfarmError, InputError } from '../../shared/errors.ts';
import { findLiveRuns, isAlive, type Attempt } from './attempts.ts';
import { DEFAULT_STORE } from './records.ts';
import { APPLICATION_ID, MIGRATIONS } from './schema.ts';

export type Database = Sqlite.Database;

/** The `statfs` magic numbers of ext2 to ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994, 0x794c7630];

/**
 * With a write-ahead log, readers and the writer do not block each other. It needs memory shared between all processes
 * that open the file, and so corrupts a store on a network file system. It is used on `LOCAL_FILE_SYSTEMS` only.
 */
export function chooseJournalMode(fileSystemType: number): 'wal' | 'delete' {
  return LOCAL_FILE_SYSTEMS.includes(fileSystemType) && process.env.FEATFARM_JOURNAL !== 'delete'
    ? 'wal'
    : 'delete';
}

function getSqliteCode(error: unknown): string {
  return error instanceof Sqlite.SqliteError ? error.code : '';
}

/** Whether another process's lock caused the error. */
export function isBusyError(error: unknown): boolean {
  return getSqliteCode(error).startsWith('SQLITE_BUSY');
}

function createNoLocksError(path: string): InputError {
  return new InputError(
    `The file system of ${path} has no working file locks, which the store needs. Put the store on a local disk with --db, or mount with locks (on Lustre: -o flock).`,
  );
}

/**
 * SQLite reports a file system without locks as SQLITE_BUSY. Reading a file that no process writes distinguishes that
 * from contention.
 */
function supportsLocks(file: string): boolean {
  const probePath = `${file}-probe`;
  using cleanup = new DisposableStack();
  try {
    const db = new Sqlite(probePath, { timeout: 0 });
    cleanup.defer(() => rmSync(probePath, { force: true }));
    cleanup.defer(() => db.close());
    db.pragma('user_version');
    return true;
  } catch (error) {
    return !isBusyError(error);
  }
}

/** Rewords SQLite's errors about the file for the user; others pass unchanged. */
export function translateSqliteError(error: unknown, path: string): unknown {
  const hasCode = (...codes: string[]): boolean =>
    codes.some((code) => getSqliteCode(error).startsWith(`SQLITE_${code}`));
  if (hasCode('NOTADB')) return new InputError(`${path} is not a featfarm store`);
  if (hasCode('CORRUPT'))
    return new InputError(`The store ${path} is corrupt; sqlite3's .recover may restore it`);
  if (hasCode('CANTOPEN', 'READONLY', 'PERM'))
    return new InputError(
      `Cannot use ${path} as the store: it must be a writable file in a writable directory`,
    );
  if (hasCode('BUSY')) return new FeatfarmError(`The store ${path} is locked by another program`);
  if (hasCode('IOERR_LOCK', 'IOERR_RDLOCK', 'IOERR_UNLOCK', 'IOERR_CHECKRESERVEDLOCK'))
    return createNoLocksError(path);
  if (!hasCode('FULL', 'IOERR')) return error;
  const cause = hasCode('FULL') ? 'the disk is full' : 'the disk is full, over quota or failing';
  return new FeatfarmError(
    `Cannot write to the store ${path}: ${cause}. Saved results are safe; free disk space, then resume or repeat the command.`,
  );
}

/** The store's format version, or 0 for an empty file. Throws on any other file, without modifying it. */
function readFormatVersion(db: Database, path: string): number {
  const { id, version, tableCount } = db
    .prepare<[], Record<string, number>>(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tableCount
       FROM pragma_application_id, pragma_user_version`,
    )
    .all()[0];
  const isEmpty = id === 0 && version === 0 && tableCount === 0;
  if (id !== APPLICATION_ID && !isEmpty) throw new InputError(`${path} is not a featfarm store`);
  if (version > MIGRATIONS.length) {
    throw new InputError(
      `The store ${path} has format version ${version}, and this featfarm reads up to ${MIGRATIONS.length}. Upgrade featfarm.`,
    );
  }
  return version;
}

/** An older release is running on the store, and would keep writing its own format after an upgrade. */
class OlderReleaseActiveError extends FeatfarmError {}

function applyMigrations(db: Database, fromVersion: number): void {
  for (const migration of MIGRATIONS.slice(fromVersion)) migration(db);
  db.pragma(`application_id = ${APPLICATION_ID}`);
  db.pragma(`user_version = ${MIGRATIONS.length}`);
}

function isOlderReleaseActive(db: Database, version: number): boolean {
  if (version === 0 || version === MIGRATIONS.length) return false;
  if (version > 1) return findLiveRuns(db).size > 0;
  const selectRunningSql = "SELECT host, pid, updated_at AS updatedAt FROM runs WHERE status = 'running'";
  return db.prepare<[], Attempt>(selectRunningSql).all().some(isAlive);
}

function upgradeStore(db: Database, path: string): void {
  // Another process may have upgraded the store already, so the version is read again under the lock.
  const version = readFormatVersion(db, path);
  if (isOlderReleaseActive(db, version))
    throw new OlderReleaseActiveError(
      `An older featfarm has a run in progress in ${path}. Wait for it to finish, or use another --db.`,
    );
  applyMigrations(db, version);
}

export interface OpenOptions {
  /** Creates the store if it does not exist, and sets its journal mode for its current file system. */
  readonly create?: boolean;
  /** How long a statement blocks for another process's lock. */
  readonly busyTimeoutMs?: number;
}

const DEFAULT_BUSY_TIMEOUT_MS = 10_000;

function createMissingStoreError(path: string): InputError {
  return new InputError(`There is no store at ${path}. Specify one with --db, or start a run first.`);
}

/** Switches to WAL mode, if the file is still empty. */
function enableWriteAheadLog(db: Database, path: string): void {
  const lockIfEmpty = db.transaction(
    () => readFormatVersion(db, path) === 0 && db.pragma('locking_mode = EXCLUSIVE'),
  );
  if (!lockIfEmpty.exclusive()) return;
  // The lock is held until the end of the next access to the file, so no process can start a run in between.
  db.pragma('locking_mode = NORMAL');
  db.pragma('journal_mode = wal');
}

/**
 * The journal mode is stored in the file, so one process sets it for all. Only a new store gets a write-ahead log: the
 * process that chose the rollback journal may still be running on another host.
 */
function prepareForWriting(db: Database, path: string, isNew: boolean): void {
  // Deleting rows then shrinks the file, without the second copy that VACUUM needs.
  if (isNew) db.pragma('auto_vacuum = FULL');
  if (chooseJournalMode(statfsSync(realpathSync(path)).type) === 'delete') db.pragma('journal_mode = delete');
  else if (isNew) enableWriteAheadLog(db, path);
  // In WAL mode, the checkpoint after each commit syncs the file.
  db.pragma(`synchronous = ${db.pragma('journal_mode', { simple: true }) === 'wal' ? 'NORMAL' : 'FULL'}`);
  db.pragma(`journal_size_limit = ${2 ** 24}`);
}

/**
 * Opens a store and migrates it to the current format. SQLite's errors are rethrown unchanged: see
 * `translateSqliteError`.
 */
export function openDatabase(
  path: string,
  { create, busyTimeoutMs = DEFAULT_BUSY_TIMEOUT_MS }: OpenOptions = {},
): Database {
  const file = resolve(path);
  if (!create && !existsSync(file)) throw createMissingStoreError(path);
  if (!existsSync(dirname(file))) throw new InputError(`Cannot create the store ${path}: no such directory`);
  const db = new Sqlite(file, { timeout: busyTimeoutMs });
  try {
    const version = readFormatVersion(db, path);
    if (create) prepareForWriting(db, path, version === 0);
    else if (version === 0) throw createMissingStoreError(path);
    if (version < MIGRATIONS.length) db.transaction(upgradeStore).immediate(db, path);
    return db;
  } catch (error) {
    db.close();
    throw isBusyError(error) && !supportsLocks(file) ? createNoLocksError(path) : error;
  }
}

function withConnection<Result>(
  path: string,
  open: () => Database,
  callback: (db: Database) => Result,
): Result {
  let db: Database | undefined;
  try {
    return callback((db = open()));
  } catch (error) {
    throw translateSqliteError(error, path);
  } finally {
    db?.close();
  }
}

/** Opens a store for the duration of `callback`. */
export function withDatabase<Result>(
  path: string = DEFAULT_STORE,
  callback: (db: Database) => Result,
  options?: OpenOptions,
): Result {
  return withConnection(path, () => openDatabase(path, options), callback);
}

/** Inserts the rows that `query` returns from `source` into `table` of `target`, except those that it has already. */
export function copyRows(
  source: Database,
  query: string,
  target: Database,
  table: string,
  ...values: unknown[]
): void {
  const selectRows = source.prepare<unknown[], unknown[]>(query).raw();
  const insertRow = target.prepare(
    `INSERT OR IGNORE INTO ${table} VALUES (${selectRows
      .columns()
      .map(() => '?')
      .join()})`,
  );
  for (const row of selectRows.iterate(...values)) insertRow.run(row);
}

/** Copies `db` into a temporary database, which has no name on disk and so leaves no file however the process ends. */
function createUpgradedCopy(db: Database, version: number): Database {
  const copy = new Sqlite('');
  copy.transaction(() => {
    for (const migration of MIGRATIONS.slice(0, version)) migration(copy);
    const selectTableNames = copy
      .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'")
      .pluck();
    for (const table of selectTableNames.all()) copyRows(db, `SELECT * FROM ${table}`, copy, table);
    applyMigrations(copy, version);
  })();
  return copy;
}

/** Calls `read` on a snapshot of the store in the current format, without modifying its file. */
export function withUnmodifiedDatabase<Result>(path: string, read: (db: Database) => Result): Result {
  if (!existsSync(path)) throw new InputError(`There is no store at ${path}`);
  // On closing, a read-write connection checkpoints an existing WAL into the file, and a read-only one leaves behind a
  // WAL that it created.
  const options = { readonly: existsSync(`${path}-wal`), timeout: DEFAULT_BUSY_TIMEOUT_MS };
  const readUpgraded = (db: Database): Result => {
    const version = readFormatVersion(db, path);
    if (version === 0) throw new InputError(`${path} is not a featfarm store`);
    return version === MIGRATIONS.length
      ? read(db)
      : withConnection(path, () => createUpgradedCopy(db, version), read);
  };
  return withConnection(
    path,
    () => new Sqlite(resolve(path), options),
    (db) => db.transaction(readUpgraded)(db),
  );
}

/**
 * Calls `read` on a snapshot of the store that concurrent writes do not affect, even if the store cannot be upgraded.
 */
export function withSnapshot<Result>(path: string = DEFAULT_STORE, read: (db: Database) => Result): Result {
  let db: Database;
  try {
    db = openDatabase(path);
  } catch (error) {
    if (error instanceof OlderReleaseActiveError || getSqliteCode(error).startsWith('SQLITE_READONLY'))
      return withUnmodifiedDatabase(path, read);
    throw translateSqliteError(error, path);
  }
  return withConnection(path, () => db, db.transaction(read));
}
