// Parses and runs the shell and JavaScript blocks in a page of the manual.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const RUNNERS = { sh: ['sh', '-ec'], js: [process.execPath, '--input-type=module', '-e'] };

export interface Example {
  readonly language: keyof typeof RUNNERS;
  readonly code: string;
  /** The output lines that the page shows below the block. */
  readonly expectedLines: readonly string[];
}

export function parseExamples(markdown: string): Example[] {
  return [...markdown.matchAll(/^```(sh|js)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?/gms)].map(
    ([, language, code, output = '']) => ({
      language: language as Example['language'],
      code,
      expectedLines: output.split('\n').filter((line) => line !== '' && line !== '…'),
    }),
  );
}

/** Links the built package at `packageRoot` into `directory`, as `npm install` would. */
export function installPackage(directory: string, packageRoot = '.'): void {
  mkdirSync(join(directory, 'node_modules/.bin'), { recursive: true });
  symlinkSync(resolve(packageRoot), join(directory, 'node_modules/featfarm'));
  symlinkSync(resolve(packageRoot, 'dist/featfarm.cjs'), join(directory, 'node_modules/.bin/featfarm'));
}

/** Runs `example` in `cwd`, where featfarm is installed. Rejects unless every command exits with status 0. */
export function runExample(
  { language, code }: Example,
  cwd: string,
): Promise<{ stdout: string; stderr: string }> {
  const [program, ...args] = RUNNERS[language];
  const env = { ...process.env, PATH: `${join(cwd, 'node_modules/.bin')}:${process.env.PATH}` };
  return promisify(execFile)(program, [...args, code], { cwd, env, maxBuffer: 2 ** 26 });
}
