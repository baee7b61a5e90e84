import { getFeatureNames, getLabels, type Column, type Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction, type ClassPrediction } from '../../shared/data/prediction.ts';
import type { LearnerCandidate, Settings } from '../../shared/learners/candidate.ts';
import { knn } from '../../shared/learners/knn/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { matchNames } from '../../shared/text/names.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';

/** Trains on the first `trainRowCount` rows and tests on the rest. */
export function splitAtRow(data: Dataset, trainRowCount: number): TrainTestSplit {
  const rows = Uint32Array.from(range(data.rows));
  return { data, train: rows.subarray(0, trainRowCount), test: rows.subarray(trainRowCount) };
}

export function createCandidate(
  data: Dataset,
  settings: Settings,
  features = range(data.columns.length),
): LearnerCandidate {
  return { features, settings: knn.resolveSettings(settings, data) };
}

export function predictSingleCandidate(
  split: TrainTestSplit,
  candidate: LearnerCandidate,
  includeProbabilities = false,
): ClassPrediction {
  const [prediction] = learner.evaluate(split, [candidate], includeProbabilities);
  return requireClassPrediction(prediction);
}

export function getClassNames(data: Dataset, labels: ArrayLike<number>): string[] {
  return Array.from(labels, (label) => getLabels(data).values[label]);
}

/** Keeps the columns that match `globs`, a comma-separated list. */
export function selectColumns(data: Dataset, globs: string): Dataset {
  const columnIndices = matchNames('feature', globs.split(','), getFeatureNames(data));
  return { ...data, columns: columnIndices.map((index) => data.columns[index]) };
}

/** The subsets of a forward step from `base`. */
export function listForwardSubsets(data: Dataset, base: readonly number[]): number[][] {
  const addableFeatures = range(data.columns.length).filter((feature) => !base.includes(feature));
  return addableFeatures.map((feature) => [...base, feature].sort((a, b) => a - b));
}

export function listBackwardSubsets(base: readonly number[]): number[][] {
  return base.map((removedFeature) => base.filter((feature) => feature !== removedFeature));
}

/** The same data with every numeric column stored sparse. */
export function toSparseDataset(data: Dataset): Dataset {
  const columns = data.columns.map((column): Column => {
    if (column.kind !== 'numeric') return column;
    const rows = Uint32Array.from(range(data.rows).filter((row) => column.numbers[row] !== 0));
    const numbers = Float64Array.from(rows, (row) => column.numbers[row]);
    return { kind: 'sparse', name: column.name, length: data.rows, rows, numbers };
  });
  return { ...data, columns };
}
