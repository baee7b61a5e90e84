import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { report } from '../../api/index.ts';

export const PHONE = { width: 390, height: 700 };
const DESKTOP = { width: 1280, height: 800 };

export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

/**
 * Opens the report of `run`, by default the store's latest. The test fails on any page error, console message, dialog
 * or network request.
 */
export async function openReport(
  browser: Browser,
  { db, run }: { db: string; run?: string },
  viewport = DESKTOP,
): Promise<Page> {
  const { out } = await report({ db, run, out: `${db}.html` });
  const url = pathToFileURL(out).href;
  const page = await browser.newPage({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
  const unexpectedEvents: string[] = [];
  page.on('pageerror', (error) => unexpectedEvents.push(error.message));
  page.on('console', (message) => unexpectedEvents.push(message.text()));
  page.on('dialog', (dialog) => void dialog.dismiss().finally(() => unexpectedEvents.push(dialog.message())));
  page.on('request', (request) => request.url() !== url && unexpectedEvents.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(unexpectedEvents).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function getTexts(page: Page, selector: string): Promise<string[]> {
  return (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
}

/** A numeric attribute of each match, such as a dot's `cx`. */
export function getNumericAttributes(page: Page, selector: string, attribute: string): Promise<number[]> {
  return page.evaluate(
    `[...document.querySelectorAll(${JSON.stringify(selector)})].map((element) => Number(element.getAttribute('${attribute}')))`,
  );
}

/** Presses `button` with the Enter key, and returns the clipboard's text. */
export async function pressCopyButton(button: Locator): Promise<string> {
  await button.press('Enter');
  await button.and(button.page().locator('.copied')).waitFor();
  return button.page().evaluate('navigator.clipboard.readText()');
}

/** Asserts that every figure is drawn and that the page fits the viewport's width, then returns the section ids. */
export async function getSectionIds(page: Page): Promise<string> {
  expect(await page.locator('[data-figure]:not(:has(svg, table), details:not([open]) *)').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
  expect(await page.locator('main').innerText()).not.toMatch(
    /undefined|NaN|\[object|\bnull\b|\bfalse\b(?! positive)/,
  );
  return page.evaluate("[...document.querySelectorAll('section')].map(({ id }) => id).join(' ')");
}

/**
 * Runs in the page. Opens every `<details>`, and lists clipped or overlapping text, overflow without a scroll hint, and
 * low contrast.
 */
const FIND_LAYOUT_DEFECTS_SCRIPT = `(async () => {
  const queryAll = (selector) => [...document.querySelectorAll(selector)];
  for (const details of queryAll('details')) details.open = true;
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const defects = [];
  for (const container of queryAll('.scroll, .chart')) {
    const isOverflowing = container.scrollWidth > container.clientWidth + 1;
    const hasScrollHint = getComputedStyle(container, '::before').content.includes('Scroll') && container.tabIndex === 0;
    if (isOverflowing !== hasScrollHint || (isOverflowing && innerWidth > 1000)) defects.push('overflow in ' + container.closest('section').id);
  }
  for (const text of queryAll('svg text')) {
    const [textBox, chartBox] = [text, text.closest('svg')].map((element) => element.getBoundingClientRect());
    if (textBox.left < chartBox.left - 1 || textBox.right > chartBox.right + 1) defects.push('clipped: ' + text.textContent);
  }
  for (const tick of queryAll('[aria-label="x-axis tick label"] text + text')) {
    const [box, previousBox] = [tick, tick.previousSibling].map((text) => text.getBoundingClientRect());
    if (box.width * previousBox.width > 0 && box.left < previousBox.right && previousBox.left < box.right) defects.push('overlaps: ' + tick.textContent);
  }
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const computeLuminance = (...layers) => {
    for (const [colour, opacity = 1] of layers)
      Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const getStyle = (element) => getComputedStyle(element);
  const rootStyle = getStyle(document.documentElement);
  const colourPairs = [
    ...queryAll('p, a, li, pre, .status, button:enabled, input').map(getStyle).map((style) => [style.color, style.backgroundColor, 1]),
    ...queryAll('svg text').map((text) => [getComputedStyle(text).fill, 'transparent', 1]),
    ...queryAll('[aria-label=cell] rect').map(getStyle).map((style) => [rootStyle.color, style.fill.replace('none', 'transparent'), style.fillOpacity]),
  ];
  for (const pair of new Set(colourPairs.map((pair) => pair.join(';')))) {
    const [foreground, ...background] = pair.split(';');
    const contrastRatio = computeLuminance([foreground]) / computeLuminance([rootStyle.backgroundColor], background);
    if (Math.max(contrastRatio, 1 / contrastRatio) < 4.5) defects.push('contrast of ' + pair);
  }
  return defects;
})()`;

export async function isDarkTheme(page: Page): Promise<boolean> {
  return (
    (await page.evaluate('getComputedStyle(document.documentElement).backgroundColor')) !==
    'rgb(255, 255, 255)'
  );
}

/** Checks the layout, and then runs `checkPage`, in both themes at both viewport widths. */
export async function checkAllViews(
  browser: Browser,
  store: { db: string; run?: string },
  expectedSections: string,
  checkPage: (page: Page) => Promise<void>,
): Promise<void> {
  for (const viewport of [DESKTOP, PHONE]) {
    const page = await openReport(browser, store, viewport);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      expect(await isDarkTheme(page)).toBe(colorScheme === 'dark');
      expect(await page.evaluate(FIND_LAYOUT_DEFECTS_SCRIPT), `${colorScheme} at ${viewport.width}`).toEqual(
        [],
      );
      expect(await getSectionIds(page)).toBe(expectedSections);
      await checkPage(page);
    }
  }
}
