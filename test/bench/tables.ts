// End-to-end process time of a floating search on tables. Both sides use the same folds and two cores.
import { join } from 'node:path';
import type { RunResult } from '../../api/index.ts';
import { runTablePeer, LEARNER_FLAGS, prepareTables, type TableSource } from '../readers/table-peer.ts';
import { runCliJson } from '../support/cli.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const CORE_COUNT = 2;
/** `sizes` are the subset sizes to select. On the large table they are set so that the peer takes about a minute. */
const TABLES: { name: string; source: TableSource; sizes: { maxent: number; knn: number } }[] = [
  { name: 'wine', source: 'wine', sizes: { maxent: 6, knn: 6 } },
  { name: 'breast cancer', source: 'breast_cancer', sizes: { maxent: 8, knn: 8 } },
  {
    name: '20,000 × 100 mixed (synthetic)',
    source: { rowCount: 20_000, numericCount: 70, categoricalCount: 30 },
    sizes: { maxent: 10, knn: 3 },
  },
];

export const suite: Suite = async function* ({ tempDirectory }) {
  const paths = prepareTables(
    tempDirectory,
    TABLES.map(({ source }) => source),
  );
  for (const [index, { name, sizes }] of TABLES.entries()) {
    for (const learner of ['maxent', 'knn'] as const) {
      const [path, size] = [paths[index], sizes[learner]];
      const [[peerScore], peerSeconds] = await measureWallTime(() =>
        runTablePeer<number>([{ do: 'select', path, learner, size, jobs: CORE_COUNT }]),
      );
      // A separate store, so that nothing is cached. The peer accepts any gain and never stops early.
      const flags =
        `--search sffs --metric accuracy --fold-column fold --max-features ${size} --patience ${size} --min-gain 0 --threads ${CORE_COUNT}`.split(
          ' ',
        );
      const storeFlags = ['--db', join(tempDirectory, `${index}-${learner}.db`)];
      const [{ score }, featfarmSeconds] = await measureWallTime(() =>
        runCliJson<RunResult>(
          tempDirectory,
          'select',
          path,
          ...flags,
          ...storeFlags,
          ...LEARNER_FLAGS[learner],
        ),
      );
      yield {
        job: `SFFS, ${learner === 'knn' ? '5-NN' : 'logistic regression'}, ${name}, ${size} features`,
        peer: 'mlxtend',
        peerSeconds,
        featfarmSeconds,
        note: `accuracy ${score.toFixed(4)}, peer ${peerScore.toFixed(4)}`,
      };
    }
  }
};
