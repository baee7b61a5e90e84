import { Row } from './rows';
import { Lanes } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';

/**
 * Arithmetic on four rows, one per SIMD lane, which avoids horizontal sums. Each array holds one vector per class,
 * including class 0.
 */
export class RowQuad {
  private readonly probabilities: Span<f32>;
  private readonly duals: Span<f32>;
  private readonly steps: Span<f32>;

  constructor(
    private readonly classCount: i32,
    private readonly laneCount: i32,
  ) {
    this.probabilities = Span.allocateZeroed<f32>((laneCount + 1) * 4);
    this.duals = Span.allocateZeroed<f32>((laneCount + 1) * 4);
    this.steps = Span.allocateZeroed<f32>((laneCount + 1) * 4);
  }

  /** Loads the dual variables of four `rows`, and their `scores`, which are in row-major order. */
  loadRows(rows: Span<Row>, scores: Span<f32>): void {
    const laneCount = this.laneCount;
    for (let lane = 0; lane < laneCount; lane += 4) {
      Lanes.transpose(
        scores.getVector(lane),
        scores.getVector(lane + laneCount),
        scores.getVector(lane + 2 * laneCount),
        scores.getVector(lane + 3 * laneCount),
        this.probabilities.sliceFrom((lane + 1) * 4),
        4,
      );
      Lanes.transpose(
        rows[0].duals.getVector(lane),
        rows[1].duals.getVector(lane),
        rows[2].duals.getVector(lane),
        rows[3].duals.getVector(lane),
        this.duals.sliceFrom((lane + 1) * 4),
        4,
      );
    }
  }

  /**
   * Converts the scores to probabilities, and writes each row's uncertainty and its term of the duality gap. That term
   * is the divergence of the dual variables from the probabilities, approximated without logarithms. Uncertainty is the
   * probability that samples from the two distributions have different classes.
   */
  computeGaps(dualityGaps: Span<f32>, uncertainties: Span<f32>): void {
    const probabilities = this.probabilities;
    const duals = this.duals;
    const scale = f32x4.div(f32x4.splat(1), this.exponentiateScores());
    let dualityGap = f32x4.splat(0);
    let uncertainty = f32x4.splat(1);
    for (let offset = 0, end = this.classCount * 4; offset < end; offset += 4) {
      const probability = f32x4.mul(probabilities.getVector(offset), scale);
      const dual = duals.getVector(offset);
      const difference = f32x4.sub(probability, dual);
      probabilities.setVector(offset, probability);
      dualityGap = f32x4.add(
        dualityGap,
        f32x4.div(f32x4.mul(difference, difference), f32x4.add(probability, f32x4.abs(dual))),
      );
      uncertainty = f32x4.sub(uncertainty, f32x4.mul(probability, dual));
    }
    dualityGaps.setVector(0, dualityGap);
    uncertainties.setVector(0, f32x4.abs(uncertainty));
  }

  /** Fills in class 0, replaces the scores by their exponentials, and returns each row's sum of them. */
  private exponentiateScores(): v128 {
    const scores = this.probabilities;
    const duals = this.duals;
    const end = this.classCount * 4;
    let maxScore = f32x4.splat(0);
    let referenceDual = f32x4.splat(1);
    scores.setVector(0, maxScore);
    for (let offset = 4; offset < end; offset += 4) {
      maxScore = f32x4.pmax(maxScore, scores.getVector(offset));
      referenceDual = f32x4.sub(referenceDual, duals.getVector(offset));
    }
    duals.setVector(0, referenceDual);
    let sum = f32x4.splat(0);
    for (let offset = 0; offset < end; offset += 4) {
      const exponential = Lanes.exp(f32x4.sub(scores.getVector(offset), maxScore));
      scores.setVector(offset, exponential);
      sum = f32x4.add(sum, exponential);
    }
    return sum;
  }

  /**
   * Computes a Newton step of the dual variables towards the probabilities. The greater a row's `curvature`, the more
   * its probabilities respond, and the shorter the step. A row's steps sum to zero over the classes.
   */
  computeSteps(curvature: v128): void {
    const end = this.classCount * 4;
    const probabilities = this.probabilities;
    const duals = this.duals;
    const steps = this.steps;
    let stepSum = f32x4.splat(0);
    let inverseHessianSum = stepSum;
    for (let offset = 0; offset < end; offset += 4) {
      const maxProbability = f32x4.pmax(probabilities.getVector(offset), duals.getVector(offset));
      const shrinkage = f32x4.div(
        f32x4.splat(1),
        Lanes.multiplyAdd(curvature, maxProbability, f32x4.splat(1)),
      );
      const step = f32x4.mul(f32x4.sub(probabilities.getVector(offset), duals.getVector(offset)), shrinkage);
      const inverseHessian = f32x4.mul(maxProbability, shrinkage);
      steps.setVector(offset, step);
      probabilities.setVector(offset, inverseHessian);
      stepSum = f32x4.add(stepSum, step);
      inverseHessianSum = f32x4.add(inverseHessianSum, inverseHessian);
    }
    const correction = f32x4.neg(f32x4.div(stepSum, inverseHessianSum));
    for (let offset = 0; offset < end; offset += 4)
      steps.addVector(offset, f32x4.mul(correction, probabilities.getVector(offset)));
    // Weights change by a class's step minus that of class 0, so this keeps the weights of padding lanes at zero.
    for (let offset = end; offset <= this.laneCount * 4; offset += 4)
      steps.setVector(offset, steps.getVector(0));
  }

  /** Writes the steps of class 0 to `referenceSteps`, and those of the other classes to `otherSteps`, row-major. */
  storeSteps(referenceSteps: Span<f32>, otherSteps: Span<f32>): void {
    referenceSteps.setVector(0, this.steps.getVector(0));
    for (let lane = 0; lane < this.laneCount; lane += 4) {
      const laneSteps = this.steps.sliceFrom((lane + 1) * 4);
      const target = otherSteps.sliceFrom(lane);
      Lanes.transpose(
        laneSteps.getVector(0),
        laneSteps.getVector(4),
        laneSteps.getVector(8),
        laneSteps.getVector(12),
        target,
        this.laneCount,
      );
    }
  }
}
