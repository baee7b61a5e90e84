// End-to-end process time of a floating search with ridge. Both sides use the same folds and two cores.
import { join } from 'node:path';
import type { RunResult } from '../../api/index.ts';
import { runCliJson } from '../support/cli.ts';
import { runPython } from '../support/peers.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const PEER_SCRIPT = 'test/bench/linear_peer.py';
const CORE_COUNT = 2;
/** Both sides stop at this many features. On the large table the peer takes minutes even so. */
const MAX_FEATURES = Number(process.env.FEATFARM_BENCH_FEATURES ?? 10);

export const suite: Suite = async function* ({ tables, tempDirectory }) {
  const publicTableNames = tables ? ['cpu.act', 'ailerons'] : [];
  const jobs = [
    ...publicTableNames.map((name) => ({ name, source: { arff: join(tables!, `${name}.arff.gz`) } })),
    { name: '500,000 × 50 (synthetic)', source: { rows: 500_000, columns: 50 } },
  ];
  for (const [index, { name, source }] of jobs.entries()) {
    const path = join(tempDirectory, `${index}.csv`);
    runPython(PEER_SCRIPT, { do: 'prepare', path, ...source });
    const flags = [
      ...['--learner=linear', '--search=sffs', '--metric=r2', '--target=y', '--fold-column=fold'],
      ...[
        `--max-features=${MAX_FEATURES}`,
        `--patience=${MAX_FEATURES}`,
        '--min-gain=0',
        `--threads=${CORE_COUNT}`,
        `--db=${index}.db`,
      ],
    ];
    const [{ score }, featfarmSeconds] = await measureWallTime(() =>
      runCliJson<RunResult>(tempDirectory, 'select', path, ...flags),
    );
    const [peerScore, peerSeconds] = await measureWallTime(() =>
      runPython<number>(PEER_SCRIPT, { do: 'select', path, size: MAX_FEATURES, jobs: CORE_COUNT }),
    );
    yield {
      job: `SFFS, ridge, ${name}, both stopped at ${MAX_FEATURES} features`,
      peer: 'mlxtend',
      peerSeconds,
      featfarmSeconds,
      note: `R² ${score.toFixed(5)}, peer ${peerScore.toFixed(5)}`,
    };
  }
};
