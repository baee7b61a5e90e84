import type { Codes } from '../../../shared/data/dataset.ts';
import { countColumnSlots, type Coding } from './coding.ts';
import type { RowSet } from './rows.ts';

/** Consecutive training rows, with `outputCount` values each. */
export interface ResidualBatch {
  readonly start: number;
  readonly rowCount: number;
  /** Actual minus predicted value. */
  readonly residuals: Float64Array;
  /** The negated derivative of each residual with respect to its score. */
  readonly curvatures: Float64Array;
}

/** A fit that minimised ½‖coefficients‖² + `cost` × the weighted loss. */
export interface FittedModel {
  readonly train: RowSet;
  readonly codings: readonly Coding[];
  /** The number of scores per row: one per class, or 1 for a numeric target. */
  readonly outputCount: number;
  /** `outputCount` per slot. Slot 0 is the intercept, and the columns follow in order. */
  readonly coefficients: Float32Array | Float64Array;
  readonly cost: number;
  /** The training cells of the symbolic column at `index`. */
  getCells(index: number): Codes;
  generateResiduals(): Iterable<ResidualBatch>;
}

/** A column's variance must exceed its expected noise by this many standard deviations of that noise. */
const NOISE_Z_SCORE = 2;

/** Sums over the training rows that have each value of a symbolic column. */
class ValueSums {
  private readonly rowCounts: Uint32Array;
  private readonly weights: Float64Array;
  /** Per value and output. */
  private readonly curvatures: Float64Array;
  private readonly squaredResiduals: Float64Array;
  private readonly model: FittedModel;
  private readonly cells: Codes;
  private readonly coefficients: Float32Array | Float64Array;

  constructor(model: FittedModel, cells: Codes, coefficients: Float32Array | Float64Array) {
    this.model = model;
    this.cells = cells;
    this.coefficients = coefficients;
    this.rowCounts = new Uint32Array(coefficients.length / model.outputCount);
    this.weights = new Float64Array(this.rowCounts.length);
    for (let i = 0; i < cells.length; i++) {
      this.rowCounts[cells[i]]++;
      this.weights[cells[i]] += model.train.getWeight(i);
    }
    this.curvatures = new Float64Array(coefficients.length);
    this.squaredResiduals = new Float64Array(coefficients.length);
  }

  /** Without a penalty, the number of values minus 1. A binary column has 1, as a numeric column does. */
  get degreesOfFreedom(): number {
    return this.rowCounts.length - 2;
  }

  addBatch({ start, rowCount, residuals, curvatures }: ResidualBatch): void {
    const { outputCount, train } = this.model;
    const { cells, squaredResiduals, curvatures: sums } = this;
    for (let row = 0, index = 0; row < rowCount; row++) {
      const weight = train.getWeight(start + row);
      for (
        let sumIndex = cells[start + row] * outputCount, end = sumIndex + outputCount;
        sumIndex < end;
        sumIndex++, index++
      ) {
        sums[sumIndex] += weight * curvatures[index];
        squaredResiduals[sumIndex] += weight * residuals[index] * weight * residuals[index];
      }
    }
  }

  /** The fraction of the rows' noise that the column's coefficients do not absorb. */
  computeUnabsorbedFraction(): number {
    const { cost, outputCount } = this.model;
    let effectiveDegreesOfFreedom = 0;
    for (const curvature of this.curvatures) effectiveDegreesOfFreedom += curvature / (1 / cost + curvature);
    return Math.max(1 - effectiveDegreesOfFreedom / outputCount / this.cells.length, Number.EPSILON);
  }

  /**
   * The variance of the column's contribution, minus its expectation under pure noise. A value's coefficient is a sum
   * over its rows. In its square, each row's product with itself is noise; for a value with one row, that is the entire
   * square. The curvature is scaled by `unabsorbedFraction`, the part of a residual that the other columns do not
   * absorb.
   */
  computeVariance(unabsorbedFraction: number): number {
    const { outputCount, cost, train } = this.model;
    const { rowCounts, weights, coefficients, curvatures, squaredResiduals, degreesOfFreedom } = this;
    const means = new Float64Array(outputCount);
    for (let value = 1, index = outputCount; value < rowCounts.length; value++)
      for (let output = 0; output < outputCount; output++)
        means[output] += (weights[value] / train.totalWeight) * coefficients[index++];
    let variance = 0;
    let noise = 0;
    let noiseSquares = 0;
    for (let value = 1, index = outputCount; value < rowCounts.length; value++) {
      const fraction = weights[value] / train.totalWeight;
      for (let output = 0; output < outputCount; output++, index++) {
        const meanTermSquares = (coefficients[index] * coefficients[index]) / rowCounts[value];
        const residualTermSquares = Math.max(cost * cost * squaredResiduals[index] - meanTermSquares, 0);
        const hessianDiagonal = 1 + unabsorbedFraction * cost * curvatures[index];
        const expectedNoise =
          fraction *
          (1 - fraction) *
          (meanTermSquares + residualTermSquares / (hessianDiagonal * hessianDiagonal));
        variance += fraction * (coefficients[index] - means[output]) * (coefficients[index] - means[output]);
        noise += expectedNoise;
        noiseSquares += expectedNoise * expectedNoise;
      }
    }
    if (degreesOfFreedom <= 1) return variance;
    // The outputs' noise terms are correlated at most in pairs, as those of two classes are.
    const noiseStandardDeviation = Math.sqrt(2 * Math.min(outputCount, 2) * noiseSquares);
    // A numeric column's importance includes the noise of one degree of freedom, so that much is not subtracted.
    return Math.max(
      variance - (noise + NOISE_Z_SCORE * noiseStandardDeviation) * (1 - 1 / degreesOfFreedom),
      variance / degreesOfFreedom,
    );
  }
}

/** Per column, the standard deviation over the training rows of its contribution to the scores. */
export function computeImportances(model: FittedModel): Float32Array {
  const { codings, coefficients, outputCount } = model;
  const importances = new Float32Array(codings.length);
  const sumsByColumn = new Map<number, ValueSums>();
  for (let index = 0, start = outputCount; index < codings.length; index++) {
    const end = start + countColumnSlots(codings[index]) * outputCount;
    if (codings[index] instanceof Uint32Array)
      sumsByColumn.set(index, new ValueSums(model, model.getCells(index), coefficients.subarray(start, end)));
    else {
      let squares = 0;
      for (let i = start; i < end; i++) squares += coefficients[i] ** 2;
      importances[index] = Math.sqrt(squares);
    }
    start = end;
  }
  const multiValuedSums = [...sumsByColumn.values()].filter((sums) => sums.degreesOfFreedom > 1);
  if (multiValuedSums.length > 0)
    for (const batch of model.generateResiduals()) for (const sums of multiValuedSums) sums.addBatch(batch);
  const initialFraction = Math.max(
    1 - (codings.length - multiValuedSums.length) / model.train.rows.length,
    0,
  );
  const unabsorbedFraction = multiValuedSums.reduce(
    (fraction, sums) => fraction * sums.computeUnabsorbedFraction(),
    initialFraction,
  );
  for (const [index, sums] of sumsByColumn)
    importances[index] = Math.sqrt(
      sums.computeVariance(unabsorbedFraction / sums.computeUnabsorbedFraction()),
    );
  return importances;
}
