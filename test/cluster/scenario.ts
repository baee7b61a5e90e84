// A search on a coordinator and two workers, and the faults that can be injected into it.
import Sqlite from 'better-sqlite3';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import type { Random } from '../../shared/statistics/random.ts';
import { CLI_COMMAND, startCli, TestProcess, waitUntil } from '../support/process.ts';
import { findFreePort } from './ports.ts';
import { readStore, createSearchDirectory, WORKER_ARGS, type StoreSnapshot } from './processes.ts';
import { FaultInjectingProxy } from './proxy.ts';

const LEASE_SECONDS = 2;

export class Scenario {
  readonly directory = createSearchDirectory();
  readonly workers: TestProcess[] = [];
  /** The store's committed contents after each kill of the coordinator. */
  readonly crashSnapshots: StoreSnapshot[] = [];
  /** Each resolves when a temporary fault ends. */
  readonly pendingRecoveries: Promise<unknown>[] = [];
  coordinator!: TestProcess;
  private readonly proxy = new FaultInjectingProxy();
  private lockingConnection?: Sqlite.Database;
  private flags: string[] = [];
  private readonly random: Random;
  private readonly searchArgs: readonly string[];
  /** The flags that specify a user's learner, which `resume` and the workers need too. */
  private readonly learnerFlags: readonly string[];

  constructor(random: Random, searchArgs: readonly string[], learnerFlags: readonly string[]) {
    this.random = random;
    this.searchArgs = searchArgs;
    this.learnerFlags = learnerFlags;
  }

  async start(): Promise<void> {
    const advertise = `127.0.0.1:${await this.proxy.start()}`;
    const listen = `127.0.0.1:${(this.proxy.targetPort = await findFreePort())}`;
    this.flags = [
      '--threads=0',
      `--listen=${listen}`,
      `--advertise=${advertise}`,
      '--join-file=join.json',
      `--lease=${LEASE_SECONDS}`,
    ];
    this.coordinator = startCli(this.directory, ...this.searchArgs, ...this.flags);
    for (const workerIndex of [0, 1]) this.replaceWorker(workerIndex);
    await this.coordinator.waitForLog('A worker joined', 2);
  }

  readonly faults = {
    killWorker: (): void => this.replaceWorker(this.drawRandomInteger(2)),

    /** Most workers resume while their tasks are being duplicated, and some after their lease has expired. */
    freezeWorker: (): void => {
      const frozenWorkers = this.random() < 0.25 ? this.workers : [this.workers[this.drawRandomInteger(2)]];
      const seconds = frozenWorkers.length > 1 ? LEASE_SECONDS + 0.4 : this.random() / 2;
      for (const { child } of frozenWorkers) {
        child.kill('SIGSTOP');
        this.pendingRecoveries.push(sleep(seconds * 1000).then(() => child.kill('SIGCONT')));
      }
    },

    resetConnections: (): void => this.proxy.resetConnections(),

    /** A new worker has to fetch the dataset, and one bit of the transfer is corrupted. */
    corruptTransfer: async (): Promise<void> => {
      this.proxy.bytesUntilCorruption = 20_000 + this.drawRandomInteger(200_000);
      for (const workerIndex of [0, 1]) this.replaceWorker(workerIndex);
      await waitUntil(() => this.proxy.bytesUntilCorruption === Infinity || !this.coordinator.isRunning);
    },

    /** V8 fails this worker's kernel allocations, which simulates a machine that is out of memory. */
    limitWorkerMemory: async (): Promise<void> => {
      const [node, ...cliArgs] = CLI_COMMAND;
      const memoryLimitedWorker = new TestProcess(
        [
          node,
          '--wasm-max-mem-pages=8',
          ...cliArgs,
          ...WORKER_ARGS,
          ...this.learnerFlags,
          '--name=low-memory',
        ],
        this.directory,
      );
      await this.withWorkersFrozen(
        () =>
          this.coordinator.stderr.includes('"worker":"low-memory","problem"') ||
          !memoryLimitedWorker.isRunning,
      );
    },

    /** A second instance of the same command is refused, and the first coordinator continues. */
    startSecondCoordinator: async (): Promise<void> => {
      const second = startCli(this.directory, ...this.searchArgs, ...this.flags);
      await this.withWorkersFrozen(() => !second.isRunning);
      if (this.coordinator.isRunning && (await second.exited) !== 0)
        expect(second.stderr).toContain('is using join.json');
    },

    /** A reader in mid-transaction, or a writer that holds the lock. */
    lockDatabase: (): void => {
      this.lockingConnection?.close();
      const db = (this.lockingConnection = new Sqlite(join(this.directory, 'featfarm.db')));
      onTestFinished(() => void db.close());
      db.exec(this.random() < 0.5 ? 'BEGIN' : 'BEGIN IMMEDIATE');
      db.prepare('SELECT count(*) FROM fold_scores').get();
      this.pendingRecoveries.push(sleep(200 + this.drawRandomInteger(800)).then(() => db.close()));
    },

    killCoordinator: async (): Promise<void> => {
      await this.coordinator.kill('SIGKILL');
      await this.restartCoordinator();
    },

    /** strace delivers SIGKILL on one of SQLite's next writes: inside a commit or a checkpoint. */
    killCoordinatorInWrite: async (): Promise<void> => {
      const injectFlag = `--inject=pwrite64:signal=KILL:when=${2 + this.drawRandomInteger(30)}`;
      const pid = String(this.coordinator.child.pid);
      new TestProcess(
        ['strace', '-o', '/dev/null', '--trace=pwrite64', injectFlag, '-p', pid],
        this.directory,
      );
      await this.restartCoordinator();
    },
  };

  /** Suspends the workers so that the search cannot finish before a fault that starts a process has occurred. */
  private async withWorkersFrozen(hasFaultOccurred: () => boolean): Promise<void> {
    for (const { child } of this.workers) child.kill('SIGSTOP');
    await waitUntil(() => hasFaultOccurred() || !this.coordinator.isRunning);
    for (const { child } of this.workers) child.kill('SIGCONT');
  }

  private drawRandomInteger(upperBound: number): number {
    return Math.floor(this.random() * upperBound);
  }

  private replaceWorker(workerIndex: number): void {
    this.workers[workerIndex]?.child.kill('SIGKILL');
    this.workers[workerIndex] = startCli(this.directory, ...WORKER_ARGS, ...this.learnerFlags);
  }

  /** Restarts a coordinator that was killed, by `resume` or by repeating its command. */
  private async restartCoordinator(): Promise<void> {
    if ((await this.coordinator.exited) !== 'SIGKILL') return;
    // Copying a file drops this process's locks on it, so the locking connection is closed first.
    this.lockingConnection?.close();
    this.crashSnapshots.push(readStore(this.directory));
    const { run } = JSON.parse(/^.*"run":.*$/m.exec(this.coordinator.stderr)![0]) as { run: string };
    const command = this.random() < 0.5 ? this.searchArgs : ['resume', run, '--json', ...this.learnerFlags];
    this.coordinator = startCli(this.directory, ...command, ...this.flags);
    await waitUntil(() => this.coordinator.stderr.includes('"run":') || !this.coordinator.isRunning);
  }
}
