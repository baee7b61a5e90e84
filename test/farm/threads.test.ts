import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import type { Settings } from '../../shared/learners/candidate.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startCoordinator, startWorker } from './support.ts';
import { createFoldWork, collectScores, createSingleFeatureCandidates, type WorkSpec } from './work.ts';

const threadFile = resolve('test/farm/faulty-thread.js');
const table = generateTableDataset({ rowCount: 20 });

/** Returns shared work on one fold, in which the middle candidate has `settings`. */
function createWorkWithSettings(settings: Settings, candidateCount = 5): WorkSpec[] {
  const candidates = createSingleFeatureCandidates(candidateCount).with(candidateCount >> 1, {
    features: [0],
    settings,
  });
  return createFoldWork(table, 2, candidates, { shared: true }).slice(1);
}

describe('a failing task', () => {
  it('that throws fails only the candidate that caused the error', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    startWorker(joinFile, { threadFile, threadCount: 2 });
    const scores = await collectScores(coordinator.scheduler, createWorkWithSettings({ fault: 'throw' }));
    expect(scores).toEqual([[1, 1, 'Bad candidate', 1, 1]]);
    expect(coordinator.scheduler.getStatus()).toMatchObject({
      failures: 1,
      errors: ['Bad candidate'],
      retried: 0,
    });
  });

  it.each([
    [createWorkWithSettings({ fault: 'exit' }, 1), /\n {2}tester: .*exited/],
    [createWorkWithSettings({ fault: 'memory' }, 2), /tester: Probably out of memory: .*allocation failed/],
    [createWorkWithSettings({ fault: 'machine' }, 1), /tester: No space left/],
    [
      createWorkWithSettings({}, 1).map((plan) => ({ ...plan, learner: 'broken', fingerprint: '' })),
      /tester: No such package/,
    ],
  ])(
    'that crashes on every worker rejects its submission, but fails no candidate and leaves the worker usable (%#)',
    async (workSpecs, message) => {
      const { coordinator, joinFile } = await startCoordinator();
      coordinator.scheduler.acceptsWorkers = false;
      startWorker(joinFile, { threadFile });
      await expect(collectScores(coordinator.scheduler, workSpecs)).rejects.toThrow(message);
      expect(await collectScores(coordinator.scheduler, createWorkWithSettings({}))).toEqual([
        [1, 1, 1, 1, 1],
      ]);
      expect(coordinator.scheduler.getStatus().failures).toBe(0);
    },
  );

  it.each(['exit', 'hang'])('with a single "%s" fault succeeds on a new thread', async (fault) => {
    const { coordinator, joinFile } = await startCoordinator({ taskTimeout: 1 });
    startWorker(joinFile, { threadFile });
    const workSpecs = createWorkWithSettings({ fault, marker: join(createTempDirectory(), 'marker') }, 1);
    expect(await collectScores(coordinator.scheduler, workSpecs)).toEqual([[1]]);
    expect(coordinator.scheduler.getStatus()).toMatchObject({ retried: 1, failures: 0 });
  });

  it('that hangs is finished by a duplicate on another worker', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    for (const name of ['one', 'two']) startWorker(joinFile, { threadFile, name });
    await collectScores(coordinator.scheduler, createWorkWithSettings({}));
    const workSpecs = createWorkWithSettings(
      { fault: 'hang', marker: join(createTempDirectory(), 'marker') },
      1,
    );
    expect(await collectScores(coordinator.scheduler, workSpecs)).toEqual([[1]]);
    expect(coordinator.scheduler.getStatus().duplicated).toBeGreaterThan(0);
  });
});

describe('a worker', () => {
  it('reports its running task before it exits on a drain', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    const { worker, exited } = startWorker(joinFile, { threadFile });
    const marker = join(createTempDirectory(), 'marker');
    const scores = collectScores(coordinator.scheduler, createWorkWithSettings({ fault: 'slow', marker }, 1));
    await vi.waitUntil(() => existsSync(marker), { timeout: 60_000, interval: 10 });
    worker.drain();
    await exited;
    expect(await scores).toEqual([[1]]);
  });

  it('stops with the reason if its threads cannot start', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    collectScores(coordinator.scheduler, createWorkWithSettings({})).catch(() => undefined);
    const { exited } = startWorker(joinFile, { threadFile: resolve('test/farm/missing.js') });
    await expect(exited).rejects.toThrow(/Cannot start a compute thread: .*missing\.js/);
  });
});
