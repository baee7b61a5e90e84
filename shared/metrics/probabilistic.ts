// Metrics of class probabilities, as scikit-learn defines them. A row counts by its weight.
import { mean, sum } from '../statistics/descriptive.ts';
import type { Gold } from './counts.ts';

/** The metric is undefined on these rows, as ROC AUC is on rows of one class. */
export class UndefinedScoreError extends Error {}

/** The total weight of the positive and of the negative rows whose predicted probability is at least `probability`. */
export interface CurvePoint {
  readonly probability: number;
  readonly positives: number;
  readonly negatives: number;
}

/** One point per distinct probability of the class `label`, in descending order. */
export function computeCurve(
  { names, labels, weights }: Gold,
  probabilities: ArrayLike<number>,
  label: number,
): CurvePoint[] {
  const scores = new Float64Array(labels.length).map((_, row) => probabilities[row * names.length + label]);
  const order = new Uint32Array(labels.length).map((_, row) => row).sort((a, b) => scores[b] - scores[a]);
  const points: CurvePoint[] = [];
  let [positives, negatives] = [0, 0];
  order.forEach((row, index) => {
    if (labels[row] === label) positives += weights?.[row] ?? 1;
    else negatives += weights?.[row] ?? 1;
    if (scores[order[index + 1]] !== scores[row])
      points.push({ probability: scores[row], positives, negatives });
  });
  return points;
}

/** The mean of `computeArea` over the `positive` class or, without one, over each class that occurs in `gold`. */
function averageOverClasses(
  gold: Gold,
  positive: number | undefined,
  computeArea: (label: number) => number,
): number {
  const presentLabels = [...new Set(gold.labels)];
  if (presentLabels.length < 2 || (positive !== undefined && !presentLabels.includes(positive)))
    throw new UndefinedScoreError('Ranking needs two classes in every test fold; use fewer folds');
  return mean((positive === undefined ? presentLabels : [positive]).map(computeArea));
}

/**
 * The fraction of concordant (positive, negative) pairs; a tie counts half. Without weights, two typed-array sorts are
 * much faster than the curve.
 */
export function computeRocAuc(gold: Gold, probabilities: ArrayLike<number>, positive?: number): number {
  const { names, labels, weights } = gold;
  return averageOverClasses(gold, positive, (label) => {
    if (weights) {
      const points = [{ positives: 0, negatives: 0 }, ...computeCurve(gold, probabilities, label)];
      const areas = points
        .slice(1)
        .map(
          (point, index) =>
            (point.negatives - points[index].negatives) * (point.positives + points[index].positives),
        );
      return sum(areas) / (2 * points.at(-1)!.positives * points.at(-1)!.negatives);
    }
    const scores = new Float64Array(labels.length);
    let [positiveCount, negativeStart] = [0, labels.length];
    for (let row = 0; row < labels.length; row++)
      scores[labels[row] === label ? positiveCount++ : --negativeStart] =
        probabilities[row * names.length + label];
    const negatives = scores.subarray(positiveCount).sort();
    let [lowerCount, lowerOrEqualCount, concordantPairs] = [0, 0, 0];
    for (const score of scores.subarray(0, positiveCount).sort()) {
      while (lowerCount < negatives.length && negatives[lowerCount] < score) lowerCount++;
      while (lowerOrEqualCount < negatives.length && negatives[lowerOrEqualCount] <= score)
        lowerOrEqualCount++;
      concordantPairs += (lowerCount + lowerOrEqualCount) / 2;
    }
    return concordantPairs / (positiveCount * negatives.length);
  });
}

/** The precision at each point of the curve, weighted by the recall that the point adds. */
export function computeAveragePrecision(
  gold: Gold,
  probabilities: ArrayLike<number>,
  positive?: number,
): number {
  return averageOverClasses(gold, positive, (label) => {
    const points = computeCurve(gold, probabilities, label);
    const areas = points.map(
      ({ positives, negatives }, index) =>
        ((positives - (points[index - 1]?.positives ?? 0)) * positives) / (positives + negatives),
    );
    return sum(areas) / points.at(-1)!.positives;
  });
}

function computeMeanLoss({ labels, weights }: Gold, computeRowLoss: (row: number) => number): number {
  let [loss, totalWeight] = [0, 0];
  for (let row = 0; row < labels.length; row++) {
    const weight = weights ? weights[row] : 1;
    loss += weight * computeRowLoss(row);
    totalWeight += weight;
  }
  return loss / totalWeight;
}

/** The mean negative log probability of the gold class, clipped as scikit-learn clips doubles. */
export function computeLogLoss(gold: Gold, probabilities: ArrayLike<number>): number {
  const { names, labels } = gold;
  return computeMeanLoss(gold, (row) => {
    const probability = probabilities[row * names.length + labels[row]];
    return -Math.log(Math.min(Math.max(probability, Number.EPSILON), 1 - Number.EPSILON));
  });
}

/** The squared error of the positive class's probability; without one, summed over the classes, and halved for two. */
export function computeBrierScore(gold: Gold, probabilities: ArrayLike<number>, positive?: number): number {
  const { names, labels } = gold;
  const [first, last] =
    positive === undefined ? [0, names.length > 2 ? names.length - 1 : 0] : [positive, positive];
  return computeMeanLoss(gold, (row) => {
    let squaredError = 0;
    for (let label = first; label <= last; label++) {
      const error = probabilities[row * names.length + label] - Number(labels[row] === label);
      squaredError += error * error;
    }
    return squaredError;
  });
}
