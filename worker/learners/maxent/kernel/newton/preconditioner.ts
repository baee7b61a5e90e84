import { addScaledVector, computeDotProduct, Lanes } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { writeVariances } from '../loss';
import { Table } from '../table';
import { RIDGE } from '../primal/class-hessian';
import { DesignMatrix } from './design-matrix';

/** The loss's diagonal at full weight would disperse the cluster of eigenvalues that the penalty alone puts at 1. */
const LOSS_DIAGONAL_WEIGHT: f32 = 0.1;

/** A Jacobi preconditioner: per class, the Hessian's diagonal after eliminating the intercept. */
export class DiagonalPreconditioner {
  /** Two classes have the same variances, so they share a plane. */
  private readonly planeCount: i32;
  /** Per slot, the variance-weighted mean of its cells. The intercept's entry is set to zero. */
  private readonly means: Span<f32>;
  private readonly inverses: Span<f32>;
  private readonly referenceGradient: Span<f32>;

  constructor(
    private readonly table: Table,
    private readonly matrix: DesignMatrix,
    private readonly cost: f64,
  ) {
    const planeCount = table.classCount === 2 ? 1 : table.classCount;
    this.planeCount = planeCount;
    this.means = matrix.allocateSlotPlanes(planeCount);
    this.inverses = matrix.allocateSlotPlanes(planeCount);
    this.referenceGradient = matrix.allocateSlotPlanes(1);
  }

  /** Recomputes the diagonal from the `residuals` of all classes, and writes the rows' variances to `variances`. */
  update(residuals: Span<f32>, variances: Span<f32>): void {
    const matrix = this.matrix;
    const classCount = this.table.classCount;
    for (let plane = 0; plane < this.planeCount; plane++) {
      const classResiduals = residuals.sliceFrom((classCount === 2 ? 1 : plane) * matrix.rowStride);
      writeVariances(
        variances.sliceFrom(plane * matrix.rowStride),
        classResiduals,
        this.table.rowWeights,
        this.table.paddedRowCount,
      );
    }
    matrix.multiplyTransposed(variances, this.means, this.planeCount, false);
    matrix.multiplyTransposed(variances, this.inverses, this.planeCount, true);
    // The factor compensates for the omitted cross-class terms; it is exact when all classes are equally likely.
    const cost = LOSS_DIAGONAL_WEIGHT * <f32>((this.cost * classCount) / (classCount - 1));
    const unity = f32x4.splat(1);

    for (let plane = 0; plane < this.planeCount; plane++) {
      const means = this.means.sliceFrom(plane * matrix.slotStride);
      const inverses = this.inverses.sliceFrom(plane * matrix.slotStride);
      const varianceSum = means[0];
      const inverseVarianceSum = f32x4.splat(1 / varianceSum);
      for (let slot = 0, end = matrix.slotStride; slot < end; slot += 4) {
        const mean = f32x4.mul(means.getVector(slot), inverseVarianceSum);
        const centredSquares = f32x4.sub(
          f32x4.mul(inverses.getVector(slot), f32x4.splat(<f32>(1 + RIDGE))),
          f32x4.mul(mean, means.getVector(slot)),
        );
        means.setVector(slot, mean);
        inverses.setVector(
          slot,
          f32x4.div(unity, Lanes.multiplyAdd(f32x4.abs(centredSquares), f32x4.splat(cost), unity)),
        );
      }
      means[0] = 0;
      inverses[0] = 1 / (cost * varianceSum);
    }
  }

  /** target = M⁻¹ gradient, for this preconditioner M. The gradient of class 0 is minus the sum of the others. */
  solve(gradient: Span<f32>, target: Span<f32>): void {
    const stride = this.matrix.slotStride;
    if (this.planeCount === 1) return this.solvePlane(0, gradient, target);
    const referenceGradient = this.referenceGradient;
    referenceGradient.clear(stride);
    for (let label = 1; label < this.planeCount; label++)
      addScaledVector(referenceGradient, gradient.sliceFrom((label - 1) * stride), -1, stride);
    this.solvePlane(0, referenceGradient, referenceGradient);
    for (let label = 1; label < this.planeCount; label++) {
      const classTarget = target.sliceFrom((label - 1) * stride);
      this.solvePlane(label, gradient.sliceFrom((label - 1) * stride), classTarget);
      addScaledVector(classTarget, referenceGradient, -1, stride);
    }
  }

  private solvePlane(plane: i32, gradient: Span<f32>, target: Span<f32>): void {
    const stride = this.matrix.slotStride;
    const means = this.means.sliceFrom(plane * stride);
    const inverses = this.inverses.sliceFrom(plane * stride);
    const intercept = f32x4.splat(gradient[0]);
    for (let slot = 0; slot < stride; slot += 4) {
      const centred = f32x4.sub(gradient.getVector(slot), f32x4.mul(means.getVector(slot), intercept));
      target.setVector(slot, f32x4.mul(centred, inverses.getVector(slot)));
    }
    target[0] -= computeDotProduct(means, target, stride);
  }
}
