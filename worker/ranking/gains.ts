// Estimates the gain from adding each column, for any learner. kernel/README.md describes the method.
import type {
  Column,
  Dataset,
  NumericColumn,
  SparseColumn,
  SymbolicColumn,
} from '../../shared/data/dataset.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { decodeResiduals, type FoldResiduals } from '../../shared/tasks/residuals.ts';
import { loadKernel, type KernelMemory } from '../kernels/wasm.ts';

type KernelExports = Record<
  'gradients' | 'curvatures' | 'foldEnds' | 'bins' | 'positions' | 'numbers',
  { readonly value: number }
> & {
  initialize(rowCount: number, laneCount: number, foldCount: number): void;
  computeTotals(): void;
  computeBinnedGain(binCount: number): number;
  computeLinearGain(valueCount: number): number;
};

/** With more classes than this, only the most frequent among the residuals' rows are used. */
const MAX_LANES = 64;
const NUMERIC_BIN_COUNT = 8;
/** The bin bounds are the quantiles of a sample of this many values. */
const QUANTILE_SAMPLE_SIZE = 128;
/** A lower bound on probabilities in the loss that normalises the gains, because k-NN often predicts zero. */
const MIN_PROBABILITY = 0.01;

let kernel: (KernelExports & { memory: KernelMemory }) | undefined;

/** Returns the classes that are assigned a SIMD lane, most frequent first. */
function selectFrequentClasses({ codes, size }: SymbolicColumn, rows: Uint32Array): number[] {
  const counts = new Uint32Array(size);
  for (const row of rows) counts[codes[row]]++;
  return range(size)
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, MAX_LANES);
}

/** Holds one model's residuals in the kernel's memory. It is valid until the next instance is constructed. */
class GainEstimator {
  private readonly wasm = (kernel ??= loadKernel<KernelExports>('ranking'));
  private readonly rows: Uint32Array;
  /** Per row of the data, its position in `rows`, or -1. */
  private readonly positionByRow: Int32Array;
  private loss = Number.MIN_VALUE;

  constructor(data: Dataset, folds: readonly FoldResiduals[]) {
    const { target } = data;
    this.rows = Uint32Array.from(folds.flatMap(({ rows }) => [...rows]));
    this.positionByRow = new Int32Array(data.rows).fill(-1);
    const classes = target.kind === 'symbolic' ? selectFrequentClasses(target, this.rows) : [0];
    const laneCount = 4 * Math.ceil(classes.length / 4);
    this.wasm.initialize(this.rows.length, laneCount, folds.length);
    const [gradients, curvatures] = [
      this.viewFloat32('gradients', laneCount),
      this.viewFloat32('curvatures', laneCount),
    ];
    const foldEnds = new Int32Array(this.wasm.memory.buffer, this.wasm.foldEnds.value >>> 0, folds.length);
    const meanWeight = data.weights
      ? sum(Array.from(this.rows, (row) => data.weights![row])) / this.rows.length
      : 1;
    let position = 0;
    folds.forEach(({ rows, cells }, fold) => {
      rows.forEach((row, index) => {
        const weight = (data.weights?.[row] ?? 1) / meanWeight;
        const offset = (this.positionByRow[row] = position++) * laneCount;
        if (target.kind === 'numeric') {
          gradients[offset] = weight * cells[index];
          curvatures[offset] = weight / 2;
          this.loss += (weight * cells[index] ** 2) / 2;
          return;
        }
        for (let lane = 0; lane < classes.length; lane++) {
          const probability = cells[index * target.size + classes[lane]];
          gradients[offset + lane] = weight * (Number(target.codes[row] === classes[lane]) - probability);
          curvatures[offset + lane] =
            weight *
            Math.max(
              probability * (1 - probability),
              probability < 0.5 === (target.codes[row] === classes[lane]) ? MIN_PROBABILITY : 0,
            );
        }
        this.loss -=
          weight * Math.log(Math.max(cells[index * target.size + target.codes[row]], MIN_PROBABILITY));
      });
      foldEnds[fold] = position;
    });
    this.wasm.computeTotals();
  }

  /** Returns the gain as a fraction of the model's loss. */
  estimateGain(column: Column, isLinear: boolean): number {
    if (column.kind === 'symbolic') return this.computeSymbolicGain(column) / this.loss;
    const valueCount = this.writeNumbers(column);
    const linearGain = this.wasm.computeLinearGain(valueCount);
    // Most of a sparse column would fall in one bin, which a linear term separates from the other rows equally well.
    return (
      (isLinear || column.kind === 'sparse'
        ? linearGain
        : Math.max(linearGain, this.computeQuantileBinGain(valueCount))) / this.loss
    );
  }

  private viewFloat32(name: 'gradients' | 'curvatures' | 'numbers', valuesPerRow = 1): Float32Array {
    return new Float32Array(
      this.wasm.memory.buffer,
      this.wasm[name].value >>> 0,
      this.rows.length * valuesPerRow,
    );
  }

  private viewInt32(name: 'bins' | 'positions'): Int32Array {
    return new Int32Array(this.wasm.memory.buffer, this.wasm[name].value >>> 0, this.rows.length);
  }

  private computeSymbolicGain({ codes, size }: SymbolicColumn): number {
    const [bins, binByCode, { rows }] = [this.viewInt32('bins'), new Int32Array(size), this];
    let binCount = 0;
    for (let position = 0; position < rows.length; position++)
      bins[position] = (binByCode[codes[rows[position]]] ||= ++binCount) - 1;
    return this.wasm.computeBinnedGain(binCount);
  }

  /**
   * Writes the column's non-missing values to the kernel, scaled by their root mean square and, for a dense column,
   * centred on their mean. Returns their count.
   */
  private writeNumbers(column: NumericColumn | SparseColumn): number {
    const [positions, cells] = [
      this.viewInt32('positions'),
      new Float64Array(column.kind === 'sparse' ? column.rows.length : this.rows.length),
    ];
    let [valueCount, total, sumOfSquares] = [0, 0, 0];
    for (let index = 0; index < cells.length; index++) {
      const position = column.kind === 'sparse' ? this.positionByRow[column.rows[index]] : index;
      const cell = column.numbers[column.kind === 'sparse' ? index : this.rows[index]];
      if (position < 0 || Number.isNaN(cell)) continue;
      positions[valueCount] = position;
      total += cells[valueCount++] = cell;
    }
    const origin = column.kind === 'sparse' ? 0 : total / valueCount;
    for (let index = 0; index < valueCount; index++) sumOfSquares += (cells[index] - origin) ** 2;
    const [scale, numbers] = [
      sumOfSquares > 0 && sumOfSquares < Infinity ? Math.sqrt(this.rows.length / sumOfSquares) : 0,
      this.viewFloat32('numbers'),
    ];
    for (let index = 0; index < valueCount; index++)
      numbers[index] = scale && (cells[index] - origin) * scale;
    return valueCount;
  }

  /** Bins the values that `writeNumbers` wrote. Bin 0 is reserved for missing values. */
  private computeQuantileBinGain(valueCount: number): number {
    const [positions, numbers, bins] = [
      this.viewInt32('positions'),
      this.viewFloat32('numbers'),
      this.viewInt32('bins').fill(0),
    ];
    if (valueCount <= NUMERIC_BIN_COUNT) return 0;
    const sample = new Float32Array(QUANTILE_SAMPLE_SIZE)
      .map((_, index) => numbers[Math.floor((index * valueCount) / QUANTILE_SAMPLE_SIZE)])
      .sort();
    const bounds = range(NUMERIC_BIN_COUNT - 1).map(
      (bound) => sample[((bound + 1) * QUANTILE_SAMPLE_SIZE) / NUMERIC_BIN_COUNT],
    );
    for (let index = 0; index < valueCount; index++) {
      let bin = 0;
      while (bin < bounds.length && numbers[index] > bounds[bin]) bin++;
      bins[positions[index]] = bin + 1;
    }
    return this.wasm.computeBinnedGain(NUMERIC_BIN_COUNT + 1);
  }
}

let cached: { data: Dataset; attachment: Uint8Array; estimator: GainEstimator } | undefined;

/** Per feature, estimates the fraction of the loss that adding it would remove. `attachment` encodes the residuals. */
export function estimateGains(
  data: Dataset,
  attachment: Uint8Array,
  features: readonly number[],
  isLinear = false,
): Float64Array {
  if (cached?.data !== data || Buffer.compare(cached.attachment, attachment) !== 0)
    cached = { data, attachment, estimator: new GainEstimator(data, decodeResiduals(data, attachment)) };
  const { estimator } = cached;
  return Float64Array.from(features, (feature) => estimator.estimateGain(data.columns[feature], isLinear));
}
