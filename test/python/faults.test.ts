// Failure handling for Python learners, and what their fingerprint covers.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, type RunResult } from '../../api/index.ts';
import { openUserLearners } from '../../api/user-learner.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import { runCli, writeTestFile, type CliResult } from '../support/cli.ts';
import { hasPython, PYTHON } from '../support/peers.ts';
import { startCli, waitUntil } from '../support/process.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { isRunning } from './support.ts';

const FAULTY_LEARNER = `python:${resolve('test/python/faulty.py')}:Faulty` as const;

function buildArguments(directory: string, settings: string, command = 'evaluate'): string[] {
  const dataPath = writeTestFile(directory, 'data.csv', generateTableCsv({ rowCount: 40, numericCount: 2 }));
  return [
    command,
    dataPath,
    '--learner',
    FAULTY_LEARNER,
    '--python',
    PYTHON,
    '--set',
    settings,
    '--threads=1',
    '--folds=2',
    '--json',
  ];
}

function runWithFault(fault: string, command?: string): Promise<CliResult> {
  const directory = createTempDirectory();
  return runCli(directory, ...buildArguments(directory, `fault=${fault}`, command));
}

async function computeFingerprint(learner: string, python = PYTHON): Promise<string> {
  const userLearners = openUserLearners({ learner, python }, SILENT_LOG);
  return (await userLearners.describe().finally(userLearners.close))[0].fingerprint;
}

function readPids(directory: string): number[] {
  const path = join(directory, 'pids');
  return existsSync(path) ? (readFileSync(path, 'utf8').match(/\d+/g) ?? []).map(Number) : [];
}

describe.runIf(hasPython())('a Python learner', () => {
  it.each([
    ['raise', 'select', /ValueError: too few leaves\n.*faulty\.py", line \d+, in fit: raise ValueError/],
    ['shape', 'evaluate', /Faulty\.predict returned shape \(3, 2\), expected \(20,\)/],
    ['labels', 'evaluate', /Faulty\.predict returned values that are not classes/],
    ['import', 'evaluate', /resume the run\.\n.*No module named 'absent_package'/],
    ['crash', 'evaluate', /resume the run\.\n.*was killed by SIGABRT\. It last printed: fatal error/],
  ])('reports the fault: %s', async (fault, command, message) => {
    const { status, stderr } = await runWithFault(fault, command);
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });

  it('recovers from a single crash, and keeps its output out of stdout', async () => {
    const [crashedRun, printingRun] = [await runWithFault('crash once'), await runWithFault('print')];
    const [crashedResult, printingResult] = [crashedRun, printingRun].map(
      ({ stdout }) => JSON.parse(stdout) as RunResult,
    );
    expect(crashedResult.foldScores).toEqual(printingResult.foldScores);
    expect(printingRun.stderr.match(/printed: from \w+/g)).toEqual([
      'printed: from Python',
      'printed: from C',
    ]);
  });

  it('gets the same arguments and run id from flags as from library options', async () => {
    const directory = createTempDirectory();
    const flags = buildArguments(
      directory,
      'fault=show,sizes=(5, 2),depth=None,fraction=1.0,rate=1e-1,on=True,input=dataframe',
    );
    const { stdout, stderr } = await runCli(directory, ...flags);
    expect(stderr).toContain(
      "DataFrame 1 {'depth': None, 'fraction': 1.0, 'on': True, 'rate': 0.1, 'sizes': (5, 2)}",
    );
    const settings = {
      input: 'dataframe',
      on: true,
      rate: 0.1,
      fraction: '1.0',
      depth: null,
      sizes: [5, 2],
      fault: 'show',
    };
    const db = join(directory, 'featfarm.db');
    const { run } = await evaluate(flags[1], {
      learner: FAULTY_LEARNER,
      python: PYTHON,
      settings,
      folds: 2,
      threads: 1,
      db,
    });
    expect(run).toBe((JSON.parse(stdout) as RunResult).run);
  });

  it('is killed with its child processes on a task timeout, and when featfarm is killed', async () => {
    const directory = createTempDirectory();
    const run = startCli(directory, ...buildArguments(directory, 'fault=hang'), '--task-timeout', '3');
    await waitUntil(() => readPids(directory).length >= 4);
    await waitUntil(() => !readPids(directory).slice(0, 2).some(isRunning));
    expect(readPids(directory).slice(2).filter(isRunning)).toHaveLength(2);
    await run.kill('SIGKILL');
    await waitUntil(() => !readPids(directory).some(isRunning));
  });

  it('is rejected up front if its interpreter, package or file is missing, or has a syntax error', async () => {
    const directory = createTempDirectory();
    await expect(computeFingerprint(FAULTY_LEARNER, 'no-such-python')).rejects.toMatchObject({
      code: 'missing-python',
    });
    await expect(computeFingerprint('python:catbost.Model')).rejects.toMatchObject({
      code: 'missing-package',
    });
    await expect(computeFingerprint('python:absent.py:make')).rejects.toThrow(/Cannot find .*absent\.py/);
    await expect(
      computeFingerprint(`python:${writeTestFile(directory, 'invalid.py', '\ndef (')}:make`),
    ).rejects.toThrow(/invalid\.py:2: /);
  });

  it('has a fingerprint that covers its code, local modules and package versions, but not their paths', async () => {
    const computeProjectFingerprint = (helperSource: string, version: string): Promise<string> => {
      const directory = createTempDirectory();
      for (const name of ['local', 'released', 'released-1.dist-info']) mkdirSync(join(directory, name));
      writeTestFile(directory, 'local/__init__.py', 'def make():\n    from .helper import DEPTH');
      writeTestFile(directory, 'local/helper.py', helperSource);
      writeTestFile(directory, 'released/__init__.py', '');
      writeTestFile(directory, 'released-1.dist-info/METADATA', `Name: released\nVersion: ${version}\n`);
      return computeFingerprint(
        `python:${writeTestFile(directory, 'model.py', 'import released\nfrom local import make\n1 / 0')}:make`,
      );
    };
    const originalFingerprint = await computeProjectFingerprint('DEPTH = 1', '1.0');
    expect(await computeProjectFingerprint('DEPTH = 1', '1.0')).toBe(originalFingerprint);
    expect(await computeProjectFingerprint('DEPTH = 2', '1.0')).not.toBe(originalFingerprint);
    expect(await computeProjectFingerprint('DEPTH = 1', '1.1')).not.toBe(originalFingerprint);
  });

  it('has a fingerprint that covers modules imported through a modified sys.path', async () => {
    const [directory, otherDirectory] = [createTempDirectory(), createTempDirectory()];
    const file = writeTestFile(
      directory,
      'model.py',
      `import sys\nsys.path.append(${JSON.stringify(otherDirectory)})\nimport external`,
    );
    writeTestFile(otherDirectory, 'external.py', 'DEPTH = 1');
    const originalFingerprint = await computeFingerprint(`python:${file}:make`);
    writeTestFile(otherDirectory, 'external.py', 'DEPTH = 22');
    expect(await computeFingerprint(`python:${file}:make`)).not.toBe(originalFingerprint);
  });
});
