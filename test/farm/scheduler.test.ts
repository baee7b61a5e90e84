// The scheduler against fake workers, with fake timers.
import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Scheduler, type SchedulerOptions } from '../../coordinator/farm/scheduler.ts';
import type { WorkerConnection } from '../../coordinator/farm/worker-connection.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import type { Assignment, WorkerMessage } from '../../shared/protocol/messages.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import type { TaskRequest } from '../../shared/tasks/task.ts';
import { listLearnerOffers } from '../../worker/runtime/offers.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { createRecordingLog } from './support.ts';
import {
  collectScores,
  createFoldWork,
  createRequest,
  createSingleFeatureCandidates,
  EMPTY_SUMMARY,
  parseCandidates,
} from './work.ts';

const table = generateTableDataset({ rowCount: 40 });

/** A worker that the test controls. A candidate's score is its first feature. */
class FakeWorker {
  readonly connection: WorkerConnection;
  readonly assignments: Assignment[] = [];
  readonly cancelled = new Set<number>();
  dismissed = false;
  dropReason?: string;
  private readonly scheduler: Scheduler;

  constructor(
    scheduler: Scheduler,
    threadCount = 1,
    learners = listLearnerOffers([]),
    name = `fake ${scheduler.listWorkers().length}`,
  ) {
    this.scheduler = scheduler;
    this.connection = scheduler.addWorker(
      { build: '', name, threads: threadCount, learners },
      {
        send: ({ assignments = [], cancelled = [], dismissed = false }) => {
          this.assignments.push(...assignments);
          for (const id of cancelled) this.cancelled.add(id);
          this.dismissed ||= dismissed;
        },
        drop: (reason) => (this.dropReason = reason),
        refuse: (reason) => (this.dropReason = reason),
      },
    );
  }

  sendMessage(message: Partial<WorkerMessage>): void {
    this.scheduler.handleMessage(this.connection, { reports: [], drain: false, ...message });
  }

  /** Reports the oldest task, and returns it. */
  finishTask(secondsPerCandidate = 1, crash = ''): Assignment | undefined {
    const task = this.assignments.shift();
    if (!task) return undefined;
    const outcomes = (crash ? [] : parseCandidates(task)).map(({ features: [score] }) => {
      return { score, summary: EMPTY_SUMMARY, error: '' };
    });
    this.sendMessage({
      reports: [
        { id: task.id, seconds: secondsPerCandidate * parseCandidates(task).length, outcomes, crash },
      ],
    });
    return task;
  }
}

function advanceTime(seconds = 0.001): Promise<unknown> {
  return vi.advanceTimersByTimeAsync(seconds * 1000);
}

/** Finishes tasks until `fakeWorkers` have none left, and returns each worker's tasks. */
async function finishAllTasks(fakeWorkers: FakeWorker[], secondsPerCandidate = 1): Promise<Assignment[][]> {
  const tasks = fakeWorkers.map((): Assignment[] => []);
  for (
    await advanceTime();
    fakeWorkers.some(({ assignments }) => assignments.length > 0);
    await advanceTime()
  ) {
    fakeWorkers.forEach(
      (worker, index) =>
        worker.assignments.length > 0 && tasks[index].push(worker.finishTask(secondsPerCandidate)!),
    );
  }
  return tasks;
}

const createScheduler = (options: SchedulerOptions = {}): Scheduler => new Scheduler(options, SILENT_LOG);
const getTaskSizes = (tasks: Assignment[]): number[] => tasks.map((task) => parseCandidates(task).length);

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe('partitioning work into tasks', () => {
  it.each([
    [1, 1, 1],
    [0.01, 1, 5],
    [0.0001, 1, 500],
  ])('batches %d-second candidates into tasks of size %i to %i', async (seconds, minSize, maxSize) => {
    const scheduler = createScheduler();
    const scores = collectScores(
      scheduler,
      createFoldWork(table, 2, createSingleFeatureCandidates(seconds < 0.01 ? 2000 : 30)),
    );
    const [tasks] = await finishAllTasks([new FakeWorker(scheduler)], seconds);
    await scores;
    expect(Math.min(...getTaskSizes(tasks))).toBe(minSize);
    expect(Math.max(...getTaskSizes(tasks)) / maxSize).toBeCloseTo(1, 0);
  });

  it.each([
    [1, [12, 12]],
    [2, [12, 12]],
    [6, [4, 4, 4, 4, 4, 4]],
  ])('partitions shared work on two folds for %i threads into %j', async (threadCount, expected) => {
    const scheduler = createScheduler();
    const worker = new FakeWorker(scheduler, threadCount);
    void collectScores(
      scheduler,
      createFoldWork(table, 2, createSingleFeatureCandidates(12), { shared: true }),
    );
    expect(getTaskSizes((await finishAllTasks([worker]))[0])).toEqual(expected);
  });

  it('partitions shared work that would not fit in a message', async () => {
    const scheduler = createScheduler();
    const wideCandidates = Array(300).fill({ features: range(20_000), settings: {} }) as ReturnType<
      typeof createSingleFeatureCandidates
    >;
    void collectScores(scheduler, createFoldWork(table, 2, wideCandidates, { shared: true }).slice(1));
    expect(getTaskSizes((await finishAllTasks([new FakeWorker(scheduler)]))[0])).toEqual(Array(10).fill(30));
  });

  it("prefetches a thread's next task, and keeps each split on one thread", async () => {
    const scheduler = createScheduler();
    const fakeWorkers = [new FakeWorker(scheduler), new FakeWorker(scheduler)];
    const workSpecs = createFoldWork(table, 10, createSingleFeatureCandidates(6));
    const collectSplitsPerWorker = async (specs: typeof workSpecs): Promise<Set<string>[]> => {
      void collectScores(scheduler, specs);
      await advanceTime();
      expect(fakeWorkers.map(({ assignments }) => assignments.length)).toEqual([2, 2]);
      return (await finishAllTasks(fakeWorkers)).map((tasks) => new Set(tasks.map(({ split }) => split)));
    };
    const first = await collectSplitsPerWorker(workSpecs);
    expect(first.map(({ size }) => size)).toEqual([5, 5]);
    expect(await collectSplitsPerWorker(workSpecs.toReversed())).toEqual(first);
  });

  it('serves submissions in FIFO order', async () => {
    const scheduler = createScheduler();
    for (const metric of ['accuracy', 'mcc'])
      void collectScores(
        scheduler,
        createFoldWork(table, 2, createSingleFeatureCandidates(2), { request: createRequest(metric) }),
      );
    const [tasks] = await finishAllTasks([new FakeWorker(scheduler)]);
    expect(tasks.map(({ request }) => (JSON.parse(request) as TaskRequest).metric.name[0]).join('')).toBe(
      'aaaammmm',
    );
  });
});

describe('leases', () => {
  const singleTaskWork = createFoldWork(table, 2, createSingleFeatureCandidates(1)).slice(1);

  it('move to another worker after a heartbeat timeout, and the late report is ignored', async () => {
    const scheduler = createScheduler({ lease: 5 });
    const frozenWorker = new FakeWorker(scheduler);
    const scores = collectScores(scheduler, singleTaskWork);
    await advanceTime(5.2);
    expect(frozenWorker.dropReason).toBe('No heartbeat for 5 s');
    const otherWorker = new FakeWorker(scheduler);
    await finishAllTasks([frozenWorker, otherWorker]);
    expect(await scores).toEqual([[0]]);
    expect(scheduler.listWorkers().map(({ results }) => results)).toEqual([0, 1]);
  });

  it('last for hours while heartbeats arrive, unless a timeout is set', async () => {
    const [defaultScheduler, timeoutScheduler] = [createScheduler(), createScheduler({ taskTimeout: 10 })];
    const fakeWorkers = [new FakeWorker(defaultScheduler), new FakeWorker(timeoutScheduler)];
    const [longTaskScores, timedOutScores] = [
      collectScores(defaultScheduler, singleTaskWork),
      collectScores(timeoutScheduler, singleTaskWork).catch(String),
    ];
    for (let heartbeatIndex = 0; heartbeatIndex < 5 * 3600; heartbeatIndex++) {
      if (heartbeatIndex < 100) await advanceTime(1);
      for (const worker of fakeWorkers)
        worker.sendMessage({ heartbeat: { running: worker.assignments.map(({ id }) => id) } });
      if (fakeWorkers[1].cancelled.has(fakeWorkers[1].assignments[0]?.id)) fakeWorkers[1].finishTask();
    }
    expect(await timedOutScores).toMatch(/fake 0: The task timed out after 10 s/);
    expect(fakeWorkers[1].cancelled.size).toBe(3);
    fakeWorkers[0].finishTask();
    expect(await longTaskScores).toEqual([[0]]);
  });

  it('end with an error for a task that crashes twelve workers', async () => {
    const scheduler = createScheduler();
    const scores = collectScores(scheduler, singleTaskWork).catch(String);
    for (let lostCount = 0; lostCount < 12; lostCount++) {
      expect(scheduler.getStatus().queued).toBe(1);
      const worker = new FakeWorker(scheduler);
      await advanceTime();
      scheduler.removeWorker(worker.connection);
    }
    await advanceTime(0.2);
    expect(await scores).toMatch(/fake 11: Connection lost/);
  });

  it('move from behind a straggler to an idle worker, which then duplicates the straggler', async () => {
    const scheduler = createScheduler();
    const [slowWorker, fastWorker] = [new FakeWorker(scheduler), new FakeWorker(scheduler)];
    const scores = collectScores(scheduler, createFoldWork(table, 2, createSingleFeatureCandidates(5)));
    await finishAllTasks([fastWorker]);
    expect(scheduler.getStatus()).toMatchObject({ results: 9, leased: 1, duplicated: 0 });
    await advanceTime(2.5);
    await finishAllTasks([fastWorker, slowWorker]);
    expect(await scores).toEqual([range(5), range(5)]);
    expect(scheduler.getStatus()).toMatchObject({ results: 10, duplicated: 1 });
  });

  it('end with a dismissal when a draining worker has reported', async () => {
    const scheduler = createScheduler();
    const drainingWorker = new FakeWorker(scheduler);
    void collectScores(scheduler, createFoldWork(table, 2, createSingleFeatureCandidates(5)));
    await advanceTime();
    drainingWorker.sendMessage({ drain: true });
    expect(drainingWorker.dismissed).toBe(false);
    await finishAllTasks([drainingWorker]);
    expect(drainingWorker.dismissed).toBe(true);
    expect(scheduler.getStatus()).toMatchObject({ results: 1, queued: 9 });
  });
});

it('refuses workers that lack the learner or have another version, whenever they join', async () => {
  const scheduler = createScheduler();
  const workerWithoutLearner = new FakeWorker(scheduler, 1, []);
  const scores = collectScores(scheduler, createFoldWork(table, 2, createSingleFeatureCandidates(2)));
  const mismatchedWorker = new FakeWorker(scheduler, 1, [{ name: 'maxent', fingerprint: 'edited' }]);
  const tasks = await finishAllTasks([workerWithoutLearner, mismatchedWorker, new FakeWorker(scheduler)]);
  expect(tasks.map(({ length }) => length)).toEqual([0, 0, 4]);
  expect(workerWithoutLearner.dropReason).toBe(
    'The worker fake 0 does not offer maxent. Start it with --learner maxent',
  );
  expect(mismatchedWorker.dropReason).toMatch(/^The worker fake 1 has another version of maxent/);
  expect(await scores).toEqual([range(2), range(2)]);
});

it.each([
  [0, /No worker is connected/],
  [16, /^$/],
  [64, /"threads":64,"busy":10.*--shortlist, --nested or --search sffs/],
])(
  'warns once if there are no threads, or far more than ten tasks can use (%i threads)',
  async (threadCount, warning) => {
    const log = createRecordingLog();
    const scheduler = Object.assign(new Scheduler({}, log), { acceptsWorkers: true });
    if (threadCount > 0) new FakeWorker(scheduler, threadCount);
    void collectScores(scheduler, createFoldWork(table, 10, createSingleFeatureCandidates(1)));
    await advanceTime(15);
    expect(log.lines.join()).toMatch(warning);
    expect(log.lines.length).toBeLessThan(2);
  },
);

describe('a machine failure', () => {
  /** Simulates rounds in which `failingWorkers` crash on every task and `healthyWorkers` finish one task each. */
  async function simulateRounds(
    failingWorkers: FakeWorker[],
    healthyWorkers: FakeWorker[],
    roundCount: number,
  ): Promise<void> {
    for (let round = 0; round < roundCount; round++) {
      await advanceTime(0.1);
      for (const worker of [...failingWorkers, ...healthyWorkers]) worker.sendMessage({});
      for (const worker of failingWorkers) while (worker.finishTask(0, 'No memory'));
      for (const worker of healthyWorkers) worker.finishTask(0.1);
    }
  }

  it.each([1, 30])(
    'on %i workers moves all tasks to the healthy worker, and is logged once',
    async (workerCount) => {
      const log = createRecordingLog();
      const scheduler = new Scheduler({}, log);
      const failingWorkers = range(workerCount).map(() => new FakeWorker(scheduler, 2));
      const scores = collectScores(scheduler, createFoldWork(table, 2, createSingleFeatureCandidates(20)));
      await simulateRounds(failingWorkers, [new FakeWorker(scheduler)], 100);
      expect(await scores).toEqual([range(20), range(20)]);
      expect(log.lines.filter((line) => line.includes('"fake 0","problem":"No memory"'))).toHaveLength(1);
    },
  );

  it.each([
    [100, JSON.stringify([range(9), range(9)])],
    [300, 'No worker could finish a task'],
  ])(
    'on the only worker is tolerated for one lease period, in case another joins (%i rounds)',
    async (roundCount, expected) => {
      const scheduler = Object.assign(createScheduler(), { acceptsWorkers: true });
      const workSpecs = createFoldWork(table, 2, createSingleFeatureCandidates(9), { shared: true });
      const scores = collectScores(scheduler, workSpecs).then(JSON.stringify, String);
      const failingWorkers = [new FakeWorker(scheduler)];
      await simulateRounds(failingWorkers, [], roundCount);
      await simulateRounds(failingWorkers, [new FakeWorker(scheduler)], 40);
      expect(await scores).toContain(expected);
      expect(scheduler.getStatus().failures).toBe(0);
    },
  );

  it('does not exclude a worker that disconnected and then reconnects', async () => {
    const scheduler = Object.assign(createScheduler(), { acceptsWorkers: true });
    const scores = collectScores(scheduler, createFoldWork(table, 2, createSingleFeatureCandidates(1)));
    const disconnectedWorker = new FakeWorker(scheduler, 1, undefined, 'healthy');
    await advanceTime();
    scheduler.removeWorker(disconnectedWorker.connection);
    const failingWorkers = [new FakeWorker(scheduler)];
    await simulateRounds(failingWorkers, [], 20);
    await simulateRounds(failingWorkers, [new FakeWorker(scheduler, 1, undefined, 'healthy')], 300);
    expect(await scores).toEqual([[0], [0]]);
  });
});

it('delivers exactly one outcome per candidate for any sequence of worker events', async () => {
  const event = fc.tuple(
    fc.constantFrom('join', 'finish', 'quick', 'crash', 'leave', 'drain', 'wait'),
    fc.nat(5),
  );
  const property = fc.property(
    fc.array(event, { maxLength: 80, size: 'max' }),
    fc.boolean(),
    async (events, shared) => {
      const scheduler = Object.assign(createScheduler({ lease: 8 }), { acceptsWorkers: true });
      const scores = collectScores(
        scheduler,
        createFoldWork(table, 3, createSingleFeatureCandidates(7), { shared }),
      );
      const fakeWorkers = [new FakeWorker(scheduler, 2)];
      for (const [kind, amount] of events) {
        const worker = fakeWorkers[amount % fakeWorkers.length];
        if (kind === 'join') fakeWorkers.push(new FakeWorker(scheduler, 1 + amount));
        if (kind === 'finish' || kind === 'quick') worker.finishTask(kind === 'quick' ? 0.0005 : 0.5);
        if (kind === 'crash') worker.finishTask(0, 'boom');
        if (kind === 'leave') scheduler.removeWorker(worker.connection);
        if (kind === 'drain') worker.sendMessage({ drain: true });
        await advanceTime(kind === 'wait' ? amount : 0.001);
      }
      await finishAllTasks([...fakeWorkers, new FakeWorker(scheduler)]);
      const { results, failures, queued, leased } = scheduler.getStatus();
      expect([results, failures, queued, leased]).toEqual([21, 0, 0, 0]);
      expect(await scores).toEqual([range(7), range(7), range(7)]);
      scheduler.stop(new Error('The test is over'));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
