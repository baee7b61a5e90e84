// The CLI under resource limits, and concurrently with a second coordinator.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI_COMMAND, startCli, TestProcess, waitUntil } from '../support/process.ts';
import {
  createSearchDirectory,
  createSmallTableDirectory,
  LOOPBACK_FLAGS,
  WORKER_ARGS,
} from './processes.ts';

const EVALUATE_ARGS = ['evaluate', 'data.csv', '--json'];

/** Starts the CLI in a shell that first runs `setup`. */
function startCliAfterSetup(setup: string, directory: string, ...args: string[]): TestProcess {
  return new TestProcess(['sh', '-c', `${setup}; exec "$@"`, 'sh', ...CLI_COMMAND, ...args], directory);
}

async function waitForScore(command: TestProcess): Promise<number> {
  return (JSON.parse(await command.waitForOutput()) as { score: number }).score;
}

describe.runIf(process.platform === 'linux')('the command', () => {
  it('gives the same score under `ulimit -v` of 8 GB, and with a log that cannot be written', async () => {
    const expectedScore = await waitForScore(startCli(createSmallTableDirectory(), ...EVALUATE_ARGS));
    for (const setup of ['ulimit -v 8000000', 'exec 2>/dev/full'])
      expect(
        await waitForScore(
          startCliAfterSetup(setup, createSmallTableDirectory(), ...EVALUATE_ARGS, '--threads=4'),
        ),
      ).toBe(expectedScore);
  });

  it.each([
    ['SIGTERM', 130],
    ['SIGKILL', 'SIGKILL'],
  ] as const)('leaves no process after %s under `ulimit -v`', async (signal, status) => {
    const command = startCliAfterSetup(
      'ulimit -v 8000000',
      createSmallTableDirectory(),
      ...EVALUATE_ARGS,
      ...LOOPBACK_FLAGS,
    );
    await command.waitForLog('Starting the run');
    // `kill` resolves only when every process that inherited the output pipes has exited.
    expect(await command.kill(signal)).toBe(status);
  });

  it('stops when its only worker is out of memory, and resumes to the correct score', async () => {
    const directory = createSearchDirectory();
    const [node, ...cliArgs] = CLI_COMMAND;
    const memoryLimitedProcess = new TestProcess(
      [node, '--wasm-max-mem-pages=8', ...cliArgs, ...EVALUATE_ARGS, '--threads=1'],
      directory,
    );
    expect([await memoryLimitedProcess.exited, memoryLimitedProcess.stderr]).toEqual([
      1,
      expect.stringMatching(/No worker.*\n +local: .*memory/),
    ]);
    expect(await waitForScore(startCli(directory, 'resume', '--json'))).toBe(
      await waitForScore(startCli(createSearchDirectory(), ...EVALUATE_ARGS)),
    );
  });

  it('refuses a join file that another coordinator is using, even a suspended one', async () => {
    const directory = createSmallTableDirectory();
    const startCoordinator = (db: string): TestProcess =>
      startCli(directory, ...EVALUATE_ARGS, ...LOOPBACK_FLAGS, `--db=${db}`);
    const coordinators = ['a.db', 'b.db'].map(startCoordinator);
    await waitUntil(() => coordinators.some(({ isRunning }) => !isRunning));
    const [first, second] = coordinators[0].isRunning ? coordinators : coordinators.toReversed();
    const joinFileContents = readFileSync(join(directory, 'join.json'), 'utf8');
    first.child.kill('SIGSTOP');
    for (const refusedCoordinator of [second, startCoordinator('c.db')])
      expect([await refusedCoordinator.exited, refusedCoordinator.stderr]).toEqual([
        2,
        expect.stringContaining('is using join.json'),
      ]);
    expect(readFileSync(join(directory, 'join.json'), 'utf8')).toBe(joinFileContents);
    first.child.kill('SIGCONT');
    startCli(directory, ...WORKER_ARGS);
    expect(await waitForScore(first)).toBeGreaterThan(0);
  });
});
