import Sqlite from 'better-sqlite3';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Connection } from '../../coordinator/store/connection.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const BLOB_BYTES = 1e6;

it('retries a checkpoint that a reader blocked, without waiting for the next commit', async () => {
  const path = join(createTempDirectory(), 'featfarm.db');
  const connection = await Connection.open(path, SILENT_LOG);
  onTestFinished(() => connection.close());
  const reader = new Sqlite(path).exec('BEGIN; SELECT * FROM runs');
  connection.write(() => connection.db.exec(`CREATE TABLE padding AS SELECT zeroblob(${BLOB_BYTES})`));
  connection.tryCommit();
  // Under a rollback journal the reader blocks the commit itself, which is retried too.
  expect(statSync(path).size).toBeLessThan(BLOB_BYTES);
  reader.close();
  await vi.waitUntil(() => statSync(path).size > BLOB_BYTES, { timeout: 10_000 });
});
