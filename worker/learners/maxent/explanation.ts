import { getLabels, type Dataset } from '../../../shared/data/dataset.ts';
import type { Effect } from '../../../shared/learners/effect.ts';
import { countColumnSlots, type Coding } from '../design/coding.ts';
import { computeEffect } from '../design/effect.ts';
import type { ResidualBatch } from '../design/importance.ts';
import { BATCH_ROWS, countLanes, type ScoreBatch } from './kernel.ts';
import type { EncodedLabels } from './labels.ts';
import { writeProbabilities } from './prediction.ts';

/** The weights in the form that is penalised: per slot, one for every class, with a mean of zero. */
export function centreWeights(weights: Float32Array, slotCount: number, classCount: number): Float32Array {
  const laneCount = countLanes(classCount);
  const coefficients = new Float32Array(slotCount * classCount);
  for (let slot = 0; slot < slotCount; slot++) {
    let mean = 0;
    for (let lane = 0; lane < classCount - 1; lane++) mean += weights[slot * laneCount + lane] / classCount;
    coefficients[slot * classCount] = -mean;
    for (let lane = 0; lane < classCount - 1; lane++)
      coefficients[slot * classCount + lane + 1] = weights[slot * laneCount + lane] - mean;
  }
  return coefficients;
}

/** Computes residuals and curvatures from `batches`, the scores of the training rows. */
export function* generateResiduals(
  batches: Iterable<ScoreBatch>,
  { classes, classIndices }: EncodedLabels,
): Iterable<ResidualBatch> {
  const outputCount = classes.length;
  const shape = {
    rowCount: BATCH_ROWS,
    classes: classes.map((_, classIndex) => classIndex),
    labelCount: outputCount,
  };
  const [residuals, curvatures] = [0, 1].map(() => new Float64Array(BATCH_ROWS * outputCount));
  // As one class's centred score rises, the others' fall.
  const curvatureFactor = outputCount / Math.max(outputCount - 1, 1);
  for (const batch of batches) {
    const { start, rowCount } = batch;
    writeProbabilities({ ...batch, start: 0 }, shape, residuals);
    for (let index = 0; index < rowCount * outputCount; index++) {
      curvatures[index] = curvatureFactor * residuals[index] * (1 - residuals[index]);
      residuals[index] = -residuals[index];
    }
    for (let row = 0; row < rowCount; row++) residuals[row * outputCount + classIndices[start + row]] += 1;
    yield { start, rowCount, residuals, curvatures };
  }
}

interface Model {
  readonly labels: EncodedLabels;
  readonly codings: readonly Coding[];
  /** The result of `centreWeights`. */
  readonly coefficients: Float32Array;
}

/** Per class, the derivative of its probability by each of a column's slots, at the prior class probabilities. */
function computeSlopes(
  { labels: { classWeights }, coefficients }: Model,
  firstSlot: number,
  slotCount: number,
): Float64Array[] {
  const totalWeight = classWeights.reduce((sum, classWeight) => sum + classWeight);
  const slopes = Array.from(classWeights, () => new Float64Array(slotCount));
  for (let slot = 0; slot < slotCount; slot++) {
    const slotCoefficients = coefficients.subarray((firstSlot + slot) * classWeights.length);
    const mean = classWeights.reduce(
      (sum, classWeight, classIndex) => sum + (classWeight / totalWeight) * slotCoefficients[classIndex],
      0,
    );
    classWeights.forEach(
      (classWeight, classIndex) =>
        (slopes[classIndex][slot] = (classWeight / totalWeight) * (slotCoefficients[classIndex] - mean)),
    );
  }
  return slopes;
}

/** The index of the class with the largest absolute slope. Two classes always tie, and the rarer is returned. */
function findMostAffectedClass(slopes: readonly Float64Array[]): number {
  const magnitudes = slopes.map((classSlopes) =>
    classSlopes.reduce((maximum, slope) => Math.max(maximum, Math.abs(slope)), 0),
  );
  return slopes.length === 2 ? 1 : magnitudes.indexOf(Math.max(...magnitudes));
}

export function computeEffects(
  data: Dataset,
  features: readonly number[],
  model: Model,
  positive?: string,
): Effect[] {
  const classNames = Array.from(model.labels.classes, (code) => getLabels(data).values[code]);
  const positiveIndex = classNames.findIndex((name) => name === positive);
  let firstSlot = 1;
  return model.codings.map((coding, index) => {
    const slopes = computeSlopes(model, firstSlot, countColumnSlots(coding));
    const classIndex = positiveIndex >= 0 ? positiveIndex : findMostAffectedClass(slopes);
    firstSlot += countColumnSlots(coding);
    return {
      class: classNames[classIndex],
      ...computeEffect(data.columns[features[index]], coding, slopes[classIndex]),
    };
  });
}
