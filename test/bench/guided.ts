// End-to-end process time of the guided and raced searches on corpora, compared with exact SFFS.
import { join } from 'node:path';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { formatPercent } from '../../shared/text/format.ts';
import { runCliJson, writeTestFile } from '../support/cli.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

export const suite: Suite = async function* ({ corpus, tempDirectory }) {
  const inputs = [
    [
      'synthetic corpus, 10,000 tokens',
      writeTestFile(tempDirectory, 'corpus', generateCorpusText({ tokenCount: 10_000, seed: 7 })),
    ],
    // The exact search of ned.train takes at least 15 minutes.
    ...(corpus
      ? ['ned.testa', ...(process.env.FEATFARM_BENCH_LONG ? ['ned.train'] : [])].map((name) => [
          name,
          join(corpus, name),
        ])
      : []),
  ];
  for (const [name, path] of inputs) {
    // Each search uses a separate store, so that nothing is cached.
    const timeSearch = (...flags: string[]): Promise<[summary: string, seconds: number]> =>
      measureWallTime(async () => {
        const { score, features } = await runCliJson<RunResult>(
          tempDirectory,
          'select',
          path,
          '--db',
          `${name}${flags.join('')}.db`,
          ...flags,
        );
        return `${formatPercent(score)} with ${features.length} features`;
      });
    const [exactSummary, peerSeconds] = await timeSearch('--search', 'sffs');
    for (const [job, flags] of [
      ['Guided', []],
      ['Raced SFFS', ['--search', 'sffs', '--race']],
    ] as const) {
      const [summary, featfarmSeconds] = await timeSearch(...flags);
      yield {
        job: `${job}, ${name}`,
        peer: 'exact SFFS',
        peerSeconds,
        featfarmSeconds,
        note: `${summary}; exact ${exactSummary}`,
      };
    }
  }
};
