// deploy/slurm/featfarm.sbatch on a real two-node Slurm cluster. Requires root and FEATFARM_SCHEDULERS=1.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { writeTestFile } from '../support/cli.ts';
import { CLI_COMMAND, startCli, TestProcess, waitUntil } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { findFreePort } from './ports.ts';
import { parseDeterministicResult, PYTHON_LEARNER_FLAGS, createSmallTableDirectory } from './processes.ts';

type SlurmRunner = (command: string, ...args: string[]) => string;

async function createSlurmConfig(stateDirectory: string): Promise<string> {
  const [host] = hostname().split('.');
  return `
ClusterName=test
SlurmctldHost=${host}(127.0.0.1)
SlurmctldPort=${await findFreePort()}

CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=${stateDirectory}/munge.socket,cred_expire=5
SlurmUser=root
StateSaveLocation=${stateDirectory}
SlurmdSpoolDir=${stateDirectory}/spool-%n
SlurmctldPidFile=${stateDirectory}/slurmctld.pid
SlurmdPidFile=${stateDirectory}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=first NodeHostname=${host} NodeAddr=127.0.0.1 Port=${await findFreePort()} CPUs=2 RealMemory=8000
NodeName=second NodeHostname=${host} NodeAddr=127.0.0.1 Port=${await findFreePort()} CPUs=2 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES State=UP
`;
}

/** Starts the daemons, and returns a function that runs Slurm commands in `directory`. */
async function startSlurm(
  directory: string,
): Promise<{ runSlurm: SlurmRunner; killSecondNode(this: void): void }> {
  const stateDirectory = createTempDirectory();
  const resolveStatePath = (name: string): string => join(stateDirectory, name);
  writeFileSync(resolveStatePath('slurm.conf'), await createSlurmConfig(stateDirectory));
  writeFileSync(resolveStatePath('munge.key'), randomBytes(128), { mode: 0o600 });
  writeFileSync(resolveStatePath('featfarm'), `#!/bin/sh\nexec "${CLI_COMMAND.join('" "')}" "$@"\n`, {
    mode: 0o755,
  });
  const env = {
    SLURM_CONF: resolveStatePath('slurm.conf'),
    FEATFARM: resolveStatePath('featfarm'),
    FEATFARM_LISTEN: '127.0.0.1:0',
  };
  const files = ['key-file=munge.key', 'pid-file=munge.pid', 'seed-file=munge.seed', 'socket=munge.socket'];
  new TestProcess(
    [
      'munged',
      '--foreground',
      '--force',
      ...files.map((file) => `--${file.replace('=', `=${stateDirectory}/`)}`),
    ],
    stateDirectory,
  );
  await waitUntil(() => existsSync(resolveStatePath('munge.socket')));
  const daemons = [['slurmctld'], ['slurmd', '-N', 'first'], ['slurmd', '-N', 'second']].map(
    (daemon) => new TestProcess([...daemon, '-D'], stateDirectory, env),
  );
  const options = { cwd: directory, env: { ...process.env, ...env }, encoding: 'utf8' } as const;
  onTestFinished(async () => {
    spawnSync('scancel', ['--partition=all'], options);
    for (const daemon of daemons) await daemon.kill('SIGTERM');
  });
  const runSlurm: SlurmRunner = (command, ...args) => execFileSync(command, args, options).trim();
  const killSecondNode = (): void => {
    const steps = runSlurm('scontrol', 'listpids', '*', 'second');
    const pids = [...steps.matchAll(/^(\d+) /gm)].map(([, pid]) => Number(pid));
    expect(pids, steps).not.toEqual([]);
    void daemons[2].kill('SIGKILL');
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    // Slurm would otherwise mark the node down only after SlurmdTimeout.
    runSlurm('scontrol', 'update', 'NodeName=second', 'State=DOWN', 'Reason=lost');
  };
  return { runSlurm, killSecondNode };
}

describe.runIf(process.env.FEATFARM_SCHEDULERS)('a search under Slurm', () => {
  it(
    'survives a node failure, is requeued only after progress, and runs a Python learner',
    { timeout: 300_000 },
    async () => {
      const directory = createSmallTableDirectory();
      const searchArgs = [
        'select',
        'data.csv',
        '--search=sfs',
        '--max-features=3',
        '--json',
        ...PYTHON_LEARNER_FLAGS,
      ];
      const expected = parseDeterministicResult(
        await startCli(directory, ...searchArgs, '--db=local.db').waitForOutput(),
      );
      const { runSlurm, killSecondNode } = await startSlurm(directory);
      const flags = ['--parsable', '--nodes=1-2', '--ntasks=2', '--cpus-per-task=1', '--mem-per-cpu=2G'];
      const submitJob = (): string =>
        runSlurm('sbatch', ...flags, resolve('deploy/slurm/featfarm.sbatch'), ...searchArgs);
      const blockFiles = [2, 3].map((columnCount) =>
        writeTestFile(directory, `block-at-${columnCount}-columns`, ''),
      );
      let jobId = submitJob();
      const readJobFile = (extension: string): string => {
        const path = join(directory, `featfarm-${jobId}.${extension}`);
        return existsSync(path) ? readFileSync(path, 'utf8') : '';
      };
      const waitForMatch = (getText: () => string, pattern: RegExp): Promise<void> =>
        vi.waitFor(() => expect(getText(), readJobFile('log')).toMatch(pattern), {
          timeout: 100_000,
          interval: 500,
        });
      const waitForLog = (pattern: RegExp): Promise<void> => waitForMatch(() => readJobFile('log'), pattern);
      const waitForJobState = (stateDirectory: RegExp): Promise<void> =>
        waitForMatch(() => runSlurm('scontrol', 'show', 'job', jobId), stateDirectory);
      // The signal that Slurm sends shortly before the time limit.
      const sendTimeLimitSignal = (): string => runSlurm('scancel', '--batch', '--signal=USR1', jobId);

      await waitForLog(/(A worker joined[^]*){2}/);
      await waitForJobState(/NodeList=first,second\s+BatchHost=first/);
      killSecondNode();
      await waitForLog(/A worker left/);
      rmSync(blockFiles[0]);
      await waitForLog(/"step":2,/);
      await waitForJobState(/JobState=RUNNING[^]*Restarts=0[^]*NodeList=first\s/);

      sendTimeLimitSignal();
      await waitForLog(/results so far are saved[^]*A worker joined/);
      sendTimeLimitSignal();
      await waitForJobState(/JobState=FAILED[^]*Restarts=1/);
      expect(readJobFile('log')).toContain('The job is not requeued');

      rmSync(blockFiles[1]);
      jobId = submitJob();
      await waitForJobState(/JobState=COMPLETED/);
      expect(parseDeterministicResult(readJobFile('out'))).toEqual(expected);
      expect(existsSync(join(directory, `featfarm-${jobId}.join`))).toBe(false);
    },
  );
});
