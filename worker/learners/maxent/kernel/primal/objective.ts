import { BLOCK_ROWS, BlockCursor, CLASS_STRIDE } from './block-cursor';
import { Bundles } from './bundles';
import { Preconditioner } from './preconditioner';
import { computeLossAndResiduals } from '../loss';
import { multiplyElementwise } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { Table } from '../table';

/** The penalised log loss and its gradient. A point holds `slotCount` weights for each class except class 0. */
export class Objective {
  /** Per class, with the bundles' slots. */
  private readonly weights: Span<f32>;
  private readonly sums: Span<f64>;
  /** A block's scores in class-major order, which are then overwritten by its residuals. */
  private readonly scores: Span<f32>;

  constructor(
    private readonly table: Table,
    private readonly bundles: Bundles,
    private readonly cost: f64,
  ) {
    this.weights = Span.allocate<f32>(<i64>bundles.slotCount * (table.classCount - 1));
    this.sums = Span.allocate<f64>(<i64>bundles.slotCount * (table.classCount - 1));
    this.scores = Span.allocate<f32>(table.classCount * CLASS_STRIDE);
  }

  /**
   * Returns the value at `point` and writes its `gradient`. A non-null `preconditioner` is updated in the same pass.
   */
  evaluate(
    cursor: BlockCursor,
    point: Span<f64>,
    gradient: Span<f64>,
    preconditioner: Preconditioner | null,
  ): f64 {
    this.loadWeights(point);
    this.sums.clear(this.bundles.slotCount * (this.table.classCount - 1));
    if (preconditioner) preconditioner.clear();
    let loss: f64 = 0;
    for (let start = 0; start < cursor.rowCount; start += BLOCK_ROWS) {
      cursor.seek(start);
      loss += this.addBlock(cursor, preconditioner);
    }
    if (preconditioner) preconditioner.factorise();
    this.storeGradient(gradient);
    return this.cost * loss + this.addPenalty(point, gradient);
  }

  private loadWeights(point: Span<f64>): void {
    const slotCount = this.table.slotCount;
    for (let plane = 0; plane < this.table.classCount - 1; plane++) {
      const weights = this.weights.sliceFrom(plane * this.bundles.slotCount);
      for (let slot = 0; slot < slotCount; slot++) weights[slot] = <f32>point[plane * slotCount + slot];
      this.bundles.expandWeights(weights);
    }
  }

  private storeGradient(gradient: Span<f64>): void {
    const slotCount = this.table.slotCount;
    for (let plane = 0; plane < this.table.classCount - 1; plane++) {
      const sums = this.sums.sliceFrom(plane * this.bundles.slotCount);
      this.bundles.reduceSums(sums);
      for (let slot = 0; slot < slotCount; slot++)
        gradient[plane * slotCount + slot] = this.cost * sums[slot];
    }
  }

  private addBlock(cursor: BlockCursor, preconditioner: Preconditioner | null): f64 {
    const slotCount = this.bundles.slotCount;
    const classCount = this.table.classCount;
    const rowWeights = cursor.rowWeights;
    for (let label = 1; label < classCount; label++) {
      cursor.computeScores(
        this.weights.sliceFrom((label - 1) * slotCount),
        this.scores.sliceFrom(label * CLASS_STRIDE),
      );
    }
    const rowCount = min(BLOCK_ROWS, cursor.rowCount - cursor.start);
    const loss = computeLossAndResiduals(
      this.scores,
      CLASS_STRIDE,
      classCount,
      cursor.labels.sliceFrom(cursor.start),
      rowWeights,
      rowCount,
    );
    if (preconditioner) preconditioner.addBlock(cursor, this.scores);
    for (let label = 1; label < classCount; label++) {
      const residuals = this.scores.sliceFrom(label * CLASS_STRIDE);
      if (rowWeights) multiplyElementwise(residuals, residuals, rowWeights, cursor.length);
      cursor.accumulateSums(residuals, this.sums.sliceFrom((label - 1) * slotCount));
    }
    return loss;
  }

  /**
   * Adds the penalty's gradient and returns the penalty: half the sum of squared weights, after centring each slot over
   * all classes, including the zero weight of class 0.
   */
  private addPenalty(point: Span<f64>, gradient: Span<f64>): f64 {
    const slotCount = this.table.slotCount;
    const weightCount = slotCount * (this.table.classCount - 1);
    const inverseClassCount = 1 / <f64>this.table.classCount;
    let penalty: f64 = 0;
    for (let slot = 1; slot < slotCount; slot++) {
      let mean: f64 = 0;
      for (let index = slot; index < weightCount; index += slotCount)
        mean += point[index] * inverseClassCount;
      for (let index = slot; index < weightCount; index += slotCount) {
        gradient[index] += point[index] - mean;
        penalty += point[index] * (point[index] - mean);
      }
    }
    return penalty / 2;
  }
}
