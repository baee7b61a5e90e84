import { combineVectors, computeInnerProduct } from '../../../kernels/simd/algebra';
import { Span } from '../../../kernels/simd/span';
import { Design } from './design';

/** Conjugate gradients on the centred normal equations, preconditioned by their diagonal. */
export class IterativeSolver {
  private readonly denseColumns: Span<f64>[] = [];
  private readonly diagonal: Span<f64>;
  private readonly rowValues: Span<f64>;

  constructor(
    private readonly design: Design,
    private readonly alpha: f64,
  ) {
    this.diagonal = Span.allocate<f64>(design.slotCount);
    this.rowValues = Span.allocate<f64>(design.rowCount);
    for (let index = 0; index < design.denseSlots.length; index++)
      this.denseColumns.push(Span.allocate<f64>(design.rowCount));
  }

  /** Iterates until the residual norm is at most `tolerance` times its initial value. Returns the coefficients. */
  solve(tolerance: f64, maxIterations: i32): Span<f64> {
    const design = this.design;
    const slotCount = design.slotCount;
    const coefficients = Span.allocateZeroed<f64>(slotCount);
    const residual = Span.allocateZeroed<f64>(slotCount);
    const direction = Span.allocateZeroed<f64>(slotCount);
    const scratch = Span.allocateZeroed<f64>(slotCount);
    const target = design.readTarget();
    const mean = design.centre(target);
    this.loadColumns();
    this.multiplyTransposed(target, residual);
    let normThreshold: f64 = 0;
    let previousNorm: f64 = Infinity;
    for (let iteration = 0; iteration < maxIterations; iteration++) {
      for (let slot = 1; slot < slotCount; slot++) scratch[slot] = residual[slot] / this.diagonal[slot];
      const norm = computeInnerProduct(residual, scratch, slotCount);
      if (iteration === 0) normThreshold = norm * tolerance * tolerance;
      if (norm <= normThreshold) break;
      combineVectors(direction, scratch, norm / previousNorm, direction, slotCount);
      this.multiply(direction);
      this.multiplyTransposed(this.rowValues, scratch);
      combineVectors(scratch, scratch, this.alpha, direction, slotCount);
      const stepSize = norm / computeInnerProduct(direction, scratch, slotCount);
      combineVectors(coefficients, coefficients, stepSize, direction, slotCount);
      combineVectors(residual, residual, -stepSize, scratch, slotCount);
      previousNorm = norm;
    }
    coefficients[0] = mean - this.multiply(coefficients);
    return coefficients;
  }

  private loadColumns(): void {
    const design = this.design;
    const totalWeight = computeInnerProduct(design.sqrtWeights, design.sqrtWeights, design.rowCount);
    for (let index = 0; index < this.denseColumns.length; index++) {
      const column = this.denseColumns[index];
      design.readDenseColumn(index, 0, design.rowCount, column);
      this.diagonal[design.denseSlots[index]] =
        this.alpha + computeInnerProduct(column, column, design.rowCount);
    }
    for (let index = 0; index < design.sparseColumns.length; index++) {
      const column = design.sparseColumns[index];
      const centredSumOfSquares =
        computeInnerProduct(column.values, column.values, column.nonZeroCount) -
        column.dot(design.sqrtWeights) ** 2 / totalWeight;
      this.diagonal[column.slot] = this.alpha + abs(centredSumOfSquares);
    }
  }

  /** Sets `rowValues` to Z x, centred. Returns the mean that was subtracted. */
  private multiply(x: Span<f64>): f64 {
    const design = this.design;
    const rowValues = this.rowValues;
    rowValues.clear(design.rowCount);
    for (let index = 0; index < this.denseColumns.length; index++)
      combineVectors(
        rowValues,
        rowValues,
        x[design.denseSlots[index]],
        this.denseColumns[index],
        design.rowCount,
      );
    for (let index = 0; index < design.sparseColumns.length; index++)
      design.sparseColumns[index].addScaledTo(rowValues, x[design.sparseColumns[index].slot]);
    return design.centre(rowValues);
  }

  /** Sets `sums` to Zᵀ x, except for the intercept's slot, which stays zero. */
  private multiplyTransposed(x: Span<f64>, sums: Span<f64>): void {
    const design = this.design;
    for (let index = 0; index < this.denseColumns.length; index++)
      sums[design.denseSlots[index]] = computeInnerProduct(this.denseColumns[index], x, design.rowCount);
    for (let index = 0; index < design.sparseColumns.length; index++)
      sums[design.sparseColumns[index].slot] = design.sparseColumns[index].dot(x);
  }
}
