import { getLabels } from '../../../shared/data/dataset.ts';
import type { ClassPrediction } from '../../../shared/data/prediction.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import type { ResidualBatch } from '../design/importance.ts';
import { RowSet } from '../design/rows.ts';
import {
  canCompensate,
  encodeTerms,
  generateCompensatedScores,
  generateImputedScores,
} from '../linear/ablation.ts';
import { countSlots, Kernel as RidgeKernel, type Term } from '../linear/kernel.ts';
import { clampAlpha } from '../linear/solver-selection.ts';
import { countLanes } from './kernel.ts';
import { buildPrediction } from './prediction.ts';
import type { PreparedSplit } from './prepared-split.ts';

export interface TrainedModel {
  readonly terms: readonly Term[];
  /** In the kernel's layout: slot-major, padded to whole SIMD vectors. */
  readonly weights: Float32Array;
  readonly cost: number;
  generateResiduals(): Iterable<ResidualBatch>;
}

let ridgeKernel: RidgeKernel | undefined;

/** The training rows, each weighted by its curvature. With more than two classes, that is the mean over the classes. */
function weightRowsByCurvature(
  { split: { data }, train, labels }: PreparedSplit,
  model: TrainedModel,
): RowSet {
  const outputCount = labels.classes.length;
  const weights = new Float64Array(data.rows);
  for (const { start, rowCount, curvatures } of model.generateResiduals()) {
    for (let row = 0; row < rowCount; row++) {
      let sum = Number.EPSILON;
      for (let output = 0; output < outputCount; output++) sum += curvatures[row * outputCount + output];
      weights[train.rows[start + row]] = (train.getWeight(start + row) * sum) / outputCount;
    }
  }
  return new RowSet({ ...data, weights }, train.rows);
}

/**
 * For each class except class 0, a generator of its scores without each term in turn. The other weights take one Newton
 * step, which is a ridge fit to the curvature-weighted rows. The kernel's memory is not needed once this returns.
 */
export function createAblationGenerators(
  prepared: PreparedSplit,
  model: TrainedModel,
): Generator<Float64Array, void>[] {
  const { split, train, test, labels } = prepared;
  const { terms, weights } = model;
  const [totalSlotCount, laneCount] = [countSlots(terms), countLanes(labels.classes.length)];
  const classWeights = range(labels.classes.length - 1).map((lane) =>
    new Float64Array(totalSlotCount).map((_, slot) => weights[slot * laneCount + lane]),
  );
  if (!canCompensate(totalSlotCount, classWeights.length))
    return classWeights.map((coefficients) => generateImputedScores(terms, coefficients, train, test));
  const kernel = (ridgeKernel ??= new RidgeKernel());
  const rowSet = weightRowsByCurvature(prepared, model);
  const column = { kind: 'numeric', name: '', numbers: new Float64Array(split.data.rows) } as const;
  const products = kernel.computeCrossProducts({
    rowSet,
    terms,
    target: { column, coding: Float64Array.of(1, 0, 0) },
  });
  const [alpha, columns] = [clampAlpha(1 / model.cost, rowSet), encodeTerms(terms, test)];
  return classWeights.map((coefficients) =>
    generateCompensatedScores(
      columns,
      test.rows.length,
      coefficients,
      kernel.computeCompensations(products, alpha, terms, coefficients),
    ),
  );
}

/** Advances each of `scoreGenerators`, one per class except class 0, and converts their scores to a prediction. */
export function predictNextAblation(
  { split, labels }: PreparedSplit,
  scoreGenerators: readonly Generator<Float64Array, void>[],
  includeProbabilities: boolean,
): ClassPrediction {
  const [rowCount, laneCount] = [split.test.length, countLanes(labels.classes.length)];
  const [scores, bestClasses] = [new Float32Array(rowCount * laneCount), new Int32Array(rowCount)];
  scoreGenerators.forEach((generator, lane) => {
    const classScores = generator.next().value!;
    for (let row = 0; row < rowCount; row++) {
      const bestScore = bestClasses[row] === 0 ? 0 : scores[row * laneCount + bestClasses[row] - 1];
      if ((scores[row * laneCount + lane] = Math.fround(classScores[row])) > bestScore)
        bestClasses[row] = lane + 1;
    }
  });
  const shape = { rowCount, classes: labels.classes, labelCount: getLabels(split.data).size };
  return buildPrediction([{ start: 0, rowCount, scores, bestClasses }], shape, includeProbabilities);
}
