// Long-lived processes, for tests that monitor or signal them.
import { spawn, type ChildProcess } from 'node:child_process';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { CLI_PATH } from './cli.ts';

export const CLI_COMMAND = [process.execPath, CLI_PATH];

export function waitUntil<Value>(condition: () => Value | Promise<Value>): Promise<unknown> {
  return vi.waitUntil(condition, { timeout: 100_000, interval: 5 });
}

/** A child process that does not outlive the test. */
export class TestProcess {
  stdout = '';
  stderr = '';
  isRunning = true;
  /** The exit status, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  readonly child: ChildProcess;

  constructor([command, ...args]: readonly string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
    this.child = spawn(command, args, { cwd, env: { ...process.env, FEATFARM_LOG: 'info', ...env } });
    this.child.stdout!.on('data', (chunk: Buffer) => (this.stdout += chunk.toString()));
    this.child.stderr!.on('data', (chunk: Buffer) => (this.stderr += chunk.toString()));
    this.exited = new Promise((resolve) => {
      this.child.on('close', (status, signal) => {
        this.isRunning = false;
        resolve(status ?? signal!);
      });
    });
    onTestFinished(async () => void (await this.kill('SIGKILL')));
    onTestFailed(() => console.error(args.join(' '), '\n', this.stderr.slice(-2000)));
  }

  /** The number of log lines whose message is `message`. */
  countLogLines(message: string): number {
    return this.stderr.split(`"msg":"${message}"`).length - 1;
  }

  /** Waits until `message` has been logged `minCount` times, and fails if the process exits first. */
  async waitForLog(message: string, minCount = 1): Promise<void> {
    await waitUntil(() => this.countLogLines(message) >= minCount || !this.isRunning);
    expect(this.countLogLines(message), this.stderr).toBeGreaterThanOrEqual(minCount);
  }

  /** Waits until standard error matches `pattern`, and fails if the process exits first. */
  async waitForStderr(pattern: RegExp): Promise<void> {
    await waitUntil(() => pattern.test(this.stderr) || !this.isRunning);
    expect(this.stderr).toMatch(pattern);
  }

  kill(signal: NodeJS.Signals): Promise<number | string> {
    this.child.kill(signal);
    return this.exited;
  }

  /** Waits for exit status 0, and returns standard output. */
  async waitForOutput(): Promise<string> {
    expect(await this.exited, this.stderr).toBe(0);
    return this.stdout;
  }
}

/** Starts the command without waiting for it. */
export function startCli(directory: string, ...args: string[]): TestProcess {
  return new TestProcess([...CLI_COMMAND, ...args], directory);
}
