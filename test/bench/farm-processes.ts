import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { CLI_PATH } from '../support/cli.ts';

/** The flags that delegate all work to workers on loopback. */
export const REMOTE_FLAGS = ['--threads=0', '--listen=127.0.0.1:0', '--join-file=join.json'];

export function spawnCli(cwd: string, ...args: string[]): ChildProcess {
  const env = { ...process.env, FEATFARM_LOG: 'warn' };
  return spawn(process.execPath, [CLI_PATH, ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

export async function waitForOutput(child: ChildProcess): Promise<string> {
  const [output, [status]] = await Promise.all([
    text(child.stdout!),
    once(child, 'close') as Promise<[number]>,
  ]);
  if (status !== 0) throw new Error(`featfarm exited with status ${status}`);
  return output;
}
