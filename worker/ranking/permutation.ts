// Permutation importance, for any learner: the decrease in a fitted model's score when one column is shuffled.
import { densifyColumn, type Column } from '../../shared/data/dataset.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import { findSmallestUnits, listAllRows } from '../../shared/folds/units.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { findMetric, scorePrediction } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { createRandom, shuffleArray } from '../../shared/statistics/random.ts';
import type { Learner, TrainTestSplit } from '../learners/learner.ts';

/** Every `VALIDATION_STRIDE`-th unit of the training rows is held out, up to about `MAX_VALIDATION_ROWS` rows. */
const VALIDATION_STRIDE = 4;
const MAX_VALIDATION_ROWS = 2000;

function permuteColumn(source: Column, order: Uint32Array): Column {
  const column = densifyColumn(source);
  if (column.kind === 'numeric')
    return { ...column, numbers: column.numbers.map((_, row) => column.numbers[order[row]]) };
  return { ...column, codes: column.codes.map((_, row) => column.codes[order[row]]) };
}

/** Fits once, and yields predictions of the test rows: first unchanged, then with each feature shuffled in turn. */
export async function* generatePermutedPredictions(
  learner: Learner,
  { data, train, test }: TrainTestSplit,
  candidate: LearnerCandidate,
  withProbabilities: boolean,
): AsyncGenerator<Prediction> {
  const model = await learner.fit(data, train, candidate);
  const testData = selectRows(data, candidate.features, test);
  const order = shuffleArray(listAllRows(testData), createRandom(1));
  yield await learner.predict(model, candidate.settings, testData, withProbabilities);
  for (const [index, column] of testData.columns.entries())
    yield await learner.predict(
      model,
      candidate.settings,
      { ...testData, columns: testData.columns.with(index, permuteColumn(column, order)) },
      withProbabilities,
    );
}

/** Uses only the training rows: fits on most of them, and applies a proper scoring rule to the remainder. */
export async function computePermutationImportances(
  learner: Learner,
  { data, train }: TrainTestSplit,
  candidate: LearnerCandidate,
): Promise<Float32Array> {
  const { unitIndexes, sizes } = findSmallestUnits(data, train);
  const importances = new Float32Array(candidate.features.length);
  if (sizes.length < VALIDATION_STRIDE || importances.length === 1) return importances;
  const stride = Math.min(
    sizes.length,
    Math.max(VALIDATION_STRIDE, Math.ceil(train.length / MAX_VALIDATION_ROWS)),
  );
  const [innerTrain, test] = [
    train.filter((_, index) => unitIndexes[index] % stride > 0),
    train.filter((_, index) => unitIndexes[index] % stride === 0),
  ];
  const metric = findMetric(data.target.kind === 'numeric' ? 'r2' : 'brier');
  const utilities: number[] = [];
  for await (const prediction of generatePermutedPredictions(
    learner,
    { data, train: innerTrain, test },
    candidate,
    true,
  ))
    utilities.push(toUtility(metric, scorePrediction(metric, data, test, prediction)));
  return importances.map((_, index) => utilities[0] - utilities[index + 1]);
}
