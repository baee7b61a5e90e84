// --ssh against a real sshd on another host. Requires root.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hasProgram, hasPython } from '../support/peers.ts';
import { CLI_COMMAND, TestProcess, waitUntil } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { canCreateNamespaces, createHosts, type Host } from './hosts.ts';
import {
  createSearchDirectory,
  createSmallTableDirectory,
  expectReferenceResult,
  PYTHON_LEARNER_FLAGS,
  SEARCH_ARGS,
} from './processes.ts';

/** The `featfarm` script of each simulated host. Each host is a different port of one sshd. */
const SCRIPT_BY_HOST = {
  first: `exec "${CLI_COMMAND.join('" "')}" "$@" --threads=1`,
  second: `printf 'A login script with no newline'; exec "${CLI_COMMAND.join('" "')}" "$@" --threads=1`,
  uninstalled: 'exec featfarm-is-absent',
  mismatched: 'echo featfarm-tunnel-1 featfarm 99.0.0; exec cat',
};

interface SshCluster {
  startCoordinator(directory: string, ...args: string[]): TestProcess;
  /** Returns the processes on both hosts, except sshd, whose command lines match `pattern`. */
  findPids(pattern?: RegExp): number[];
}

function listPids({ commandPrefix }: Host): number[] {
  return String(execFileSync('ip', ['netns', 'pids', commandPrefix.at(-1)!]))
    .split('\n')
    .filter(Boolean)
    .map(Number);
}

async function startSshCluster(): Promise<SshCluster> {
  const hosts = createHosts();
  const [coordinatorHost, workerHost] = hosts;
  const stateDirectory = createTempDirectory();
  const writeLines = (name: string, lines: string[]): void =>
    writeFileSync(join(stateDirectory, name), `${lines.join('\n')}\n`, { mode: 0o700 });
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(stateDirectory, 'key')]);
  const names = Object.keys(SCRIPT_BY_HOST);
  for (const [name, program] of Object.entries(SCRIPT_BY_HOST)) {
    mkdirSync(join(stateDirectory, name));
    writeLines(`${name}/featfarm`, ['#!/bin/sh', program]);
  }
  writeLines('sshd_config', [
    ...names.map((_, index) => `ListenAddress ${workerHost.address}:${2200 + index}`),
    `HostKey ${stateDirectory}/key\nAuthorizedKeysFile ${stateDirectory}/key.pub\nStrictModes no\nPidFile none\nAllowTcpForwarding no`,
    ...names.map(
      (name, index) =>
        `Match LocalPort ${2200 + index}\nSetEnv HOME=${stateDirectory} PATH=${stateDirectory}/${name}:/usr/bin:/bin`,
    ),
  ]);
  writeLines('config', [
    ...names.map((name, index) => `Host ${name}\nPort ${2200 + index}`),
    `Host *\nHostName ${workerHost.address}\nIdentityFile ${stateDirectory}/key\nIdentitiesOnly yes\nKexAlgorithms curve25519-sha256`,
    `UserKnownHostsFile ${stateDirectory}/known_hosts\nStrictHostKeyChecking accept-new`,
  ]);
  // ssh reads no configuration from $HOME, so a wrapper script passes the test's with -F.
  writeLines('ssh', ['#!/bin/sh', `exec /usr/bin/ssh -F ${stateDirectory}/config "$@"`]);
  const script = `mount -t tmpfs -o mode=755 tmpfs /run && mkdir /run/sshd && exec /usr/sbin/sshd -D -e -f ${stateDirectory}/sshd_config`;
  const sshd = new TestProcess(
    [...workerHost.commandPrefix, 'unshare', '--mount', 'sh', '-c', script],
    stateDirectory,
  );
  await sshd.waitForStderr(/Server listening/);
  const getCommandLine = (pid: number): string =>
    String(spawnSync('ps', ['-o', 'args=', '-p', String(pid)]).stdout);
  return {
    startCoordinator: (directory, ...args) =>
      new TestProcess([...coordinatorHost.commandPrefix, ...CLI_COMMAND, ...args, '--threads=0'], directory, {
        PATH: `${stateDirectory}:${process.env.PATH}`,
      }),
    findPids: (pattern = /./) =>
      hosts.flatMap(listPids).filter((pid) => pid !== sshd.child.pid && pattern.test(getCommandLine(pid))),
  };
}

describe.runIf(canCreateNamespaces() && hasProgram('sshd'))('--ssh', () => {
  it('gives the reference result after an ssh process and a worker are killed, and leaves no process', async () => {
    const cluster = await startSshCluster();
    const coordinator = cluster.startCoordinator(
      createSearchDirectory(),
      ...SEARCH_ARGS,
      '--ssh=first,second',
    );
    await coordinator.waitForLog('A worker joined', 2);
    // Suspending the workers keeps the search from finishing before the faults are injected.
    const workerPids = cluster.findPids(/^\S*node .* worker/);
    for (const pid of workerPids) process.kill(pid, 'SIGSTOP');
    expect(workerPids.map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8')).join()).not.toMatch(
      /token|CERTIFICATE/,
    );
    const [firstWorkerPid, secondWorkerPid] = workerPids.toSorted((a) =>
      readFileSync(`/proc/${a}/environ`, 'utf8').includes('/first:') ? -1 : 1,
    );
    process.kill(cluster.findPids(/^\S*ssh .* -- first /)[0], 'SIGKILL');
    process.kill(secondWorkerPid, 'SIGKILL');
    process.kill(firstWorkerPid, 'SIGCONT');
    await expectReferenceResult(coordinator);
    expect(coordinator.countLogLines('Restarting the worker on a host')).toBe(2);
    await waitUntil(() => cluster.findPids().length === 0);
  });

  it.each([
    ['SIGINT', 130],
    ['SIGKILL', 'SIGKILL'],
  ] as const)('leaves no process after %s', async (signal, status) => {
    const cluster = await startSshCluster();
    const coordinator = cluster.startCoordinator(createSearchDirectory(), ...SEARCH_ARGS, '--ssh=first');
    await coordinator.waitForLog('Step');
    expect(cluster.findPids(/^\S*node .* worker/)).toHaveLength(1);
    expect(await coordinator.kill(signal)).toBe(status);
    await waitUntil(() => cluster.findPids().length === 0);
  });

  it.runIf(hasPython())('forwards a Python learner to the worker', async () => {
    const cluster = await startSshCluster();
    const coordinator = cluster.startCoordinator(
      createSmallTableDirectory(),
      'evaluate',
      'data.csv',
      '--ssh=first',
      ...PYTHON_LEARNER_FLAGS,
    );
    expect(await coordinator.waitForOutput()).toContain('python:centroid.py:NearestCentroid');
    await waitUntil(() => cluster.findPids().length === 0);
  });

  it('names each host that fails, with the remedy, and stops only if all hosts fail', async () => {
    const cluster = await startSshCluster();
    const failingCoordinator = cluster.startCoordinator(
      createSmallTableDirectory(),
      'evaluate',
      'data.csv',
      '--ssh=unreachable,uninstalled,mismatched',
    );
    expect(await failingCoordinator.exited).toBe(1);
    expect(failingCoordinator.stderr).toMatch(/\n {2}unreachable: .*refused\. Check that ssh connects to it/);
    expect(failingCoordinator.stderr).toMatch(
      /\n {2}uninstalled: .*not found\. Install featfarm .* on uninstalled/,
    );
    expect(failingCoordinator.stderr).toMatch(
      /\n {2}mismatched: The host runs featfarm 99\.0\.0\. Install featfarm/,
    );
    const survivingCoordinator = cluster.startCoordinator(
      createSmallTableDirectory(),
      'evaluate',
      'data.csv',
      '--ssh=unreachable,root@any:2200',
    );
    await survivingCoordinator.waitForOutput();
    expect(survivingCoordinator.stderr).toMatch(/"host":"unreachable".*Continuing without a failed host/);
  });
});
