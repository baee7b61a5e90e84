// The command line's machine-readable output: --json and --events.
import { describe, expect, it } from 'vitest';
import { runCli, writeTestFile } from '../support/cli.ts';
import { startCli } from '../support/process.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function parseEvents(stderr: string): { version: number; type: string }[] {
  return stderr
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as { version: number; type: string });
}

function createDirectoryWithTable(): string {
  const directory = createTempDirectory();
  writeTestFile(directory, 'data.csv', generateTableCsv({ rowCount: 60, numericCount: 4 }));
  return directory;
}

/** Never finishes a fit of two features, so a forward search hangs after its first step. */
const HANGING_LEARNER_SOURCE = `export const fit = ({ features, y }) =>
  features.length === 2 ? new Promise(() => setInterval(() => {}, 1000)) : { predict: (rows) => rows.map(() => y[0]) };`;
const HANGING_SEARCH_ARGS = [
  'select',
  'data.csv',
  '--learner=./hanging.mjs',
  '--search=sfs',
  '--threads=1',
  '--max-time=1h',
];

describe('in machine-readable output', () => {
  it('the result and every progress event are JSON with a version', async () => {
    const { stdout, stderr } = await runCli(
      createDirectoryWithTable(),
      'select',
      'data.csv',
      '--threads=1',
      '--json',
      '--events',
    );
    expect(JSON.parse(stdout)).toMatchObject({ version: 1, command: 'select' });
    const events = parseEvents(stderr);
    expect(new Set(events.map(({ version }) => version))).toEqual(new Set([1]));
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['data', 'start', 'step']));
  });

  it.each([
    [['absent.csv'], /absent\.csv/],
    [['data.csv', '--fold'], /unknown option '--fold'/],
  ])('an error is JSON with a code: %s', async (args, message) => {
    const { status, stdout, stderr } = await runCli(
      createDirectoryWithTable(),
      'select',
      ...args,
      '--json',
      '--events',
    );
    const error = { code: 'bad-input', message: expect.stringMatching(message) as string };
    expect([status, JSON.parse(stdout)]).toEqual([2, { version: 1, error }]);
    expect(JSON.parse(stderr.trimEnd().split('\n').at(-1)!)).toEqual({ version: 1, type: 'error', ...error });
  });

  it('an interruption reports the run id, and the commands to resume it or accept the best so far', async () => {
    const directory = createDirectoryWithTable();
    writeTestFile(directory, 'hanging.mjs', HANGING_LEARNER_SOURCE);
    const search = startCli(directory, ...HANGING_SEARCH_ARGS, '--json');
    await search.waitForStderr(/"action":"add"/);
    expect(await search.kill('SIGINT')).toBe(130);
    const { error } = JSON.parse(search.stdout) as { error: Record<string, string> };
    const command = `featfarm resume ${error.run} --learner ./hanging.mjs --threads 1`;
    expect(error.code).toBe('interrupted');
    expect(search.stderr).toContain(
      `Continue with: ${command}\nOr accept the best subset so far: ${command} --accept\n`,
    );
  });

  it('a run is saved and exits when the reader of its events closes the pipe', async () => {
    const directory = createDirectoryWithTable();
    writeTestFile(directory, 'hanging.mjs', HANGING_LEARNER_SOURCE);
    const search = startCli(directory, ...HANGING_SEARCH_ARGS, '--events');
    await search.waitForStderr(/"type":"step"/);
    search.child.stderr!.destroy();
    expect(await search.exited).toBe(130);
  });
});
