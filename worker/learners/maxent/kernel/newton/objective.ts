import {
  addScaledVector,
  Lanes,
  computeLongDotProduct,
  multiplyElementwise,
} from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { computeLossAndResiduals } from '../loss';
import { Table } from '../table';
import { DiagonalPreconditioner } from './preconditioner';
import { DesignMatrix } from './design-matrix';

/**
 * The penalised log loss at and around the current point. It caches the rows' scores, so a line search needs no
 * matrix-vector product. A vector has one plane per class except class 0.
 */
export class Objective {
  readonly vectorLength: i32;
  readonly point: Span<f32>;
  value: f64 = 0;
  private readonly planeCount: i32;
  private readonly scores: Span<f32>;
  /** Includes a plane for class 0. */
  private readonly residuals: Span<f32>;
  /** X times the search direction. Between line searches it is a scratch buffer. */
  private readonly scoreChanges: Span<f32>;
  /** Scratch buffers of one plane each. With two classes, `rowBuffer` holds the rows' variances. */
  private readonly rowBuffer: Span<f32>;
  private readonly secondRowBuffer: Span<f32>;
  private readonly slotBuffer: Span<f32>;
  /** At step length t, the penalty is ½ (penaltyConstant + 2 penaltySlope t + penaltyCurvature t²). */
  private penaltyConstant: f64 = 0;
  private penaltySlope: f64 = 0;
  private penaltyCurvature: f64 = 0;

  constructor(
    private readonly table: Table,
    private readonly labels: Span<u16>,
    private readonly matrix: DesignMatrix,
    private readonly cost: f64,
  ) {
    const planeCount = table.classCount - 1;
    this.planeCount = planeCount;
    this.point = matrix.allocateSlotPlanes(planeCount);
    this.scores = matrix.allocateRowPlanes(planeCount);
    this.residuals = matrix.allocateRowPlanes(planeCount + 1);
    this.scoreChanges = matrix.allocateRowPlanes(planeCount + 1);
    this.rowBuffer = matrix.allocateRowPlanes(1);
    this.secondRowBuffer = matrix.allocateRowPlanes(1);
    this.slotBuffer = matrix.allocateSlotPlanes(1);
    this.vectorLength = planeCount * matrix.slotStride;
  }

  /** Computes the scores and `value`. `point` must be set first. */
  initialise(scratch: Span<f32>): void {
    this.matrix.multiply(this.point, this.scores, this.planeCount);
    this.setSearchDirection(scratch, scratch);
    this.value = this.computeValue(0);
  }

  /** Writes the gradient, and updates `preconditioner`. */
  computeGradient(gradient: Span<f32>, preconditioner: DiagonalPreconditioner): void {
    const stride = this.matrix.rowStride;
    preconditioner.update(this.residuals, this.planeCount === 1 ? this.rowBuffer : this.scoreChanges);
    this.scoreChanges.copy(this.residuals.sliceFrom(stride), this.planeCount * stride);
    this.applyRowWeights();
    this.backpropagate(this.point, gradient);
  }

  /** target = the Hessian times `vector`. */
  multiplyHessian(vector: Span<f32>, target: Span<f32>): void {
    this.matrix.multiply(vector, this.scoreChanges, this.planeCount);
    if (this.planeCount === 1)
      multiplyElementwise(this.scoreChanges, this.scoreChanges, this.rowBuffer, this.table.paddedRowCount);
    else {
      this.applySoftmaxJacobian();
      this.applyRowWeights();
    }
    this.backpropagate(vector, target);
  }

  /** Prepares a line search from `point` along `direction`. */
  setSearchDirection(direction: Span<f32>, scratch: Span<f32>): void {
    this.matrix.multiply(direction, this.scoreChanges, this.planeCount);
    scratch.clear(this.vectorLength);
    this.addPenalty(direction, scratch);
    this.penaltySlope = computeLongDotProduct(scratch, this.point, this.vectorLength);
    this.penaltyCurvature = computeLongDotProduct(scratch, direction, this.vectorLength);
    scratch.clear(this.vectorLength);
    this.addPenalty(this.point, scratch);
    this.penaltyConstant = computeLongDotProduct(scratch, this.point, this.vectorLength);
  }

  /** The objective at `stepLength` along the search direction. It also sets `residuals` for that point. */
  computeValue(stepLength: f64): f64 {
    const table = this.table;
    const stride = this.matrix.rowStride;
    const steppedScores = this.residuals.sliceFrom(stride);
    steppedScores.copy(this.scores, this.planeCount * stride);
    addScaledVector(steppedScores, this.scoreChanges, <f32>stepLength, this.planeCount * stride);
    const loss = computeLossAndResiduals(
      this.residuals,
      stride,
      table.classCount,
      this.labels,
      table.rowWeights,
      table.rowCount,
    );
    return (
      this.cost * loss +
      (this.penaltyConstant + stepLength * (2 * this.penaltySlope + stepLength * this.penaltyCurvature)) / 2
    );
  }

  /** The directional derivative at `stepLength`, which must be that of the last `computeValue` call. */
  computeSlope(stepLength: f64): f64 {
    const stride = this.matrix.rowStride;
    const rowCount = this.table.paddedRowCount;
    const rowWeights = this.table.rowWeights;
    let slope: f64 = 0;
    for (let plane = 0; plane < this.planeCount; plane++) {
      const scoreChanges = this.scoreChanges.sliceFrom(plane * stride);
      if (rowWeights) multiplyElementwise(this.secondRowBuffer, scoreChanges, rowWeights, rowCount);
      slope += computeLongDotProduct(
        this.residuals.sliceFrom((plane + 1) * stride),
        rowWeights ? this.secondRowBuffer : scoreChanges,
        rowCount,
      );
    }
    return this.cost * slope + this.penaltySlope + stepLength * this.penaltyCurvature;
  }

  /** Moves `point` by `stepLength`, which must be that of the last `computeValue` call. */
  takeStep(direction: Span<f32>, stepLength: f64, value: f64): void {
    addScaledVector(this.point, direction, <f32>stepLength, this.vectorLength);
    addScaledVector(this.scores, this.scoreChanges, <f32>stepLength, this.planeCount * this.matrix.rowStride);
    this.value = value;
  }

  /**
   * Converts score changes u to probability changes p (u − p · u). The changes are first made relative to that of the
   * row's label, which avoids cancellation in a well-fitted row.
   */
  private applySoftmaxJacobian(): void {
    const stride = this.matrix.rowStride;
    const rowCount = this.table.rowCount;
    const paddedRowCount = this.table.paddedRowCount;
    const labels = this.labels;
    const labelChanges = this.rowBuffer;
    const means = this.secondRowBuffer;
    for (let row = 0; row < rowCount; row++)
      labelChanges[row] = labels[row] === 0 ? 0 : this.scoreChanges[(<i32>labels[row] - 1) * stride + row];
    for (let row = 0; row < paddedRowCount; row += 4)
      means.setVector(row, f32x4.neg(f32x4.mul(this.residuals.getVector(row), labelChanges.getVector(row))));
    for (let plane = 0; plane < this.planeCount; plane++) {
      const scoreChanges = this.scoreChanges.sliceFrom(plane * stride);
      const residuals = this.residuals.sliceFrom((plane + 1) * stride);
      for (let row = 0; row < paddedRowCount; row += 4)
        means.addVector(
          row,
          f32x4.mul(
            residuals.getVector(row),
            f32x4.sub(scoreChanges.getVector(row), labelChanges.getVector(row)),
          ),
        );
    }
    for (let plane = 0; plane < this.planeCount; plane++) {
      const scoreChanges = this.scoreChanges.sliceFrom(plane * stride);
      const residuals = this.residuals.sliceFrom((plane + 1) * stride);
      const label = i32x4.splat(plane + 1);
      for (let row = 0; row < paddedRowCount; row += 4) {
        const oneHotLabel = v128.and(
          i32x4.eq(v128.load16x4_u(labels.getAddress(row)), label),
          f32x4.splat(1),
        );
        const centredChange = f32x4.sub(
          f32x4.sub(scoreChanges.getVector(row), labelChanges.getVector(row)),
          means.getVector(row),
        );
        scoreChanges.setVector(
          row,
          f32x4.mul(f32x4.add(residuals.getVector(row), oneHotLabel), centredChange),
        );
      }
    }
  }

  private applyRowWeights(): void {
    const rowWeights = this.table.rowWeights;
    if (!rowWeights) return;
    for (let plane = 0; plane < this.planeCount; plane++) {
      const planeChanges = this.scoreChanges.sliceFrom(plane * this.matrix.rowStride);
      multiplyElementwise(planeChanges, planeChanges, rowWeights, this.table.paddedRowCount);
    }
  }

  /** target = cost × Xᵀ scoreChanges + the penalty's gradient at `vector`. */
  private backpropagate(vector: Span<f32>, target: Span<f32>): void {
    this.matrix.multiplyTransposed(this.scoreChanges, target, this.planeCount, false);
    this.addPenalty(vector, target);
  }

  /** target = cost × target + `vector` centred over all classes. The intercepts get only the first term. */
  private addPenalty(vector: Span<f32>, target: Span<f32>): void {
    const stride = this.matrix.slotStride;
    const means = this.slotBuffer;
    const cost = f32x4.splat(<f32>this.cost);
    means.clear(stride);
    for (let offset = 0; offset < this.vectorLength; offset += stride)
      addScaledVector(means, vector.sliceFrom(offset), 1 / <f32>this.table.classCount, stride);
    for (let offset = 0; offset < this.vectorLength; offset += stride) {
      const planeTarget = target.sliceFrom(offset);
      const weights = vector.sliceFrom(offset);
      const intercept = planeTarget[0] * <f32>this.cost;
      for (let slot = 0; slot < stride; slot += 4)
        planeTarget.setVector(
          slot,
          Lanes.multiplyAdd(
            planeTarget.getVector(slot),
            cost,
            f32x4.sub(weights.getVector(slot), means.getVector(slot)),
          ),
        );
      planeTarget[0] = intercept;
    }
  }
}
