import { getLabels, type Dataset } from '../data/dataset.ts';
import { sum } from '../statistics/descriptive.ts';

/** `data` with the weights of `--class-weight balanced`: every class has the same total weight in `trainRows`. */
export function withBalancedClasses(data: Dataset, trainRows: Uint32Array): Dataset {
  const { codes, size } = getLabels(data);
  const classWeights = Array<number>(size).fill(0);
  for (const row of trainRows) classWeights[codes[row]] += data.weights?.[row] ?? 1;
  const meanClassWeight = sum(classWeights) / classWeights.filter((total) => total > 0).length;
  const weights = new Float64Array(data.rows).fill(1);
  for (const row of trainRows)
    weights[row] = ((data.weights?.[row] ?? 1) * meanClassWeight) / classWeights[codes[row]];
  return { ...data, weights };
}
