export const UNUSED = 0;
export const TRAIN = 1;
export const TEST = 2;

/**
 * One role per row: UNUSED, TRAIN or TEST. Folds, samples, held-out rows and test files are all splits.
 * The rows of one sentence always share a role.
 */
export type Split = Uint8Array;

/** The rows that have `role`, ascending. */
export function findRows(split: Split, role: number): Uint32Array {
  const rows = new Uint32Array(countRows(split, role));
  for (let row = 0, position = 0; row < split.length; row++) if (split[row] === role) rows[position++] = row;
  return rows;
}

export function countRows(split: Split, role: number): number {
  let count = 0;
  for (let row = 0; row < split.length; row++) if (split[row] === role) count++;
  return count;
}

/** A split of `rowCount` rows in which the first `trainRowCount` are TRAIN and the others are TEST. */
export function createLeadingSplit(rowCount: number, trainRowCount: number): Split {
  return new Uint8Array(rowCount).fill(TEST).fill(TRAIN, 0, trainRowCount);
}
