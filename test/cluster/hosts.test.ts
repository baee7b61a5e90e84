import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI_COMMAND, startCli, TestProcess, waitUntil } from '../support/process.ts';
import { canCreateNamespaces, createHosts } from './hosts.ts';
import {
  expectReferenceResult,
  LOOPBACK_FLAGS,
  SEARCH_ARGS,
  createSearchDirectory,
  WORKER_ARGS,
} from './processes.ts';

describe.runIf(canCreateNamespaces())('a search', () => {
  it('runs across two hosts, and recovers from a network partition', async () => {
    const directory = createSearchDirectory();
    const [coordinatorHost, workerHost] = createHosts();
    const flags = ['--threads=0', '--listen=0.0.0.0:0', '--join-file=join.json', '--lease=2'];
    const coordinator = new TestProcess(
      [...coordinatorHost.commandPrefix, ...CLI_COMMAND, ...SEARCH_ARGS, ...flags],
      directory,
    );
    const worker = new TestProcess([...workerHost.commandPrefix, ...CLI_COMMAND, ...WORKER_ARGS], directory);
    await coordinator.waitForLog('Step');
    workerHost.setLinkState('down');
    await coordinator.waitForLog('A worker left');
    expect(coordinator.stderr).toContain('No heartbeat for 2 s');
    workerHost.setLinkState('up');
    await expectReferenceResult(coordinator);
    expect(coordinator.countLogLines('A worker joined')).toBe(2);
    expect([await worker.exited, worker.stderr]).toEqual([
      0,
      expect.stringContaining(coordinatorHost.address),
    ]);
  });

  it('names the cause on a host with no loopback interface', async () => {
    const search = new TestProcess(
      ['unshare', '--net', ...CLI_COMMAND, ...SEARCH_ARGS],
      createSearchDirectory(),
    );
    expect([await search.exited, search.stderr]).toEqual([1, expect.stringContaining('loopback interface')]);
  });

  it('stops with a clear error on a full disk, and resumes once space is freed', async () => {
    const directory = createSearchDirectory();
    mkdirSync(join(directory, 'disk'));
    // The tmpfs exists only in this child's mount namespace, and is unmounted when it exits.
    const script = 'mount -t tmpfs -o size=8m tmpfs disk && echo mounted && exec sleep 600';
    const namespaceProcess = new TestProcess(['unshare', '--mount', 'sh', '-c', script], directory);
    await waitUntil(() => namespaceProcess.stdout || !namespaceProcess.isRunning);
    expect(namespaceProcess.stdout, namespaceProcess.stderr).toBe('mounted\n');
    const nsenterFlags = [`--target=${namespaceProcess.child.pid}`, '--mount', '--wd'];
    const startCoordinator = (...args: string[]): TestProcess =>
      new TestProcess(
        ['nsenter', ...nsenterFlags, ...CLI_COMMAND, ...args, '--db=disk/featfarm.db', ...LOOPBACK_FLAGS],
        directory,
      );

    const first = startCoordinator(...SEARCH_ARGS);
    const firstWorker = startCli(directory, ...WORKER_ARGS);
    await first.waitForLog('Step');
    await firstWorker.kill('SIGKILL');
    spawnSync('nsenter', [...nsenterFlags, 'cp', '/dev/zero', 'disk/filler']);
    const worker = startCli(directory, ...WORKER_ARGS);
    expect(await first.exited, first.stderr).toBe(1);
    expect(first.stderr).toMatch(
      /\nfeatfarm: Cannot write to the store disk.featfarm.db: the disk is full.*\n$/,
    );
    spawnSync('nsenter', [...nsenterFlags, 'rm', 'disk/filler']);
    await expectReferenceResult(startCoordinator('resume', '--json'));
    expect(await worker.exited).toBe(0);
  });
});
