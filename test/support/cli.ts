// Runs the built command line as a real process.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolvePackageFile } from '../../shared/util/package-files.ts';

export const CLI_PATH: string = resolvePackageFile('dist/featfarm.cjs');

export interface CliResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export function runCli(directory: string, ...args: string[]): Promise<CliResult> {
  return new Promise((resolve) => {
    const options = { cwd: directory, maxBuffer: Infinity };
    const child = execFile(process.execPath, [CLI_PATH, ...args], options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}

/** Runs the command with `--json` and parses its output. Throws unless it exits with status 0. */
export async function runCliJson<Output>(directory: string, ...args: string[]): Promise<Output> {
  const { status, stdout, stderr } = await runCli(directory, ...args, '--json');
  if (status !== 0) throw new Error(`featfarm ${args.join(' ')} exited with ${status}: ${stderr}`);
  return JSON.parse(stdout) as Output;
}

/** Writes a file into `directory` and returns its path. */
export function writeTestFile(directory: string, name: string, contents: string | Uint8Array): string {
  writeFileSync(join(directory, name), contents);
  return join(directory, name);
}
