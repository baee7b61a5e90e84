// The command, and the file that it writes.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, report } from '../../api/index.ts';
import { html } from '../../coordinator/report/html.ts';
import { createStoreOptions, PUMPS_PATH } from '../store/support.ts';
import { runCliJson, writeTestFile } from '../support/cli.ts';

describe('featfarm report', () => {
  it('names the file after the latest run, and shows the result without JavaScript', async () => {
    const store = createStoreOptions();
    const directory = dirname(store.db);
    await evaluate(PUMPS_PATH, store);
    const { run, score } = await evaluate(PUMPS_PATH, { ...store, features: ['vibration'] });
    const out = `featfarm-${run}.html`;
    expect(await runCliJson(directory, 'report')).toEqual({ version: 1, run, status: 'finished', out });
    expect(readdirSync(directory).sort()).toEqual([out, 'featfarm.db']);
    const markup = readFileSync(join(directory, out), 'utf8').replace(/<script.*?<\/script>/gs, '');
    for (const text of [
      '<li>vibration</li>',
      (score * 100).toFixed(2),
      `<span>resume</span> <span>${run}</span>`,
    ])
      expect(markup).toContain(text);
  });

  it('never overwrites the store or the dataset', async () => {
    const store = createStoreOptions();
    const table = writeTestFile(dirname(store.db), 'table.csv', readFileSync(PUMPS_PATH));
    await evaluate(table, store);
    const link = `${store.db}.html`;
    symlinkSync(store.db, link);
    for (const out of [store.db, link, table])
      await expect(report({ ...store, out })).rejects.toThrow(/would overwrite/);
    await expect(report({ ...store, out: join(table, 'report.html') })).rejects.toThrow(
      /directory does not exist/,
    );
  });
});

describe('templates', () => {
  it('escape text, preserve markup, and omit false and undefined', () => {
    const inner = html`<b>${'<&"\'>'}</b>`;
    expect(html`<p>${[inner, false, undefined, 0]}</p>`.text).toBe(
      '<p><b>&#60;&#38;&#34;&#39;&#62;</b>0</p>',
    );
  });
});
