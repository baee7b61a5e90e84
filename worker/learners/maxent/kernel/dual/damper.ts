import { MODE_CODE, Row } from './rows';
import { Weights } from './weights';
import { Lanes } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { Column } from '../table';

/** A slot is damped once the cost times the total uncertainty of its rows exceeds this. */
const MAX_UNDAMPED_CURVATURE: f32 = 40;
/** For any cost, up to one row's uncertainty is undamped: it varies too much to give a stable damping factor. */
const MIN_UNDAMPED_UNCERTAINTY: f32 = 1;

/**
 * In undamped dual ascent, every step perturbs the weights of frequent values, which thousands of other rows then have
 * to correct. A damped slot applies only a fraction of each step and defers the remainder. It accumulates the full
 * steps in a target that its weights approach gradually, much as in SAGA. The optimum is unchanged, because there the
 * weights equal their targets.
 */
export class Damper {
  /** The mean damped inner product of two active rows: how much a step of one changes the other's scores. */
  meanInnerProduct: f32 = 0;
  /** The estimated decrease in the objective from applying all deferred updates. */
  deferredDecrease: f64 = 0;
  private readonly uncertainties: Span<f32>;
  private readonly isDamped: Span<bool>;
  /** The intercept, the slots of each reference-coded column, then the others. */
  private readonly dampedSlots: Span<i32>;
  private dampedCount: i32 = 0;
  /** For each damped slot: its targets, and its weights after the last `applyDeferredUpdates`. */
  private readonly targets: Span<f32>;
  private readonly snapshots: Span<f32>;

  constructor(
    private readonly weights: Weights,
    private readonly referenceCodedColumns: Column[],
    private readonly cost: f32,
  ) {
    const slotCount = weights.table.slotCount;
    this.uncertainties = Span.allocate<f32>(slotCount);
    this.isDamped = Span.allocateZeroed<bool>(slotCount);
    this.dampedSlots = Span.allocate<i32>(slotCount);
    this.targets = Span.allocate<f32>(<i64>slotCount * weights.laneCount);
    this.snapshots = Span.allocate<f32>(<i64>slotCount * weights.laneCount);
    this.addDampedSlot(0);
    this.targets.clear(weights.laneCount);
    for (let index = 0; index < referenceCodedColumns.length; index++) {
      const column = referenceCodedColumns[index];
      for (let code = MODE_CODE + 1; code < column.slotCount; code++)
        this.addDampedSlot(column.firstSlot + code);
    }
  }

  private addDampedSlot(slot: i32): void {
    const laneCount = this.weights.laneCount;
    const slotWeights = this.weights.values.sliceFrom(slot * laneCount);
    this.targets.sliceFrom(this.dampedCount * laneCount).copy(slotWeights, laneCount);
    this.snapshots.sliceFrom(this.dampedCount * laneCount).copy(slotWeights, laneCount);
    this.isDamped[slot] = true;
    this.dampedSlots[this.dampedCount++] = slot;
  }

  /**
   * Sets each slot's damping factor from the uncertainty of its rows. No weight may have changed since the last
   * `applyDeferredUpdates`.
   */
  updateDampingFactors(rows: Span<Row>, rowUncertainties: Span<f32>, rowCount: i32): void {
    const uncertainties = this.uncertainties;
    const dampingFactors = this.weights.dampingFactors;
    const slotCount = this.weights.table.slotCount;
    uncertainties.clear(slotCount);
    for (let i = 0; i < rowCount; i++) {
      const slots = rows[i].slots;
      const uncertainty = rowUncertainties[i];
      for (let index = 0, length = rows[i].length; index < length; index++)
        uncertainties[slots[index]] += uncertainty;
    }
    const denseColumns = this.weights.table.denseColumns;
    for (let index = 0; index < denseColumns.length; index++) {
      for (let i = 0; i < rowCount; i++) {
        const value = rows[i].getDenseValues(this.weights.laneCount)[index];
        uncertainties[denseColumns[index].firstSlot] += rowUncertainties[i] * value * value;
      }
    }
    const maxUncertainty = max(MAX_UNDAMPED_CURVATURE / this.cost, MIN_UNDAMPED_UNCERTAINTY);
    let innerProductSum: f32 = 0;
    for (let slot = 0; slot < slotCount; slot++) {
      const uncertainty = uncertainties[slot];
      if (uncertainty > maxUncertainty && !this.isDamped[slot]) this.addDampedSlot(slot);
      dampingFactors[slot] = uncertainty > maxUncertainty ? maxUncertainty / uncertainty : 1;
      innerProductSum += dampingFactors[slot] * uncertainty * uncertainty;
    }
    if (uncertainties[0] > 0) this.meanInnerProduct = innerProductSum / (uncertainties[0] * uncertainties[0]);
  }

  /** Moves each damped weight towards its target, by the distance × `stepSize` × its damping factor. */
  applyDeferredUpdates(stepSize: f32): void {
    this.deferredDecrease = 0;
    this.updateGroup(0, 1, 1, stepSize);
    let groupStart = 1;
    for (let index = 0; index < this.referenceCodedColumns.length; index++) {
      const valueCount = this.referenceCodedColumns[index].slotCount - MODE_CODE;
      this.updateGroup(groupStart, groupStart + valueCount - 1, 1 / <f32>valueCount, stepSize);
      groupStart += valueCount - 1;
    }
    this.updateGroup(groupStart, this.dampedCount, 0, stepSize);
  }

  /**
   * The penalty shrinks a group's weights towards `centringFactor` times their sum: the intercept towards itself, which
   * leaves it unpenalised, and a reference-coded column's weights towards their mean.
   */
  private updateGroup(groupStart: i32, groupEnd: i32, centringFactor: f32, stepSize: f32): void {
    const laneCount = this.weights.laneCount;
    const values = this.weights.values;
    const dampedSlots = this.dampedSlots;
    let deferredDecrease = f32x4.splat(0);
    for (let lane = 0; lane < laneCount; lane += 4) {
      let centre = f32x4.splat(0);
      for (let i = groupStart; centringFactor > 0 && i < groupEnd; i++) {
        centre = Lanes.multiplyAdd(
          values.getVector(dampedSlots[i] * laneCount + lane),
          f32x4.splat(centringFactor),
          centre,
        );
      }
      for (let i = groupStart; i < groupEnd; i++) {
        const offset = i * laneCount + lane;
        const dampingFactor = f32x4.splat(this.weights.dampingFactors[dampedSlots[i]]);
        const weight = values.getVector(dampedSlots[i] * laneCount + lane);
        this.targets.addVector(
          offset,
          f32x4.div(f32x4.sub(weight, this.snapshots.getVector(offset)), dampingFactor),
        );
        const deferredUpdate = f32x4.sub(this.targets.getVector(offset), f32x4.sub(weight, centre));
        const dampedUpdate = f32x4.mul(deferredUpdate, dampingFactor);
        const updatedWeight = Lanes.multiplyAdd(dampedUpdate, f32x4.splat(stepSize), weight);
        this.snapshots.setVector(offset, updatedWeight);
        values.setVector(dampedSlots[i] * laneCount + lane, updatedWeight);
        deferredDecrease = Lanes.multiplyAdd(dampedUpdate, deferredUpdate, deferredDecrease);
      }
    }
    this.deferredDecrease += Lanes.sum(deferredDecrease) / 2;
  }
}
