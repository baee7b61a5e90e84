import { readFileSync } from 'node:fs';
import { writeTestFile } from '../support/cli.ts';
import { generateTableRows } from '../support/synthetic.ts';

/**
 * Writes numeric and categorical features with missing values, a three-class and a numeric target, weights, and three
 * folds.
 */
export function writeMixedTable(directory: string, rowCount = 240): string {
  const [header, ...records] = generateTableRows({
    rowCount,
    numericCount: 3,
    categoricalCount: 2,
    classCount: 3,
    missingFraction: 0.03,
    noiseStandardDeviation: 0.3,
  });
  const lines = records.map((cells, row) => {
    const amount = Number(cells[0]) * 3 + Number(cells.at(-1)!.slice(1)) + (row % 7) / 10;
    return [...cells, amount.toFixed(3), 1 + (row % 4), row % 3];
  });
  return writeTestFile(
    directory,
    'mixed.csv',
    [[...header, 'amount', 'weight', 'fold'], ...lines].join('\n'),
  );
}

/** A zombie process, which has exited but has not been reaped, counts as not running. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
