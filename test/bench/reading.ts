// CPU time to read large tables: Parquet against CSV, and wide tables against the Python readers.
import { join } from 'node:path';
import { loadData } from '../../shared/io/loading/load.ts';
import { runPython } from '../support/peers.ts';
import type { Suite } from './suite.ts';
import { measureCpuTime } from './timing.ts';

function callPeer<Result>(job: string, path: string): Result {
  return runPython(join(import.meta.dirname, 'reading_peer.py'), [job, path]);
}

async function timeRead(path: string): Promise<[shape: string, seconds: number]> {
  const [{ data }, seconds] = await measureCpuTime(() => loadData(path));
  return [`${data.rows} rows, ${data.columns.length} features`, seconds];
}

export const suite: Suite = async function* ({ tempDirectory, tables }) {
  const longTableStem = join(tempDirectory, 'long');
  callPeer('long', longTableStem);
  const [[, peerSeconds], [note, featfarmSeconds]] = [
    await timeRead(`${longTableStem}.csv`),
    await timeRead(`${longTableStem}.parquet`),
  ];
  yield {
    job: 'Read 1,000,000 × 100 from Parquet',
    peer: 'featfarm from CSV',
    peerSeconds,
    featfarmSeconds,
    note,
  };

  const sparsePath = join(tempDirectory, 'sparse.libsvm');
  callPeer('sparse', sparsePath);
  const jobs = [
    { job: 'Read 100,000 × 100,000 at 0.1% from libsvm', peer: 'scikit-learn', path: sparsePath },
  ];
  for (const name of ['basehock', 'prostate'])
    if (tables) jobs.push({ job: `Read ${name}`, peer: 'pandas', path: join(tables, `${name}.csv.gz`) });
  for (const { job, peer, path } of jobs) {
    const [note, featfarmSeconds] = await timeRead(path);
    yield { job, peer, peerSeconds: callPeer<number>('read', path), featfarmSeconds, note };
  }
};
