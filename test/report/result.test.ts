// The result, its scores and its baselines, for each kind of run, in both themes and at both viewport widths.
import { dirname } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { evaluate, select, tune, type SearchStep, type TuningRound } from '../../api/index.ts';
import { formatDifference, formatScore } from '../../shared/metrics/format.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { formatPercent } from '../../shared/text/format.ts';
import { createStoreOptions, PUMPS_PATH } from '../store/support.ts';
import { writeTestFile } from '../support/cli.ts';
import { hasProgram } from '../support/peers.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import {
  checkAllViews,
  getNumericAttributes,
  getTexts,
  launchChromium,
  openReport,
  pressCopyButton,
} from './browser.ts';

const TEXT_MARKS = '[aria-label=text] text';
const STEP_CHART = '#gains .controls + div';

const getSummarySentence = async (page: Page): Promise<string> => (await getTexts(page, '.headline'))[0];
const sortDescending = (values: number[]): number[] => values.toSorted((a, b) => b - a);

describe.runIf(hasProgram('chromium'))("the report's result", () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());

  it('compares a binary classifier with its baselines on held-out rows, with warnings, importance and curves', async () => {
    const store = createStoreOptions();
    const result = await select(PUMPS_PATH, { ...store, holdout: 0.2, search: 'rfe' });
    const { test, baselines, importance, features, warnings } = result;
    const scores = [test!, baselines!.all!.test!, baselines!.guess.test!].map(({ score }) =>
      score.toFixed(4),
    );
    const { precision, recall } = test!.classes.find(({ name }) => name === 'yes')!;
    const sections = 'summary result importance size curves classes stability subsets workers repeat';
    await checkAllViews(browser, store, sections, async (page) => {
      expect(await getTexts(page, 'h1')).toEqual(['Feature selection for "failed" in pumps.csv']);
      expect(await getSummarySentence(page)).toBe(
        `Better than guessing, and not clearly worse than all features. On 120 held-out rows, maxent with these ${features.length} features predicts failed at brier ${scores[0]} (lower is better), against ${scores[1]} for all 11 features and ${scores[2]} for guessing.`,
      );
      expect(await getTexts(page, `#summary ${TEXT_MARKS}`)).toEqual(scores);
      const [resultX, , baselineX] = await getNumericAttributes(page, '#summary circle', 'cx');
      expect(resultX).toBeGreaterThan(baselineX);
      expect(await getTexts(page, '#summary .warning')).toEqual([warnings[0].message]);
      expect(await getTexts(page, '.card h3')).toEqual([
        'Held-out score',
        'Expected score',
        'Selection score',
      ]);

      expect(await getTexts(page, `#importance ${TEXT_MARKS}`)).toEqual(
        importance!.map(({ loss }) => formatDifference('brier', loss)),
      );
      const [lows, highs] = await Promise.all(
        ['x1', 'x2'].map((attribute) =>
          getNumericAttributes(
            page,
            '#importance [aria-label=rule]:has(marker, [marker-start]) line',
            attribute,
          ),
        ),
      );
      const pixelsPerUnit = importance!.map(
        ({ low, high }, index) => (highs[index] - lows[index]) / (high - low),
      );
      for (const scale of pixelsPerUnit) expect(scale / pixelsPerUnit[0]).toBeCloseTo(1);
      expect(await getTexts(page, '#importance td:last-child')).toContain(
        'positive (higher values increase P(yes))',
      );

      expect(await getTexts(page, `#curves ${TEXT_MARKS}`)).toEqual(['threshold 0.5', 'threshold 0.5']);
      expect((await getTexts(page, '#curves .lead'))[0]).toContain(
        `recall is ${formatPercent(recall)}% and precision is ${formatPercent(precision)}%`,
      );
      expect(await page.locator('#curves tbody tr').count()).toBe(test!.curve!.length);
    });
  });

  it('shows a lower loss as a positive gain, and lays out many classes with long names', async () => {
    const store = createStoreOptions();
    const text = generateTableCsv({ rowCount: 400, numericCount: 5, classCount: 12 })
      .replace(/k(\d+)/g, 'A_VERY_LONG_NAME_OF_A_CLASS_WITHOUT_ANY_SPACE_TO_BREAK_IT_AT_$1')
      .replaceAll(/\bn(\d)/g, 'MAXIMUM WIDTH OF MEMBER $1');
    const options = { ...store, metric: 'log-loss', search: 'sfs', folds: 3, maxFeatures: 3 } as const;
    const result = await select(writeTestFile(dirname(store.db), 'many.csv', text), options);
    const [first, second] = result.steps as SearchStep[];
    const gain = formatDifference('log-loss', first.score - second.score);
    const topConfusions = result.confusion.filter(([gold, predicted]) => gold !== predicted).slice(0, 10);
    const sections = 'summary result importance size classes stability path gains subsets workers repeat';
    await checkAllViews(browser, store, sections, async (page) => {
      expect(await getSummarySentence(page)).toMatch(
        /^On the folds used for selection.*optimistic, so it does not demonstrate an improvement/,
      );
      expect(await getTexts(page, '#classes .notice')).toEqual([expect.stringMatching(/^Optimistic/)]);
      expect(await getTexts(page, '.confusions td:not(:last-child)')).toEqual(
        topConfusions.flat().map(String),
      );

      await page.selectOption('#gains select', { index: 0 });
      expect((await getTexts(page, `${STEP_CHART} ${TEXT_MARKS}`))[0]).toBe(
        formatDifference('log-loss', result.baselines!.guess.score - first.score),
      );
      const bars = await getNumericAttributes(
        page,
        `${STEP_CHART} [aria-label=bar]:not(.taken) rect[fill*=primary]`,
        'width',
      );
      expect(bars.length).toBeGreaterThan(1);
      expect(bars).toEqual(sortDescending(bars));
      await page.selectOption('#gains select', { index: 1 });
      expect(gain).toMatch(/^\+/);
      expect((await getTexts(page, `${STEP_CHART} ${TEXT_MARKS}`))[0]).toBe(gain);
      expect((await getTexts(page, '#path td:nth-child(5)'))[1]).toBe(gain);
    });
  });

  it.each([
    ['rmse', 1e-9],
    ['mae', 1e12],
    ['r2', 1],
  ] as const)('shows regression by %s in a unit of %d', async (metric, unit) => {
    const store = createStoreOptions();
    const random = createRandom(1);
    const rows = range(120).map(() => {
      const [a, b, c] = range(3).map(random);
      return { a, b, c, price: unit * (3 * a + b + 0.3 * random()) };
    });
    const result = await select(rows, { ...store, metric, search: 'sfs', holdout: 0.25, folds: 3 });
    const [first, second] = result.steps as SearchStep[];
    const sections = 'summary result importance size predictions stability path gains subsets workers repeat';
    await checkAllViews(browser, store, sections, async (page) => {
      expect(await getSummarySentence(page)).toContain(
        `predicts price at ${metric} ${formatScore(metric, result.test!.score)}`,
      );
      expect(await page.locator('main').innerText()).not.toMatch(/in %|\(%\)/);
      expect(await getTexts(page, '#subsets td:nth-child(2)')).toContain(formatScore(metric, result.score));
      expect((await getTexts(page, '#path td:nth-child(5)'))[1]).toBe(
        formatDifference(metric, Math.abs(first.score - second.score)),
      );
      const xCoordinates = await getNumericAttributes(page, '#predictions circle', 'cx');
      const actual = result.test!.scatter!.map(([value]) => value);
      expect([xCoordinates.length, xCoordinates.indexOf(Math.max(...xCoordinates))]).toEqual([
        30,
        actual.indexOf(Math.max(...actual)),
      ]);
      const ticks = await getTexts(page, '#predictions [aria-label="x-axis tick label"] text');
      expect(new Set(ticks).size).toBe(ticks.length);
    });
  });

  it("leads with a wide table's elimination score, and lists the smallest subset within one standard error", async () => {
    const store = createStoreOptions();
    const table = writeTestFile(
      dirname(store.db),
      'wide.csv',
      generateTableCsv({ rowCount: 80, numericCount: 300, noiseStandardDeviation: 0.1 }),
    );
    const result = await select(table, { ...store, folds: 4 });
    const { score, order } = result.elimination!;
    const sizes = result.steps.filter((step) => step.action === 'eliminate').reverse();
    const [best] = sizes.toSorted((a, b) => a.score - b.score);
    const smallest = sizes.find((step) => step.score <= best.score + best.standardError)!;
    const sections = 'summary result importance size curves classes workers repeat';
    await checkAllViews(browser, store, sections, async (page) => {
      expect(await getSummarySentence(page)).toContain(
        `selected in each fold predicts class at brier ${score.toFixed(4)}`,
      );
      expect(await getTexts(page, '#size td:nth-child(2)')).toEqual(
        sizes.map((step) => step.score.toFixed(4)),
      );
      expect(await getTexts(page, '#smallest li')).toEqual(order.slice(0, smallest.size));
      expect((await pressCopyButton(page.locator('#size td button').last())).split(',').sort()).toEqual(
        order.toSorted(),
      );
    });
  });

  it("copies a corpus's subsets with their fixed features", async () => {
    const store = createStoreOptions();
    const corpus = writeTestFile(dirname(store.db), 'corpus', generateCorpusText({ tokenCount: 800 }));
    const result = await select(corpus, {
      ...store,
      features: ['suffix_*'],
      maxFeatures: 12,
      folds: 3,
      nested: 2,
    });
    const sections = 'summary result importance size classes stability path gains subsets workers repeat';
    await checkAllViews(browser, store, sections, async (page) => {
      expect(await getSummarySentence(page)).toContain(
        `each outer fold's selection predicts tag at f1 ${formatPercent(result.nested!.score)}%`,
      );
      for (const [selector, { features }] of [
        ['#result', result],
        ['#stability', result.nested!.winners[0]],
        ['#path', result.steps[0] as SearchStep],
      ] as const)
        expect(await pressCopyButton(page.locator(`${selector} .copy`).first())).toBe(features.join());
      expect((await pressCopyButton(page.locator('#subsets .copy').first())).split(',')).toContain(
        'word_FOCUS',
      );
    });
  });

  it('shows the defaults and the best few settings of tuning', async () => {
    const store = createStoreOptions();
    const grid = { k: [1, 3, 5, 9, 15, 25] };
    const { steps, baselines, score, settings } = await tune(PUMPS_PATH, {
      ...store,
      learner: 'knn',
      grid,
      folds: 3,
    });
    const { leader, runnersUp } = steps[0] as TuningRound;
    const bestSettings = [leader, ...runnersUp!.map((runnerUp) => runnerUp.settings)].map(
      ({ k }) => `k=${k}`,
    );
    expect(new Set(bestSettings).size).toBe(5);
    await checkAllViews(
      browser,
      store,
      'summary result tuning curves classes workers repeat',
      async (page) => {
        expect(await getTexts(page, '#defaults td')).toEqual([
          ...['Defaults', baselines!.defaults!.score.toFixed(4), 'k=1'],
          ...['Tuned', score.toFixed(4), `k=${settings.k}`],
        ]);
        expect(await getTexts(page, '#best-settings td:last-child')).toEqual(bestSettings);
        expect(await getTexts(page, `#tuning ${TEXT_MARKS}`)).toEqual([expect.stringMatching(/^\d of 6$/)]);
        expect(await getTexts(page, '#summary td:first-child')).toEqual([
          'The tuned settings (optimistic)',
          'Default settings',
          'Guessing',
        ]);
      },
    );
  });

  it('leads with the conclusion when the result does not beat its baseline, and marks the threshold', async () => {
    const store = createStoreOptions();
    const { threshold, warnings } = await evaluate(PUMPS_PATH, {
      ...store,
      features: ['voltage'],
      threshold: 0.37,
    });
    const page = await openReport(browser, store);
    expect(await getTexts(page, '.headline strong')).toEqual(['No better than guessing.']);
    expect((await getTexts(page, '.warning')).sort()).toEqual(warnings.map(({ message }) => message).sort());
    expect((await getTexts(page, '.warning'))[0]).toContain('guessing');
    expect(await getTexts(page, `#curves ${TEXT_MARKS}`)).toContain(`threshold ${threshold}`);
    expect((await getTexts(page, '#train'))[0]).toContain('--threshold 0.37');
  });
});
