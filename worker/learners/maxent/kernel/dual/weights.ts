import { MODE_CODE, Row } from './rows';
import { Lanes } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

/**
 * The model, which the dual solver reads and updates one row at a time. SIMD runs across classes: up to four vectors
 * stay in registers while a loop runs over the row's slots.
 */
export class Weights {
  readonly laneCount: i32;
  /** Per slot, the fraction of a row's step that is applied immediately. `Damper` sets them. */
  readonly dampingFactors: Span<f32>;

  constructor(
    readonly table: Table,
    readonly values: Span<f32>,
  ) {
    const dampingFactors = Span.allocate<f32>(table.slotCount);
    for (let slot = 0; slot < table.slotCount; slot++) dampingFactors[slot] = 1;
    this.dampingFactors = dampingFactors;
    this.laneCount = table.laneCount;
  }

  /** May write one vector past the row's scores, which is cheaper than a loop for an odd vector. */
  scoreRow(row: Row, scores: Span<f32>): void {
    let lane = 0;
    for (; lane + 12 <= this.laneCount; lane += 16) inline.always(this.scoreVectors(row, scores, lane, 4));
    if (lane < this.laneCount) inline.always(this.scoreVectors(row, scores, lane, 2));
  }

  private scoreVectors(row: Row, scores: Span<f32>, lane: i32, vectorCount: i32): void {
    const laneCount = this.laneCount;
    const values = this.values.sliceFrom(lane);
    const slots = row.slots;
    let sum0 = f32x4.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    for (let i = 0, length = row.length; i < length; i++) {
      const slotWeights = values.sliceFrom(slots[i] * laneCount);
      sum0 = f32x4.add(sum0, slotWeights.getVector(0));
      sum1 = f32x4.add(sum1, slotWeights.getVector(0, 1));
      if (vectorCount === 2) continue;
      sum2 = f32x4.add(sum2, slotWeights.getVector(0, 2));
      sum3 = f32x4.add(sum3, slotWeights.getVector(0, 3));
    }
    scores.setVector(lane, sum0);
    scores.setVector(lane + 4, sum1);
    if (vectorCount === 2) return;
    scores.setVector(lane + 8, sum2);
    scores.setVector(lane + 12, sum3);
  }

  /** The row's squared norm, weighted by the damping factors: the change in its scores per unit step. */
  computeSquaredNorm(row: Row): f32 {
    const slots = row.slots;
    const dampingFactors = this.dampingFactors;
    let sum: f32 = 0;
    for (let i = 0, length = row.length; i < length; i++) sum += dampingFactors[slots[i]];
    return sum;
  }

  /** Adds `changes`, one per lane, to each of the row's slots, scaled by that slot's damping factor. */
  addChanges(row: Row, changes: Span<f32>): void {
    let lane = 0;
    for (; lane + 16 <= this.laneCount; lane += 16) inline.always(this.addVectors(row, changes, lane, 4));
    for (; lane + 8 <= this.laneCount; lane += 8) inline.always(this.addVectors(row, changes, lane, 2));
    if (lane < this.laneCount) inline.always(this.addVectors(row, changes, lane, 1));
  }

  private addVectors(row: Row, changes: Span<f32>, lane: i32, vectorCount: i32): void {
    const laneCount = this.laneCount;
    const values = this.values.sliceFrom(lane);
    const dampingFactors = this.dampingFactors;
    const slots = row.slots;
    const change0 = changes.getVector(lane);
    const change1 = vectorCount > 1 ? changes.getVector(lane, 1) : change0;
    const change2 = vectorCount > 2 ? changes.getVector(lane, 2) : change0;
    const change3 = vectorCount > 2 ? changes.getVector(lane, 3) : change0;
    for (let i = 0, length = row.length; i < length; i++) {
      const slot = slots[i];
      const dampingFactor = v128.load32_splat(dampingFactors.getAddress(slot));
      const slotWeights = values.sliceFrom(slot * laneCount);
      slotWeights.addVector(0, f32x4.mul(change0, dampingFactor));
      if (vectorCount > 1) slotWeights.addVector(4, f32x4.mul(change1, dampingFactor));
      if (vectorCount > 2) slotWeights.addVector(8, f32x4.mul(change2, dampingFactor));
      if (vectorCount > 2) slotWeights.addVector(12, f32x4.mul(change3, dampingFactor));
    }
  }

  /** The L2 penalty: half the sum of squared weights, after centring each slot's weights over the classes. */
  computePenalty(): f64 {
    const laneCount = this.laneCount;
    const inverseClassCount: f32 = 1 / <f32>this.table.classCount;
    let penalty: f64 = 0;
    for (let slot = 1, slotCount = this.table.slotCount; slot < slotCount; slot++) {
      let sums = f32x4.splat(0);
      let squares = sums;
      for (let lane = 0; lane < laneCount; lane += 4) {
        const weight = this.values.getVector(slot * laneCount + lane);
        sums = f32x4.add(sums, weight);
        squares = Lanes.multiplyAdd(weight, weight, squares);
      }
      const sum = Lanes.sum(sums);
      penalty += Lanes.sum(squares) - sum * sum * inverseClassCount;
    }
    return penalty / 2;
  }

  /** Restores the weight of a reference-coded column's mode, using that a column's optimal weights sum to zero. */
  restoreReferenceWeight(column: Column): void {
    const laneCount = this.laneCount;
    for (let lane = 0; lane < laneCount; lane++) {
      const columnWeights = this.values.sliceFrom(column.firstSlot * laneCount + lane);
      let sum: f32 = 0;
      for (let code = MODE_CODE; code < column.slotCount; code++) sum += columnWeights[code * laneCount];
      const mean = sum / <f32>(column.slotCount - MODE_CODE);
      for (let code = MODE_CODE; code < column.slotCount; code++) columnWeights[code * laneCount] -= mean;
      this.values[lane] += mean;
    }
  }
}
