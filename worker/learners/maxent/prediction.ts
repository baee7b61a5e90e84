import type { ClassPrediction } from '../../../shared/data/prediction.ts';
import { countLanes, type ScoreBatch } from './kernel.ts';

/** The number of rows to predict, the model's label codes, and the size of the label dictionary. */
export interface PredictionShape {
  readonly rowCount: number;
  readonly classes: Uint16Array;
  readonly labelCount: number;
}

/** The kernel omits class 0, whose score is zero. */
function getClassScore(scores: Float32Array, offset: number, classIndex: number): number {
  return classIndex === 0 ? 0 : scores[offset + classIndex - 1];
}

function writeLabels(
  { start, rowCount, bestClasses }: ScoreBatch,
  { classes }: PredictionShape,
  labels: Uint16Array,
): void {
  for (let row = 0; row < rowCount; row++) {
    labels[start + row] = classes[bestClasses[row]];
  }
}

/** A softmax in double precision, so that probabilities near 1 remain distinct for ranking metrics. */
export function writeProbabilities(
  { start, rowCount, scores }: ScoreBatch,
  shape: PredictionShape,
  target: Float64Array,
): void {
  const { classes, labelCount } = shape;
  const laneCount = countLanes(classes.length);
  for (let row = 0; row < rowCount; row++) {
    const offset = (start + row) * labelCount;
    let maxScore = 0;
    let sum = 0;
    for (let classIndex = 1; classIndex < classes.length; classIndex++) {
      maxScore = Math.max(maxScore, getClassScore(scores, row * laneCount, classIndex));
    }
    for (let classIndex = 0; classIndex < classes.length; classIndex++) {
      sum += target[offset + classes[classIndex]] = Math.exp(
        getClassScore(scores, row * laneCount, classIndex) - maxScore,
      );
    }
    for (let classIndex = 0; classIndex < classes.length; classIndex++)
      target[offset + classes[classIndex]] /= sum;
  }
}

export function buildPrediction(
  batches: Iterable<ScoreBatch>,
  shape: PredictionShape,
  includeProbabilities: boolean,
): ClassPrediction {
  const labels = new Uint16Array(shape.rowCount);
  const probabilities = includeProbabilities
    ? new Float64Array(shape.rowCount * shape.labelCount)
    : undefined;
  for (const batch of batches) {
    writeLabels(batch, shape, labels);
    if (probabilities) writeProbabilities(batch, shape, probabilities);
  }
  return probabilities ? { labels, probabilities } : { labels };
}
