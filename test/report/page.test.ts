// The page in Chromium.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  evaluate,
  experiment,
  results,
  select,
  type SearchStep,
  type SelectOptions,
} from '../../api/index.ts';
import { formatDifference, formatScore } from '../../shared/metrics/format.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { formatPercent } from '../../shared/text/format.ts';
import { extractFixtures, readRecording } from '../compatibility/fixtures.ts';
import {
  createStoreOptions,
  executeSql,
  PUMPS_PATH,
  resumeWithoutWorkers,
  runInterruptedSearch,
} from '../store/support.ts';
import { addSyntheticRun } from '../store/synthetic-runs.ts';
import { runCliJson, writeTestFile } from '../support/cli.ts';
import { hasProgram } from '../support/peers.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import { getSectionIds, getTexts, launchChromium, openReport, PHONE } from './browser.ts';

const SEQUENTIAL_SEARCH_SECTIONS =
  'summary result importance size curves classes stability path gains subsets workers repeat';
const GLOBAL_SEARCH_SECTIONS = SEQUENTIAL_SEARCH_SECTIONS.replace(' gains', '');
const TEXT_MARKS = '[aria-label=text] text';

describe.runIf(hasProgram('chromium'))('the report', () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());

  it("shows a corpus's scores, its heat map of gains, and its per-entity results", async () => {
    const store = createStoreOptions();
    const corpus = writeTestFile(dirname(store.db), 'corpus', generateCorpusText({ tokenCount: 1500 }));
    const features = ['suffix_*', 'firstCap_*'];
    const result = await select(corpus, {
      ...store,
      features,
      search: 'sffs',
      maxFeatures: 12,
      holdout: 0.25,
    });
    const page = await openReport(browser, store);
    expect(await getSectionIds(page)).toBe(SEQUENTIAL_SEARCH_SECTIONS.replace(' curves', ''));
    expect(await getTexts(page, '.card :is(h3, .score)')).toEqual([
      ...['Held-out score', formatPercent(result.test!.score)],
      ...['Selection score', `${formatPercent(result.score)} ± ${formatPercent(result.standardError)}`],
    ]);
    expect((await getTexts(page, '#result :is(.selected, .fixed) li')).sort()).toEqual(
      result.features.toSorted(),
    );

    const [start, first, second] = result.steps as SearchStep[];
    const mapSelector = '#gains .controls + div';
    expect(await getTexts(page, `${mapSelector} [aria-label="x-axis tick label"] text`)).toEqual([
      'L2',
      'L1',
      'FOCUS',
      'R1',
      'R2',
    ]);
    // A cell's text is followed by its tooltip.
    const getCellTexts = async (): Promise<string[]> =>
      (await getTexts(page, `${mapSelector} ${TEXT_MARKS}`)).map((text) => text.split('Step')[0]);
    const gains = results({ ...store, size: 11 }).results.map(({ score }) =>
      formatDifference('f1', score - start.score),
    );
    expect(await getCellTexts()).toEqual(gains);
    await page.selectOption('#gains select', { index: 1 });
    expect((await getCellTexts())[0]).toBe(formatDifference('f1', second.score - first.score));
    expect(await getTexts(page, '.per-class td:last-child')).toEqual(
      [...result.test!.classes, ...result.classes].map(({ f1 }) => formatPercent(f1)),
    );
  });

  it.each<[SelectOptions, string]>([
    [{ search: 'sbfs', oneSe: true }, SEQUENTIAL_SEARCH_SECTIONS],
    [{ search: 'exhaustive', maxFeatures: 2 }, GLOBAL_SEARCH_SECTIONS],
    [{ search: 'genetic', population: 8, generations: 3 }, GLOBAL_SEARCH_SECTIONS],
    [
      { search: 'sffs', joint: true, learner: 'knn', grid: { k: [1, 9] }, maxFeatures: 2 },
      SEQUENTIAL_SEARCH_SECTIONS.replace('size', 'size tuning'),
    ],
  ])('fits a phone viewport for a search with %o', async (options, sections) => {
    const store = createStoreOptions();
    const { metric, score } = await select(PUMPS_PATH, { ...store, ...options, folds: 3 });
    const page = await openReport(browser, store, PHONE);
    expect(await getSectionIds(page)).toBe(sections);
    expect((await getTexts(page, '.score'))[0]).toContain(formatScore(metric, score));
  });

  it('counts a lower loss as a gain, marks estimates, and shows the nested score', async () => {
    const store = createStoreOptions();
    const { nested } = await select(PUMPS_PATH, {
      ...store,
      search: 'sffs',
      metric: 'log-loss',
      race: true,
      nested: 2,
      maxFeatures: 3,
    });
    const page = await openReport(browser, store);
    expect(await getSectionIds(page)).toBe(SEQUENTIAL_SEARCH_SECTIONS);
    expect((await getTexts(page, '.card.nested'))[0]).toMatch(
      new RegExp(`${nested!.score.toFixed(4)}.*lower is better`),
    );
    await page.selectOption('#gains select', { index: 1 });
    const gains = await getTexts(page, `#gains .controls + div ${TEXT_MARKS}`);
    expect([gains[0][0], gains.at(-1)![0]]).toEqual(['+', '≈']);
    expect(await getTexts(page, '#stability svg title')).toEqual(
      nested!.stability.map(({ feature }) => feature),
    );
  });

  it('outlines the move that was taken when others tie with it', async () => {
    const store = createStoreOptions();
    const rows = range(40).map((row) => ({ a: row % 2, b: row % 2, c: row % 2, class: `k${row % 2}` }));
    const { steps } = await select(rows, { ...store, search: 'sbs', metric: 'accuracy' });
    const page = await openReport(browser, store);
    const outlinedTitles = await getTexts(page, '#gains .controls + div .taken title');
    expect(outlinedTitles).toEqual([`Step 2: − ${(steps[1] as SearchStep).moved![0]} 0.00`]);
  });

  it('labels evaluations of both kinds', async () => {
    const store = createStoreOptions();
    for (const [test, label] of [
      [undefined, 'Cross-validated score'],
      [PUMPS_PATH, 'Test score'],
    ]) {
      await evaluate(PUMPS_PATH, { ...store, test });
      const page = await openReport(browser, store, PHONE);
      expect(await getSectionIds(page)).toBe('summary result curves classes workers repeat');
      expect(await getTexts(page, '.card h3')).toEqual([label]);
    }
  });

  it('shows the best so far of an interrupted, a failed and a running search', async () => {
    const store = createStoreOptions();
    await runInterruptedSearch({ ...store, search: 'sffs' }, 3);
    const [best] = results(store).results;
    const expectPartialReport = async (notice: RegExp): Promise<void> => {
      const page = await openReport(browser, store);
      expect(await getSectionIds(page)).toBe(
        'summary result size stability path gains subsets workers repeat',
      );
      expect(await getTexts(page, '#summary .notice')).toEqual([
        expect.stringMatching(notice),
        expect.stringContaining('pump_id'),
      ]);
      expect((await getTexts(page, '.selected li')).sort()).toEqual(best.features.toSorted());
      expect((await getTexts(page, '.headline'))[0]).toMatch(/predicts failed at .* That is optimistic.$/);
      expect((await getTexts(page, '#gains svg'))[0]).toContain('over the worst move');
    };
    await expectPartialReport(/was interrupted. This is the best so far/);
    executeSql(store.db, "UPDATE runs SET status = 'failed', error = 'no <space>'");
    await expectPartialReport(/failed \(no <space>\)/);
    await resumeWithoutWorkers(store);
    await expectPartialReport(/still running/);
  });

  it("labels a ceiling, lists an experiment's stages, and shows whether each rule was kept", async () => {
    const store = createStoreOptions();
    const directory = dirname(store.db);
    for (const [seed, name] of ['train', 'dev'].entries())
      writeTestFile(directory, name, generateCorpusText({ tokenCount: 600, seed }));
    const experimentYaml = `train: train
dev: dev
defaults: { folds: 2, features: [word_FOCUS, firstCap_FOCUS] }
stages: [{ name: <i>base, reference: { development: 50 } }, { name: top, from: <i>base, task: perfect-chunks, rules: dutch }]`;
    const [baseStage, ceilingStage] = (
      await experiment(writeTestFile(directory, 'e.yaml', experimentYaml), store)
    ).stages;
    const page = await openReport(browser, store, PHONE);
    expect(await getSectionIds(page)).toBe('summary result experiment rules classes workers repeat');
    expect(await getTexts(page, '.card h3')).toEqual([
      'Selection score (ceiling)',
      'Development score (ceiling)',
    ]);
    expect(await getTexts(page, '#experiment td')).toEqual([
      ...[
        '<i>base',
        'maxent, f1',
        formatPercent(baseStage.score),
        formatPercent(baseStage.development!.score),
        '50.00',
        baseStage.run,
      ],
      ...[
        'top (ceiling)',
        'maxent, f1',
        `* ${formatPercent(ceilingStage.score)}`,
        formatPercent(ceilingStage.development!.score),
        '',
        ceilingStage.run,
      ],
    ]);
    expect(await getTexts(page, '#rules td:last-child')).toEqual(
      ceilingStage.rules!.verdicts.map(({ kept: isKept }) => (isKept ? 'kept' : 'dropped')),
    );
  });

  it('shows a notice when no candidate has a score yet', async () => {
    const store = createStoreOptions();
    await addSyntheticRun(store.db, { featureCount: 3, subsetCount: 0 });
    const page = await openReport(browser, store);
    expect(await getSectionIds(page)).toBe('summary workers repeat');
    expect((await getTexts(page, '#summary'))[0]).toContain('No candidate');
  });

  it('shows the sizes of an elimination that was interrupted', async () => {
    const store = createStoreOptions();
    await runInterruptedSearch({ ...store, search: 'guided', metric: 'brier' }, 3);
    const page = await openReport(browser, store);
    expect(await getSectionIds(page)).toBe('summary size workers repeat');
    expect(await getTexts(page, '#size td:first-child')).toEqual(expect.arrayContaining(['7', '9', '11']));
  });

  it('shows each kind of run that release 0.1.0 stored', async () => {
    const db = join(extractFixtures(), 'featfarm.db');
    const runsByKind = new Map(readRecording().runs.map((run) => [`${run.command} ${run.status}`, run]));
    for (const { id: run, metric, score } of runsByKind.values()) {
      const page = await openReport(browser, { db, run }, PHONE);
      expect(await getSectionIds(page)).toMatch(/^summary/);
      if (score !== null)
        expect((await getTexts(page, '.score')).join()).toContain(formatScore(metric, score));
    }
  });

  it('escapes names from the dataset, in the HTML and in the shell command', async () => {
    const store = createStoreOptions();
    const directory = dirname(store.db);
    const names = [
      '</script><script>alert(1)</script>',
      '<img src=x onerror=alert(2)>',
      '=SUM(A1)',
      "<!--$(id) '&amp;",
    ];
    const table = generateTableCsv({ rowCount: 80, numericCount: 4 })
      .replace(/.*/, `${names.join()},class`)
      .replaceAll('k0', '<svg onload=alert(3)>');
    const argv = [
      'select',
      "<b>it's $HOME.csv",
      '--search',
      'sffs',
      '--fixed',
      names[3],
      '--nested',
      '2',
      '--folds',
      '2',
      '--threads',
      '1',
    ];
    writeTestFile(directory, argv[1], table);
    await runCliJson(directory, ...argv);
    const page = await openReport(browser, store, PHONE);
    expect(await getSectionIds(page)).toBe(SEQUENTIAL_SEARCH_SECTIONS);
    expect(
      await page.locator('img, h1 *, [onload], main script:not([type="application/json"])').count(),
    ).toBe(0);
    expect(await page.title()).toContain(argv[1]);
    expect(await getTexts(page, '.fixed li')).toEqual([names[3]]);
    expect(await getTexts(page, '#subsets td')).toEqual(expect.arrayContaining(names.slice(0, 3)));
    expect(await getTexts(page, '#classes td')).toContain('<svg onload=alert(3)>');
    const command = await page.locator('#command').textContent();
    const printedArguments = execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], {
      encoding: 'utf8',
      cwd: directory,
    });
    expect(printedArguments.trimEnd().split('\n')).toEqual(['featfarm', ...argv, '--json']);
  });

  it('sorts, filters and pages 100,000 subsets of 100,000 features in a small document', async () => {
    const store = createStoreOptions();
    await addSyntheticRun(store.db, { featureCount: 100_000, subsetCount: 100_000, stepCount: 3 });
    const page = await openReport(browser, store);
    const getListedFeatures = (): Promise<string[]> => getTexts(page, '#subsets td:nth-child(5)');
    const queryFeatures = (query: object): string[] =>
      results({ ...store, ...query }).results.map(({ features }) => features.join(', '));
    expect(await page.locator('*').count()).toBeLessThan(3000);
    expect(await getTexts(page, 'output')).toEqual(['1 to 20 of 100,000 subsets']);
    await page.click('text=Next');
    expect(await getListedFeatures()).toEqual(queryFeatures({ top: 40 }).slice(20));

    await page.getByLabel('With', { exact: true }).fill('n77');
    await page.getByLabel('Without').fill('*19*');
    expect(await getListedFeatures()).toEqual(queryFeatures({ with: ['n77'], without: ['*19*'] }));
    await page.getByLabel('With', { exact: true }).fill('');
    await page.getByLabel('Size').fill('3');
    const ranked = queryFeatures({ without: ['*19*'], size: 3, top: 100_000 });
    expect(await getListedFeatures()).toEqual(ranked.slice(0, 20));
    await page.click('#subsets th >> text=accuracy');
    expect(await getListedFeatures()).toEqual(ranked.toReversed().slice(0, 20));
  });
});
