import { join } from 'node:path';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom, type Random } from '../../shared/statistics/random.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

export type Row = Record<string, number | string>;

export function createStoreOptions(): { db: string; threads: number } {
  return { db: join(createTempDirectory(), 'featfarm.db'), threads: 1 };
}

/** Columns x0, x1, … that are uniform from -1 to 1, and a last column y from `computeTarget`. */
export function createTable(
  rowCount: number,
  columnCount: number,
  computeTarget: (x: number[], random: Random, row: number) => number | string,
  seed = 1,
): Row[] {
  const random = createRandom(seed);
  return range(rowCount).map((row) => {
    const x = range(columnCount).map(() => Math.round(2000 * random() - 1000) / 1000);
    return {
      ...Object.fromEntries(x.map((cell, index) => [`x${index}`, cell])),
      y: computeTarget(x, random, row),
    };
  });
}

/** `yes` with the probability given by `logOdds`, and otherwise `no`. */
export function drawClass(logOdds: number, random: Random): string {
  return random() < 1 / (1 + Math.exp(-logOdds)) ? 'yes' : 'no';
}

export function getWarningCodes({ warnings }: RunResult): string[] {
  return warnings.map(({ code }) => code);
}
