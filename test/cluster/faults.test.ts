// Seeded schedules of faults against real processes. FEATFARM_SCHEDULES sets how many are run.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it } from 'vitest';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../../shared/statistics/random.ts';
import { hasProgram, hasPython } from '../support/peers.ts';
import { waitUntil } from '../support/process.ts';
import {
  expectReferenceResult,
  PYTHON_LEARNER_FLAGS,
  readStore,
  formatFoldScores,
  SEARCH_ARGS,
  getReferenceRun,
} from './processes.ts';
import { Scenario } from './scenario.ts';

type Fault = keyof Scenario['faults'];

const SCHEDULE_COUNT = Number(process.env.FEATFARM_SCHEDULES ?? 5);
const canTrace = process.getuid?.() === 0 && hasProgram('strace');
const faultCounts: Partial<Record<Fault | 'coordinatorDeaths', number>> = {};

const guidedRun = { searchArgs: ['select', 'data.csv', '--json'], learnerFlags: [] };
const exactRun = { searchArgs: SEARCH_ARGS, learnerFlags: [] };
const pythonRun = {
  searchArgs: ['select', 'data.csv', '--max-features=4', '--json', ...PYTHON_LEARNER_FLAGS],
  learnerFlags: PYTHON_LEARNER_FLAGS,
};
/** The run count, 5, is coprime with the number of fault kinds, 9, so that every combination occurs. */
const RUNS = [guidedRun, exactRun, hasPython() ? pythonRun : guidedRun, exactRun, guidedRun];

/** Returns three faults. The first two rotate with `seed`, so that five schedules cover every kind. */
function createFaultSchedule(seed: number, { faults }: Scenario): Fault[] {
  const kinds = (Object.keys(faults) as Fault[]).filter(
    (kind) => canTrace || kind !== 'killCoordinatorInWrite',
  );
  const random = createRandom(seed);
  const indexes = [2 * seed, 2 * seed + 1, Math.floor(random() * kinds.length)];
  return shuffleArray(indexes, random).map((index) => kinds[index % kinds.length]);
}

/** Injects each fault shortly after the coordinator has made some progress. */
async function injectFaults(scenario: Scenario, seed: number): Promise<void> {
  const random = createRandom(-seed);
  let step = 0;
  for (const fault of createFaultSchedule(seed, scenario)) {
    const { coordinator } = scenario;
    step += 1 + Math.floor(random() * 2);
    await waitUntil(() => coordinator.countLogLines('Step') >= step || !coordinator.isRunning);
    await sleep(random() * 30);
    if (!coordinator.isRunning) return;
    await scenario.faults[fault]();
    faultCounts[fault] = (faultCounts[fault] ?? 0) + 1;
  }
}

it.each(range(SCHEDULE_COUNT))('produces the reference result under fault schedule %i', async (seed) => {
  const { searchArgs, learnerFlags } = RUNS[seed % RUNS.length];
  const { foldScoreLines, extraScoreCount } = await getReferenceRun(searchArgs);
  const scenario = new Scenario(createRandom(seed + 1e6), searchArgs, learnerFlags);
  await scenario.start();
  await injectFaults(scenario, seed);
  await expectReferenceResult(scenario.coordinator, searchArgs);
  await Promise.all(scenario.pendingRecoveries);
  faultCounts.coordinatorDeaths = (faultCounts.coordinatorDeaths ?? 0) + scenario.crashSnapshots.length;

  const snapshot = readStore(scenario.directory);
  expect(formatFoldScores(snapshot)).toEqual(foldScoreLines);
  // Nothing that was committed is lost.
  for (const { foldScores } of scenario.crashSnapshots)
    expect([...foldScores].filter(([key, score]) => snapshot.foldScores.get(key) !== score)).toEqual([]);
  // No result is recomputed or counted twice: each result that the last coordinator accepted was new to the store.
  const previousSnapshot = scenario.crashSnapshots.at(-1) ?? { foldScores: new Map(), acceptedCount: 0 };
  const actualExtraCount =
    snapshot.foldScores.size -
    previousSnapshot.foldScores.size -
    (snapshot.acceptedCount - previousSnapshot.acceptedCount);
  expect(actualExtraCount).toBeGreaterThanOrEqual(scenario.crashSnapshots.length === 0 ? extraScoreCount : 0);
  expect(actualExtraCount).toBeLessThanOrEqual(extraScoreCount);
});

afterAll(() => console.info('Faults injected:', JSON.stringify(faultCounts)));
