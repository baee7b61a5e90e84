import { RowQuad } from './row-quad';
import { updateDenseWeights, computeDenseSquaredNorm, addDenseScores } from './dense-columns';
import { Row } from './rows';
import { Weights } from './weights';
import { Span } from '../../../../kernels/simd/span';

/** Rows updated as one mini-batch, so that the processor overlaps their memory and division latencies. */
export const BATCH_ROWS = 16;
/**
 * Over-relaxation: steps exceed the Newton step, which other rows' updates would partly
 * cancel. At 0.5 the iteration would not converge.
 */
const INVERSE_RELAXATION_FACTOR: f32 = 0.65;
/** The assumed number of other rows in a batch whose steps have the same direction as a row's. */
const CORRELATED_ROW_COUNT: f32 = 2;
/** `prefetchRows` reads at most this many 4-byte words into a row: two cache lines. */
const MAX_PREFETCH_WORDS = 32;

/** Computes each row's term of the duality gap, and updates the dual variables of rows above `gapThreshold`. */
export class BatchUpdater {
  /** Sums over the rows visited. The caller resets them. */
  dualityGap: f64 = 0;
  uncertainty: f64 = 0;
  /** A row with a smaller duality gap is not updated. */
  gapThreshold: f32 = 0;
  /** Keeps the compiler from eliminating the loads in `prefetchRows`. */
  prefetchChecksum: i32 = 0;
  private readonly groups: Span<RowQuad> = Span.allocate<RowQuad>(BATCH_ROWS / 4);
  private readonly rows: Span<Row> = Span.allocate<Row>(BATCH_ROWS);
  private readonly dualityGaps: Span<f32> = Span.allocateZeroed<f32>(BATCH_ROWS);
  private readonly squaredNorms: Span<f32> = Span.allocateZeroed<f32>(BATCH_ROWS);
  private readonly referenceSteps: Span<f32> = Span.allocateZeroed<f32>(BATCH_ROWS);
  /** Holds the batch's scores, and later its steps. */
  private readonly rowMajorBuffer: Span<f32>;
  private readonly isWeighted: bool;
  private readonly hasDenseColumns: bool;

  constructor(
    private readonly weights: Weights,
    private readonly cost: f32,
  ) {
    this.isWeighted = weights.table.rowWeights !== null;
    this.hasDenseColumns = weights.table.denseColumns.length > 0;
    this.rowMajorBuffer = Span.allocateZeroed<f32>(BATCH_ROWS * weights.laneCount + 4);
    for (let i = 0; i < BATCH_ROWS / 4; i++)
      this.groups[i] = new RowQuad(weights.table.classCount, weights.laneCount);
  }

  /** Writes each row's uncertainty to `uncertainties`, whose capacity must be a multiple of `BATCH_ROWS`. */
  visitRows(rows: Span<Row>, uncertainties: Span<f32>, rowCount: i32, meanInnerProduct: f32): void {
    for (let batchStart = 0; batchStart < rowCount; batchStart += BATCH_ROWS) {
      const remainingCount = rowCount - batchStart;
      this.prefetchRows(
        rows.sliceFrom(batchStart + BATCH_ROWS),
        min(BATCH_ROWS, remainingCount - BATCH_ROWS),
      );
      // A partial batch is padded with its last row; the copies are neither counted nor updated.
      for (let i = 0; i < BATCH_ROWS; i++) this.rows[i] = rows[batchStart + min(i, remainingCount - 1)];
      const updateMask = this.computeGaps(
        min(BATCH_ROWS, remainingCount),
        uncertainties.sliceFrom(batchStart),
      );
      if (updateMask !== 0) this.updateRows(updateMask, meanInnerProduct);
    }
  }

  /** WebAssembly has no prefetch instruction, but loads that no computation waits for have the same effect. */
  private prefetchRows(rows: Span<Row>, rowCount: i32): void {
    const wordCount = min(
      this.weights.table.symbolicColumns.length + this.weights.laneCount,
      MAX_PREFETCH_WORDS,
    );
    let sum = 0;
    for (let i = 0; i < rowCount; i++)
      sum += rows[i].length + rows[i].slots[wordCount >> 1] + rows[i].slots[wordCount];
    this.prefetchChecksum += sum;
  }

  /** Returns a bit mask of those of the first `rowCount` rows whose gap exceeds `gapThreshold`. */
  private computeGaps(rowCount: i32, uncertainties: Span<f32>): i32 {
    const rows = this.rows;
    const laneCount = this.weights.laneCount;
    for (let i = 0; i < BATCH_ROWS; i++)
      this.weights.scoreRow(rows[i], this.rowMajorBuffer.sliceFrom(i * laneCount));
    for (let i = 0; this.hasDenseColumns && i < BATCH_ROWS; i++)
      addDenseScores(this.weights, rows[i], this.rowMajorBuffer.sliceFrom(i * laneCount));
    for (let i = 0; i < BATCH_ROWS; i += 4)
      this.groups[i >> 2].loadRows(rows.sliceFrom(i), this.rowMajorBuffer.sliceFrom(i * laneCount));
    for (let i = 0; i < BATCH_ROWS; i += 4)
      this.groups[i >> 2].computeGaps(this.dualityGaps.sliceFrom(i), uncertainties.sliceFrom(i));
    let updateMask = 0;
    let dualityGap: f32 = 0;
    let uncertainty: f32 = 0;
    for (let i = 0; i < rowCount; i++) {
      if (this.isWeighted) {
        uncertainties[i] *= rows[i].weight;
        this.dualityGaps[i] *= rows[i].weight;
      }
      uncertainty += uncertainties[i];
      dualityGap += this.dualityGaps[i];
      updateMask |= (<i32>(this.dualityGaps[i] > this.gapThreshold)) << i;
    }
    this.dualityGap += dualityGap;
    this.uncertainty += uncertainty;
    return updateMask;
  }

  private updateRows(updateMask: i32, meanInnerProduct: f32): void {
    const laneCount = this.weights.laneCount;
    for (let remainingMask = updateMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
      const row = this.rows[ctz(remainingMask)];
      this.squaredNorms[ctz(remainingMask)] =
        row.weight * this.weights.computeSquaredNorm(row) +
        CORRELATED_ROW_COUNT * meanInnerProduct * max(row.weight, 1);
    }
    for (
      let remainingMask = this.hasDenseColumns ? updateMask : 0;
      remainingMask !== 0;
      remainingMask &= remainingMask - 1
    ) {
      const row = this.rows[ctz(remainingMask)];
      this.squaredNorms[ctz(remainingMask)] += row.weight * computeDenseSquaredNorm(this.weights, row);
    }
    for (let i = 0; i < BATCH_ROWS; i += 4) {
      if (((updateMask >> i) & 15) === 0) continue;
      const group = this.groups[i >> 2];
      group.computeSteps(
        f32x4.mul(this.squaredNorms.getVector(i), f32x4.splat(this.cost * INVERSE_RELAXATION_FACTOR)),
      );
      group.storeSteps(this.referenceSteps.sliceFrom(i), this.rowMajorBuffer.sliceFrom(i * laneCount));
    }
    for (let remainingMask = updateMask; remainingMask !== 0; remainingMask &= remainingMask - 1)
      this.applyStep(ctz(remainingMask));
    for (
      let remainingMask = this.hasDenseColumns ? updateMask : 0;
      remainingMask !== 0;
      remainingMask &= remainingMask - 1
    )
      updateDenseWeights(
        this.weights,
        this.rows[ctz(remainingMask)],
        this.rowMajorBuffer.sliceFrom(ctz(remainingMask) * laneCount),
      );
  }

  /** A class's weights, stored relative to class 0, decrease by cost × row weight × the step of its dual variable. */
  private applyStep(rowIndex: i32): void {
    const laneCount = this.weights.laneCount;
    const row = this.rows[rowIndex];
    const steps = this.rowMajorBuffer.sliceFrom(rowIndex * laneCount);
    const referenceStep = f32x4.splat(this.referenceSteps[rowIndex]);
    for (let lane = 0; lane < laneCount; lane += 4) {
      row.duals.addVector(lane, steps.getVector(lane));
      steps.setVector(
        lane,
        f32x4.mul(f32x4.sub(referenceStep, steps.getVector(lane)), f32x4.splat(this.cost * row.weight)),
      );
    }
    this.weights.addChanges(row, steps);
  }
}
