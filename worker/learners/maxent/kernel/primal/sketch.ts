import { Lanes, STRIDE, sumElements } from '../../../../kernels/simd/floats';
import { roundUp, Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

/** Inclusion probabilities are fixed-point numbers with this many fractional bits. */
const PROBABILITY_BITS = 16;
const PROBABILITY_ONE = 1 << PROBABILITY_BITS;
/** The sample has one in this many rows, or more if the slots need them. No periodic row order has this period. */
const ROWS_PER_SAMPLE: f32 = 7.618034;
const MIN_SAMPLES_PER_SLOT = 24;
/** With more than two classes the Hessian omits the cross-class terms, so a larger sample would be wasted. */
const MULTICLASS_SAMPLE_FACTOR: f32 = 0.5;
/** If the sample would exceed this fraction of the rows, all rows are used. */
const MAX_SAMPLE_FRACTION: f32 = 0.5;
/** A value with fewer samples than this is poorly estimated, so all its rows are included. */
const MIN_SAMPLES_PER_VALUE = 8;
/** A row whose squared standard score exceeds this is sampled more often, in proportion. */
const MIN_LEVERAGE: f32 = 9;
/** Adding 2^23 rounds a non-negative float to an integer and leaves that in the low bits. */
const ROUNDING_BIAS: f32 = 8388608;

function updateLeverages(leverages: v128, x: v128): v128 {
  return f32x4.pmax(leverages, f32x4.mul(x, x));
}

function gatherTypedSlots<Code>(column: Column, rows: Span<i32>, rowCount: i32, target: Span<i32>): void {
  const codes = column.getCodes<Code>();
  const firstSlot = column.firstSlot;
  for (let i = 0; i < rowCount; i++) target[i] = firstSlot + <i32>codes[rows[i]];
}

function gatherColumnSlots(column: Column, rows: Span<i32>, rowCount: i32, target: Span<i32>): void {
  if (column.cellBytes === 1) gatherTypedSlots<u8>(column, rows, rowCount, target);
  else if (column.cellBytes === 2) gatherTypedSlots<u16>(column, rows, rowCount, target);
  else gatherTypedSlots<u32>(column, rows, rowCount, target);
}

/**
 * A weighted importance sample of the rows, whose Hessian approximates that of all rows. A row's inclusion probability
 * is proportional to its contribution to the Hessian, so confidently predicted rows are rarely sampled.
 */
export class Sketch {
  sampleCount: i32 = 0;
  /** The table indices of the sampled rows. */
  readonly rows: Span<i32>;
  /** Per sampled row, its variance divided by its inclusion probability. Zero-padded to a multiple of `STRIDE`. */
  readonly weights: Span<f32>;
  private readonly probabilities: Span<i32>;
  private readonly slots: Span<i32>;
  private readonly slotSampleCounts: Span<i32>;
  /** Per row of the table, its largest squared standard score, and at least `MIN_LEVERAGE`. */
  private readonly leverages: Span<f32>;

  constructor(private readonly table: Table) {
    const paddedRowCount = table.paddedRowCount;
    this.rows = Span.allocate<i32>(paddedRowCount + 1);
    this.weights = Span.allocate<f32>(paddedRowCount);
    this.probabilities = Span.allocate<i32>(paddedRowCount);
    this.slots = Span.allocate<i32>(paddedRowCount);
    this.slotSampleCounts = Span.allocate<i32>(table.slotCount);
    this.leverages = Span.allocate<f32>(paddedRowCount);
    this.computeLeverages();
  }

  /** Samples from `rowCount` rows, which are `stride` apart in the table and have these `variances`. */
  sampleRows(variances: Span<f32>, rowCount: i32, stride: i32): void {
    this.computeProbabilities(variances, rowCount, stride);
    this.selectRows(rowCount, stride);
    let hasRareValues = false;
    for (let index = 0; index < this.table.symbolicColumns.length && this.sampleCount < rowCount; index++) {
      if (this.includeRareValues(this.table.symbolicColumns[index], rowCount, stride)) hasRareValues = true;
    }
    if (hasRareValues) this.selectRows(rowCount, stride);
    this.computeWeights(variances, stride);
  }

  gatherDenseValues(column: Column, start: i32, length: i32, target: Span<f32>): void {
    const values = column.values;
    const rows = this.rows.sliceFrom(start);
    for (let i = 0; i < length; i += 4) target.setVector(i, Lanes.gather(values, rows.sliceFrom(i)));
  }

  gatherSlots(column: Column, start: i32, length: i32, target: Span<i32>): void {
    gatherColumnSlots(column, this.rows.sliceFrom(start), length, target);
  }

  private computeLeverages(): void {
    const leverages = this.leverages;
    const paddedRowCount = this.table.paddedRowCount;
    for (let row = 0; row < paddedRowCount; row += 4) leverages.setVector(row, f32x4.splat(MIN_LEVERAGE));
    for (let index = 0; index < this.table.denseColumns.length; index++) {
      const values = this.table.denseColumns[index].values;
      for (let row = 0; row < paddedRowCount; row += STRIDE) {
        const blockLeverages = leverages.sliceFrom(row);
        const blockValues = values.sliceFrom(row);
        blockLeverages.setVector(0, updateLeverages(blockLeverages.getVector(0), blockValues.getVector(0)));
        blockLeverages.setVector(
          4,
          updateLeverages(blockLeverages.getVector(0, 1), blockValues.getVector(0, 1)),
        );
        blockLeverages.setVector(
          8,
          updateLeverages(blockLeverages.getVector(0, 2), blockValues.getVector(0, 2)),
        );
        blockLeverages.setVector(
          12,
          updateLeverages(blockLeverages.getVector(0, 3), blockValues.getVector(0, 3)),
        );
      }
    }
  }

  private computeProbabilities(variances: Span<f32>, rowCount: i32, stride: i32): void {
    const probabilities = this.probabilities;
    const binarySampleSize = max(
      <f32>rowCount / ROWS_PER_SAMPLE,
      <f32>(this.table.slotCount * MIN_SAMPLES_PER_SLOT),
    );
    const targetSampleSize =
      this.table.classCount > 2 ? binarySampleSize * MULTICLASS_SAMPLE_FACTOR : binarySampleSize;
    const paddedRowCount = roundUp(rowCount, STRIDE);
    if (targetSampleSize > MAX_SAMPLE_FRACTION * <f32>rowCount) {
      for (let row = 0; row < rowCount; row += 4) probabilities.setVector(row, i32x4.splat(PROBABILITY_ONE));
      return;
    }
    let leverages = this.leverages;
    if (stride > 1) {
      leverages = this.weights;
      for (let row = 0; row < rowCount; row++) leverages[row] = this.leverages[row * stride];
    }
    const scale = f32x4.splat(
      (targetSampleSize * <f32>PROBABILITY_ONE) / (MIN_LEVERAGE * sumElements(variances, paddedRowCount)),
    );
    const roundingBias = f32x4.splat(ROUNDING_BIAS);
    for (let row = 0; row < rowCount; row += 4) {
      const importance = f32x4.mul(variances.getVector(row), leverages.getVector(row));
      const probability = f32x4.pmin(f32x4.splat(<f32>PROBABILITY_ONE), f32x4.mul(importance, scale));
      probabilities.setVector(row, i32x4.sub(f32x4.add(probability, roundingBias), roundingBias));
    }
  }

  /**
   * Systematic sampling: selects each row whose probability is 1, and each row at which the cumulative sum of the
   * fractional parts passes an integer. Setting a row's `PROBABILITY_ONE` bit keeps its fractional part, and so does
   * not change which other rows are selected.
   */
  private selectRows(rowCount: i32, stride: i32): void {
    const selectedRows = this.rows;
    const probabilities = this.probabilities;
    let sum = 0;
    let sampleCount = 0;
    for (let row = 0, tableRow = 0; row < rowCount; row++, tableRow += stride) {
      const probability = probabilities[row];
      selectedRows[sampleCount] = tableRow;
      sum = (sum & (PROBABILITY_ONE - 1)) + (probability & (PROBABILITY_ONE - 1));
      sampleCount += (sum | probability) >> PROBABILITY_BITS;
    }
    this.sampleCount = sampleCount;
  }

  /** Gives probability 1 to the rows of the undersampled values of `column`. Returns whether there are any. */
  private includeRareValues(column: Column, rowCount: i32, stride: i32): bool {
    const slotSampleCounts = this.slotSampleCounts;
    const slots = this.slots;
    const probabilities = this.probabilities;
    slotSampleCounts.clear(this.table.slotCount);
    gatherColumnSlots(column, this.rows, this.sampleCount, slots);
    for (let i = 0, sampleCount = this.sampleCount; i < sampleCount; i++) slotSampleCounts[slots[i]] += 1;
    let minSampleCount = rowCount;
    for (let code = 1; code < column.slotCount; code++)
      minSampleCount = min(minSampleCount, slotSampleCounts[column.firstSlot + code]);
    if (minSampleCount >= MIN_SAMPLES_PER_VALUE) return false;
    column.readCodes(0, this.table.rowCount, slots);
    const valueSampleCounts = slotSampleCounts.sliceFrom(column.firstSlot);
    for (let row = 0; row < rowCount; row++) {
      if (valueSampleCounts[slots[row * stride]] < MIN_SAMPLES_PER_VALUE)
        probabilities[row] |= PROBABILITY_ONE;
    }
    return true;
  }

  private computeWeights(variances: Span<f32>, stride: i32): void {
    const sampleCount = this.sampleCount;
    const rows = this.rows;
    const weights = this.weights;
    const probabilities = this.probabilities;
    for (let i = 0; i < sampleCount; i++) {
      const row = stride === 1 ? rows[i] : rows[i] / stride;
      weights[i] = (variances[row] * <f32>PROBABILITY_ONE) / <f32>min(probabilities[row], PROBABILITY_ONE);
    }
    this.weights.sliceFrom(sampleCount).clear(roundUp(sampleCount, STRIDE) - sampleCount);
    this.rows.sliceFrom(sampleCount).clear(roundUp(sampleCount, STRIDE) - sampleCount);
  }
}
