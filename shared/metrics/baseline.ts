import { getLabels, type Dataset } from '../data/dataset.ts';
import type { ClassPrediction, Prediction } from '../data/prediction.ts';
import { sum } from '../statistics/descriptive.ts';
import { computeMoments } from '../targets/numbers.ts';
import type { MetricSpec } from './spec.ts';

function predictPrior(
  data: Dataset,
  train: Uint32Array,
  rowCount: number,
  withProbabilities: boolean,
): ClassPrediction {
  const { codes, size: classCount } = getLabels(data);
  const classWeights = new Float64Array(classCount);
  for (const row of train) classWeights[codes[row]] += data.weights?.[row] ?? 1;
  const totalWeight = sum([...classWeights]);
  const priors = classWeights.map((weight) => weight / totalWeight);
  const probabilities = withProbabilities
    ? new Float64Array(rowCount * classCount).map((_, cell) => priors[cell % classCount])
    : undefined;
  return { labels: new Uint16Array(rowCount).fill(priors.indexOf(Math.max(...priors))), probabilities };
}

/** The metric's no-skill prediction of `rowCount` rows, from the targets of the `train` rows alone. */
export function predictBaseline(
  { baseline }: MetricSpec,
  data: Dataset,
  train: Uint32Array,
  rowCount: number,
  withProbabilities: boolean,
): Prediction {
  return baseline === 'prior'
    ? predictPrior(data, train, rowCount, withProbabilities)
    : { numbers: new Float64Array(rowCount).fill(computeMoments(data, train).mean) };
}
