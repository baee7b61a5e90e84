import { getLabels, type Dataset } from '../../shared/data/dataset.ts';
import { createBlob, packDataset, type Blob, type PackedDataset } from '../../shared/data/pack.ts';
import { requireClassPrediction, type Prediction } from '../../shared/data/prediction.ts';
import { findRows, TEST, type Split } from '../../shared/folds/split.ts';
import { getGold } from '../../shared/metrics/counts.ts';
import { computeCurve, type CurvePoint } from '../../shared/metrics/probabilistic.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { ScoreSummary } from '../../shared/tasks/summary.ts';
import { memoizeByObject } from '../../shared/util/memoize.ts';

/** A dataset and a split of it, hashed and ready to send. The folds of one cross-validation usually share the dataset. */
export interface Fold {
  readonly data: Dataset;
  readonly dataset: PackedDataset;
  readonly split: Blob;
  /** The decision threshold for its test rows. */
  readonly threshold?: number;
}

/** A candidate's result on one fold's test rows. */
export interface FoldEvaluation extends ScoreSummary {
  readonly fold: Fold;
  /** Present if the task was `predictions` or `probabilities`. */
  readonly prediction?: Prediction;
}

/** A table's probabilities are cached up to this many cells, and are then reused by the search and the assessment. */
const MAX_CACHED_PROBABILITIES = 5_000_000;

export const getPackedDataset: (data: Dataset) => PackedDataset = memoizeByObject(packDataset);

export function createFold(data: Dataset, split: Split): Fold {
  return { data, dataset: getPackedDataset(data), split: createBlob(split) };
}

export function findTestRows({ split }: Fold): Uint32Array {
  return findRows(split.bytes, TEST);
}

/** The task type for evaluating a candidate that may be selected. Using one type lets all steps share cached results. */
export function chooseFinalTaskType({
  target,
  sentences,
  rows,
}: Dataset): 'summary' | 'predictions' | 'probabilities' {
  if (target.kind === 'numeric') return 'predictions';
  return !sentences && (target.size === 2 || rows * target.size <= MAX_CACHED_PROBABILITIES)
    ? 'probabilities'
    : 'summary';
}

/** The curve of the `positive` class's probability over the test rows of all folds. The evaluations need probabilities. */
export function computePooledCurve(evaluations: readonly FoldEvaluation[], positive: string): CurvePoint[] {
  const { data } = evaluations[0].fold;
  const { values, size: classCount } = getLabels(data);
  const foldRows = evaluations.map(({ fold }) => findTestRows(fold));
  const rows = new Uint32Array(sum(foldRows.map(({ length }) => length)));
  const probabilities = new Float32Array(rows.length * classCount);
  let offset = 0;
  evaluations.forEach(({ prediction }, index) => {
    rows.set(foldRows[index], offset);
    probabilities.set(requireClassPrediction(prediction!).probabilities!, offset * classCount);
    offset += foldRows[index].length;
  });
  return computeCurve(getGold(data, rows), probabilities, values.indexOf(positive));
}
