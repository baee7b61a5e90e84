// Checks docs/store.md against a real store.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { evaluate, results, select } from '../../api/index.ts';
import { hasProgram } from '../support/peers.ts';
import { queryColumn, createStoreOptions, PUMPS_PATH } from './support.ts';

const PAGE = readFileSync('docs/store.md', 'utf8');

describe("the store's manual", () => {
  it('names every table, and every column of those that are not internal', async () => {
    const store = createStoreOptions();
    await evaluate(PUMPS_PATH, store);
    const columns = queryColumn<string>(
      store.db,
      "SELECT s.name || '.' || c.name FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type <> 'index'",
    );
    const internalSection = PAGE.slice(PAGE.indexOf('are internal'));
    const findTableRow = (table: string): string =>
      PAGE.split('\n').find((line) => line.startsWith(`| \`${table}\``)) ?? '';
    const isDocumented = ([table, name]: string[]): boolean =>
      (internalSection.includes(`\`${table}\``) && table !== 'results') ||
      findTableRow(table).includes(`\`${name}\``);
    expect(columns.filter((name) => !isDocumented(name.split('.')))).toEqual([]);
  });

  it.runIf(hasProgram('sqlite3'))('has SQL that returns rows in the sqlite3 shell', async () => {
    const store = createStoreOptions();
    await select(PUMPS_PATH, store);
    const [{ features, score }] = results(store).results;
    const outputs = [...PAGE.matchAll(/^```sql\n(.*?)^```/gms)].map(([, input]) =>
      execFileSync('sqlite3', ['-bail', '-readonly', '-json', store.db], { input, encoding: 'utf8' }),
    );
    expect(outputs.length).toBeGreaterThan(3);
    expect(outputs).not.toContain('');
    const [best] = JSON.parse(outputs[0]) as { features: string; score: number }[];
    expect(JSON.parse(best.features)).toEqual(features);
    expect(best.score).toBeCloseTo(score, 12);
  });
});
