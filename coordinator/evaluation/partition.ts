// Divides a run's rows into training rows, on which all choices are made, and held-out rows, which test the result.
import { concatDatasets } from '../../shared/data/concat.ts';
import type { Dataset } from '../../shared/data/dataset.ts';
import { createHoldoutSplit, makeFolds } from '../../shared/folds/folds.ts';
import { findRows, TEST, TRAIN, type Split } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import type { EvaluationPlan } from './run-context.ts';

export interface RunDatasets {
  readonly data: Dataset;
  readonly test?: Dataset;
  readonly dev?: Dataset;
}

export interface HeldOutSplit {
  readonly kind: 'test' | 'holdout' | 'development';
  readonly data: Dataset;
  readonly split: Split;
}

export interface TrainingRows {
  readonly rows: Uint32Array;
  /** The cross-validation splits of `rows`, computed on first use. */
  getSplits(): readonly Split[];
}

export interface Partition extends TrainingRows {
  readonly test?: HeldOutSplit;
  readonly development?: HeldOutSplit;
}

export function createTrainingRows(
  { folds, seed }: EvaluationPlan,
  data: Dataset,
  rows: Uint32Array,
): TrainingRows {
  let splits: Split[] | undefined;
  return { rows, getSplits: () => (splits ??= makeFolds(data, rows, folds, seed)) };
}

/** Test and development rows are appended to `data` in one dataset, so that their fits share cached work. */
export function partitionRows(plan: EvaluationPlan, { data, test, dev }: RunDatasets): Partition {
  const holdoutSplit = mapOptional(plan.holdout, (fraction) =>
    createHoldoutSplit(data, listAllRows(data), fraction, plan.seed),
  );
  const rows = holdoutSplit ? findRows(holdoutSplit, TRAIN) : listAllRows(data);
  const combined = [test, dev].reduce<Dataset>(
    (joined, next) => (next ? concatDatasets(joined, next) : joined),
    data,
  );
  const createHeldOutSplit = (kind: HeldOutSplit['kind'], start: number, end: number): HeldOutSplit => {
    const split = new Uint8Array(combined.rows).fill(TEST, start, end);
    for (const row of rows) split[row] = TRAIN;
    return { kind, data: combined, split };
  };
  return {
    ...createTrainingRows(plan, data, rows),
    test: holdoutSplit
      ? { kind: 'holdout', data, split: holdoutSplit }
      : test && createHeldOutSplit('test', data.rows, data.rows + test.rows),
    development: dev && createHeldOutSplit('development', combined.rows - dev.rows, combined.rows),
  };
}
