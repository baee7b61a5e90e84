// The text that `runs`, `results` and `compare` print.
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { results, type CachedResult, type RunSummary } from '../../api/index.ts';
import { formatResults, formatRuns } from '../../cli/format/listings.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { runCli } from '../support/cli.ts';
import { createStoreOptions } from './support.ts';
import { addSyntheticSearch } from './synthetic-runs.ts';

const getMaxLineLength = (text: string): number => Math.max(...text.split('\n').map((line) => line.length));

function createResult(features: string[], overrides: Partial<CachedResult> = {}): CachedResult {
  const defaults = {
    run: 'abc',
    source: 'a.csv',
    learner: 'knn',
    metric: 'accuracy',
    settings: { k: 1, metric: 'mvdm' },
  };
  return {
    ...defaults,
    features,
    size: features.length,
    score: 0.5,
    standardError: 0.01,
    foldScores: [],
    ...overrides,
  };
}

/** Calls `format` as on a terminal of 80 columns. */
function formatOnTerminal(format: () => string): string {
  const { columns, isTTY } = process.stdout;
  Object.assign(process.stdout, { columns: 80, isTTY: true });
  try {
    return format();
  } finally {
    Object.assign(process.stdout, { columns, isTTY });
  }
}

describe('the text of results', () => {
  it('prints once the values that all rows share', () => {
    expect(
      formatResults([
        createResult(['a', 'b,c']),
        createResult(['a'], { settings: { k: 3, metric: 'mvdm' } }),
      ]),
    ).toBe(
      [
        'accuracy     ±  size  settings  features',
        '   50.00  1.00     2  k=1       a,b\\,c',
        '   50.00  1.00     1  k=3       a',
        '',
        'Run: abc',
        'Data: a.csv',
        'Learner: knn',
        'Settings: metric=mvdm',
      ].join('\n'),
    );
  });

  it('distinguishes runs, files and learners where they differ', () => {
    const other = { run: 'def', source: 'b.csv', learner: 'maxent', settings: { C: 1 } };
    const text = formatResults([createResult(['a']), createResult(['b'], other)]);
    expect(text).toContain('def  maxent   b');
    expect(text).toContain(
      'On a.csv: abc\nOn b.csv: def\nSettings of knn: k=1,metric=mvdm\nSettings of maxent: C=1',
    );
  });

  it('shows long subsets as differences from another row', () => {
    const names = range(2000).map((index) => `gene${index}`);
    const rows = [names.slice(0, 1), names.slice(0, 2), names].map((features) => createResult(features));
    const series = formatOnTerminal(() => formatResults(rows, true));
    expect(series).toMatch(/ 1 {2}gene0\n.* 2 {2}\+gene1\n.* 2000 {2}\+gene2 \+gene3 .* and 1,992 more\n/);
    expect(getMaxLineLength(series)).toBeLessThanOrEqual(80);
  });

  it('fits the terminal after a backward search, while CSV is not truncated', async () => {
    const { db } = createStoreOptions();
    await addSyntheticSearch(db, { action: 'remove', start: 1000, steps: 1 });
    const [first, second] = results({ db }).results.map(({ features }) => features.join());
    const commands = [['results'], ['compare', first, second], ['results', '--csv']];
    const [text, comparison, csv] = await Promise.all(commands.map((args) => runCli(dirname(db), ...args)));
    expect(text.stdout).toMatch(/ 999 {2}\+n\d+ -n\d+\n/);
    expect(comparison.stdout).toMatch(/second .* 999 {2}n\d+\n/);
    expect(getMaxLineLength(text.stdout + comparison.stdout)).toBeLessThanOrEqual(120);
    expect(csv.stdout).toContain(first);
  });
});

describe('the text of runs', () => {
  it('keeps the latest runs and the end of each path on a terminal, and all runs for a pipe', () => {
    const runFields = {
      status: 'interrupted',
      command: 'select',
      learner: 'maxent',
      metric: 'log-loss',
      score: 0.25,
    };
    const usageFields = { evaluations: 12_345, seconds: 500, startedAt: '2001-01-01T00:00:00Z' };
    const source = `${'/directory'.repeat(30)}/pumps.csv`;
    const runs = range(25).map(
      (index) => ({ id: `${index}`.padStart(10, 'a'), ...runFields, ...usageFields, source }) as RunSummary,
    );
    const text = formatOnTerminal(() => formatRuns(runs));
    expect(getMaxLineLength(text)).toBeLessThanOrEqual(80);
    expect(text).toMatch(/aaaaaaaa19 {2}interrupted .* 0\.2500 .*\/pumps\.csv\n\n5 earlier runs/);
    expect(formatRuns(runs).split('\n')).toHaveLength(26);
  });
});
