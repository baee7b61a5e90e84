// Runs the manual's quick examples: every block of commands or code that works on the files in examples/.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { FLAGS_PAGE, renderFlagsPage } from '../scripts/flags.ts';
import { parseExamples, installPackage, runExample, type Example } from './support/manual.ts';
import { createTempDirectory } from './support/temp-directory.ts';

const PAGES = [
  'README.md',
  'examples/README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function readQuickExamples(page: string): Example[] {
  return parseExamples(readFileSync(page, 'utf8')).filter(
    ({ code }) => /featfarm/.test(code) && /examples\/(pumps|synthetic)/.test(code) && !/^npm /m.test(code),
  );
}

function listAnchors(page: string): string[] {
  return [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the manual', () => {
  it.each(PAGES.filter((page) => readQuickExamples(page).length > 0))(
    'has examples that run in %s',
    async (page) => {
      const directory = createTempDirectory();
      installPackage(directory);
      cpSync('examples', join(directory, 'examples'), { recursive: true });
      for (const example of readQuickExamples(page)) {
        const { stdout, stderr } = await runExample(example, directory);
        const output = stdout + stderr;
        const redirectedPaths = Array.from(example.code.matchAll(/ > (\S+)$/gm), ([, name]) =>
          join(directory, name),
        );
        for (const path of redirectedPaths) expect(readFileSync(path, 'utf8'), example.code).not.toBe('');
        // Only a block of one command whose output is redirected may print nothing.
        if (!/^.* > \S+\n$/.test(example.code)) expect(output, example.code).not.toBe('');
        expect(output.split('\n'), example.code).toEqual(expect.arrayContaining([...example.expectedLines]));
      }
    },
  );

  it('runs every example whose output it shows', () => {
    const collectExpectedLines = (examples: Example[]): string[] =>
      examples.flatMap((example) => example.expectedLines);
    expect(collectExpectedLines(readQuickExamples('README.md')).length).toBeGreaterThan(3);
    for (const page of PAGES)
      expect(collectExpectedLines(readQuickExamples(page))).toEqual(
        collectExpectedLines(parseExamples(readFileSync(page, 'utf8'))),
      );
  });

  it.each([...PAGES, 'CHANGELOG.md'])('links only to files and headings that exist in %s', (page) => {
    const links = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
    const brokenLinks = links.filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !listAnchors(target).includes(anchor));
    });
    expect(brokenLinks.map(([link]) => link)).toEqual([]);
  });

  it('lists the flags of the option schema', async () => {
    expect(readFileSync(FLAGS_PAGE, 'utf8'), 'npm run docs rewrites it').toBe(await renderFlagsPage());
  });
});
