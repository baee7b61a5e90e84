// Copy buttons, filters and keyboard navigation.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { results, select, type RunResult } from '../../api/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { resolvePackageFile } from '../../shared/util/package-files.ts';
import { createStoreOptions, PUMPS_PATH } from '../store/support.ts';
import { addSyntheticRun } from '../store/synthetic-runs.ts';
import { writeTestFile } from '../support/cli.ts';
import { hasProgram } from '../support/peers.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import {
  checkAllViews,
  getTexts,
  isDarkTheme,
  launchChromium,
  openReport,
  pressCopyButton,
} from './browser.ts';

const SECTIONS = 'summary result importance size curves classes stability path gains subsets workers repeat';

/** Runs `commandLine` in a shell in which `featfarm` is defined. */
function runInShell(directory: string, commandLine: string): string {
  const script = `featfarm() { "$NODE" "$FEATFARM" "$@"; }; ${commandLine}`;
  const env = { ...process.env, NODE: process.execPath, FEATFARM: resolvePackageFile('dist/featfarm.cjs') };
  return execFileSync('sh', [], { input: script, cwd: directory, env, encoding: 'utf8', stdio: 'pipe' });
}

describe.runIf(hasProgram('chromium'))("the report's controls", () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());

  it('copy a feature list and a command that a shell accepts, with special characters and many features', async () => {
    const store = createStoreOptions();
    const directory = dirname(store.db);
    const specialNames = ['-a, b', "it's $HOME", 'n*', 'back\\'];
    const names = [...specialNames, ...range(46).map((index) => `n${index}`)];
    const text = generateTableCsv({ rowCount: 60, numericCount: 50 }).replace(
      /.*/,
      `"${names.join('","')}",class`,
    );
    const fixed = names.slice(0, 47);
    const table = writeTestFile(directory, 'my table.csv', text);
    const { features, score } = await select(table, {
      ...store,
      fixed,
      search: 'sfs',
      folds: 2,
      metric: 'brier',
    });
    const page = await openReport(browser, store);
    const featureList = await pressCopyButton(page.locator('#subsets .copy').first());
    expect(await pressCopyButton(page.getByText('Copy the list').first())).toBe(featureList);

    await page.getByLabel('With', { exact: true }).fill(featureList);
    expect((await getTexts(page, '#subsets td:nth-child(2)'))[0]).toBe(score.toFixed(4));
    const commandLine = `featfarm evaluate 'my table.csv' --folds 2 --metric brier --threads 1 --json --features ${featureList}`;
    expect(JSON.parse(runInShell(directory, commandLine)) as RunResult).toMatchObject({ features, score });
    expect(
      JSON.parse(runInShell(directory, `${await pressCopyButton(page.locator('#train + button'))} --json`)),
    ).toMatchObject({ features });
  });

  it('copy a list that is too long for one argument, and display it if there is no Clipboard API', async () => {
    const store = createStoreOptions();
    const prefix = 'a_long_name_'.repeat(10);
    await addSyntheticRun(store.db, { featureCount: 1300, fixedCount: 1200, subsetCount: 2, prefix });
    const page = await openReport(browser, store);
    const featureList = await pressCopyButton(page.locator('#result .copy'));
    const args = runInShell(dirname(store.db), `env printf '%s\\n' --features ${featureList}`)
      .trimEnd()
      .split('\n');
    expect(args.filter((argument) => argument !== '--features').join()).toBe(
      results(store).results[0].features.join(),
    );
    await page.evaluate('delete Navigator.prototype.clipboard');
    await page.locator('#result .copy').click();
    expect(await page.locator('textarea:focus').inputValue()).toBe(featureList);
  });

  it('filter as the command line does, and flag an unknown name', async () => {
    const store = createStoreOptions();
    await select(PUMPS_PATH, { ...store, search: 'sfs', folds: 3, maxFeatures: 4 });
    const queryScores = (query: object): string[] =>
      results({ ...store, ...query }).results.map(({ score }) => score.toFixed(4));
    await checkAllViews(browser, store, SECTIONS, async (page) => {
      const applyFilters = async (required: string, excluded: string): Promise<string[]> => {
        await page.getByLabel('With', { exact: true }).fill(required);
        await page.getByLabel('Without').fill(excluded);
        return getTexts(page, '#subsets td:nth-child(2)');
      };
      expect(await applyFilters('', 'vibraton')).toEqual([]);
      expect((await getTexts(page, '[role=alert]'))[0]).toContain(
        'Unknown feature "vibraton". Did you mean "vibration"?',
      );
      expect(await page.locator('input:invalid').count()).toBe(1);
      expect(await applyFilters('*_temp', '')).toEqual(queryScores({ with: ['*_temp'] }));
      expect(await applyFilters('vibration', 'fl*, sit?')).toEqual(
        queryScores({ with: ['vibration'], without: ['fl*', 'sit?'] }),
      );
      expect(await getTexts(page, '[role=alert]')).toEqual(['']);
    });
  });

  it('are all reached by keyboard, link to every section, and switch the theme', async () => {
    const store = createStoreOptions();
    await select(PUMPS_PATH, { ...store, search: 'sfs', folds: 2, maxFeatures: 2, features: ['*_*'] });
    await checkAllViews(browser, store, SECTIONS, async (page) => {
      expect((await getTexts(page, 'nav a')).join(' ')).toBe(SECTIONS);
      const tabStopCount = await page.evaluate<number>(`(() => {
        for (const details of document.querySelectorAll('details')) details.open = false;
        window.unvisitedElements = new Set(document.querySelectorAll(':is(a, button:enabled, input, select, summary, .overflows):not(details > :not(summary), details > * *)'));
        addEventListener('keyup', () => unvisitedElements.delete(document.activeElement));
        return unvisitedElements.size;
      })()`);
      await page.locator('nav a').first().press('Shift');
      for (let pressCount = 0; pressCount < tabStopCount + 10; pressCount++) await page.keyboard.press('Tab');
      expect(
        await page.evaluate(
          '[...unvisitedElements].filter((element) => element.offsetParent).map((element) => element.outerHTML)',
        ),
      ).toEqual([]);

      await page.getByRole('link', { name: 'curves' }).press('Enter');
      expect(Math.abs((await page.locator('#curves').boundingBox())!.y)).toBeLessThan(2);
      const wasDark = await isDarkTheme(page);
      await page.getByText('Switch theme').press('Enter');
      expect(await isDarkTheme(page)).toBe(!wasDark);
      await page.evaluate("document.documentElement.style.colorScheme = ''");
    });
  });
});
