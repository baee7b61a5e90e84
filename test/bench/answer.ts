// End-to-end process time of `select` with default flags, compared with RFECV.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { runCliJson } from '../support/cli.ts';
import { runPython } from '../support/peers.ts';
import { findPublicTables, SELECTION_PEER } from './public-tables.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const TABLES = ['spambase', 'madelon', 'colon', 'prostate', 'cnae9', 'basehock'];

export const suite: Suite = async function* ({ tables, tempDirectory }) {
  for (const [name, path] of findPublicTables(tables, TABLES)) {
    const db = join(tempDirectory, `${name}.db`);
    const [peerFeatureCount, peerSeconds] = await measureWallTime(() =>
      runPython<number>(SELECTION_PEER, { job: 'select', path }),
    );
    const [{ features }, featfarmSeconds] = await measureWallTime(() =>
      runCliJson<RunResult>(tempDirectory, 'select', path, '--db', db),
    );
    const note = `${features.length} columns against ${peerFeatureCount}; store ${(statSync(db).size / 1e6).toFixed(1)} MB`;
    yield { job: `select ${name}`, peer: 'RFECV', peerSeconds, featfarmSeconds, note };
  }
};
