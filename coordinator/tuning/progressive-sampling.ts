// Wrapped progressive sampling (Van den Bosch, 2004), with the sample sizes and the bins of paramsearch.
import type { Settings } from '../../shared/learners/candidate.ts';
import { range } from '../../shared/statistics/descriptive.ts';

export interface SampleScores {
  readonly trainRows: number;
  readonly testRows: number;
  /** Per entry of the grid, in order; undefined for a failure. */
  readonly utilities: readonly (number | undefined)[];
}

export interface ScoredSettings {
  readonly settings: Settings;
  readonly utility: number;
}

export interface SamplingRound {
  readonly trainRows: number;
  readonly testRows: number;
  readonly entrantCount: number;
  /** The best first. */
  readonly survivors: readonly ScoredSettings[];
  /** The next best after the first, whether or not they survive. */
  readonly runnersUp: readonly ScoredSettings[];
}

/** Scores `grid` on the sample of one round. */
export type ScoreOnSample = (grid: readonly Settings[]) => Promise<SampleScores>;

const FIRST_SAMPLE_ROWS = 500;
const SIZE_STEP_COUNT = 20;
const BIN_COUNT = 10;
const RUNNER_UP_COUNT = 4;

/** 500, and then each `trainRowCount ** (k / 20)` that exceeds 500. */
export function listSampleSizes(trainRowCount: number): number[] {
  const powers = range(SIZE_STEP_COUNT).map((step) => trainRowCount ** ((step + 1) / SIZE_STEP_COUNT));
  return [FIRST_SAMPLE_ROWS, ...powers.filter((power) => power > FIRST_SAMPLE_ROWS).map(Math.round)];
}

/**
 * How many of the descending `utilities` survive. Their range is divided into ten bins. The top bin survives, and so
 * does each following non-empty bin for as long as it holds at least as many as the previous one.
 */
export function countSurvivors(utilities: readonly number[]): number {
  const percentages = utilities.map((utility) => Math.fround(utility * 100));
  const lowest = percentages[percentages.length - 1];
  const binWidth = Math.fround((percentages[0] + 0.001 - lowest) / BIN_COUNT);
  const bins = Array<number>(BIN_COUNT).fill(0);
  for (const value of percentages) bins[Math.min(BIN_COUNT - 1, Math.floor((value - lowest) / binWidth))]++;
  let [survivorCount, previousCount] = [0, 0];
  for (const count of bins.filter((count) => count > 0).reverse()) {
    if (count < previousCount) break;
    survivorCount += previousCount = count;
  }
  return survivorCount;
}

/**
 * A lower bound on the survivors of the 1-based `round`, which falls geometrically from `gridSize` to 1. Without it the
 * first round often leaves one survivor, which is the best only on 500 rows.
 */
function getMinSurvivorCount(gridSize: number, round: number, roundCount: number): number {
  return Math.round(gridSize ** (1 - round / roundCount));
}

/** The best entry of `grid` over growing samples; undefined if all failed. A tie goes to the earlier entry. */
export async function runProgressiveSampling(
  grid: readonly Settings[],
  rounds: readonly ScoreOnSample[],
  onRound: (round: SamplingRound) => void,
): Promise<Settings | undefined> {
  let remaining = grid;
  for (const [roundIndex, scoreOnSample] of rounds.entries()) {
    const remainingSet = new Set(remaining);
    const entrants = grid.filter((settings) => remainingSet.has(settings));
    const { trainRows, testRows, utilities } = await scoreOnSample(entrants);
    const ranked = utilities
      .flatMap((utility, index) => (utility === undefined ? [] : [{ settings: entrants[index], utility }]))
      .sort((a, b) => b.utility - a.utility);
    if (ranked.length === 0) return undefined;
    const survivorCount = Math.max(
      countSurvivors(ranked.map(({ utility }) => utility)),
      getMinSurvivorCount(grid.length, roundIndex + 1, rounds.length),
    );
    const survivors = ranked.slice(0, survivorCount);
    onRound({
      trainRows,
      testRows,
      entrantCount: entrants.length,
      survivors,
      runnersUp: ranked.slice(1, 1 + RUNNER_UP_COUNT),
    });
    remaining = survivors.map(({ settings }) => settings);
    if (remaining.length === 1) break;
  }
  return remaining[0];
}
