import type { Column } from '../../../shared/data/dataset.ts';
import { Heap, type Address } from '../../kernels/heap.ts';
import { loadKernel } from '../../kernels/wasm.ts';
import { countColumnSlots, type EncodedColumn } from '../design/coding.ts';
import { runWithinMemoryLimit } from '../design/memory-limit.ts';
import type { EncodedLabels } from './labels.ts';

/** The exports of kernel/index.ts. */
interface Exports {
  resetHeap(): void;
  allocate(byteCount: number): Address;
  createTable(rowCount: number, classCount: number): Address;
  addColumn(table: Address, cellBytes: number, slotCount: number, isNumeric: boolean): Address;
  /** Returns a buffer for `entryCount` row indices, followed by as many values. */
  addSparseColumn(table: Address, entryCount: number): Address;
  addRowWeights(table: Address): Address;
  /** A `warmStart` of 0 is a null pointer. */
  trainModel(table: Address, labels: Address, C: number, warmStart: Address): Address;
  scoreRows(
    table: Address,
    weights: Address,
    startRow: number,
    rowCount: number,
    codes: Address,
    scores: Address,
  ): void;
}

/** Columns in the kernel's memory. */
export interface Table {
  readonly address: Address;
  readonly rowCount: number;
  readonly laneCount: number;
  readonly slotCount: number;
}

export interface ScoreBatch {
  readonly start: number;
  readonly rowCount: number;
  readonly scores: Float32Array;
  /** Per row, the index in the model's classes of the class with the highest score. */
  readonly bestClasses: Int32Array;
}

/** Rows scored per batch, so that their scores stay in cache for any row count. */
export const BATCH_ROWS = 512;

/**
 * The floats per slot of weights, and per row of scores: one per class except class 0, rounded up to a multiple of 4.
 */
export function countLanes(classCount: number): number {
  return Math.ceil((classCount - 1) / 4) * 4;
}

/** Moves arrays in and out of the WebAssembly kernel. */
export class Kernel {
  private readonly wasm = loadKernel<Exports>('maxent');
  readonly heap = new Heap(this.wasm);

  /** Resets the heap and runs `job`. `getColumns` supplies the columns to name in a memory-limit error. */
  run<Result>(getColumns: () => readonly Column[], job: () => Result): Result {
    this.wasm.resetHeap();
    return runWithinMemoryLimit(getColumns, job);
  }

  /** Gets one column at a time, so that a large table is never in memory both inside and outside the kernel. */
  createTable(
    rowCount: number,
    classCount: number,
    columnCount: number,
    getColumn: (index: number) => EncodedColumn,
  ): Table {
    const { wasm, heap } = this;
    const address = wasm.createTable(rowCount, classCount);
    let slotCount = 1;
    for (let index = 0; index < columnCount; index++) {
      const { coding, cells, positions } = getColumn(index);
      if (positions) {
        const entriesAddress = wasm.addSparseColumn(address, positions.length);
        heap.write(entriesAddress, positions);
        heap.write(entriesAddress + positions.byteLength, cells);
      } else {
        const isNumeric = cells instanceof Float32Array;
        heap.write(
          wasm.addColumn(address, cells.BYTES_PER_ELEMENT, countColumnSlots(coding), isNumeric),
          cells,
        );
      }
      slotCount += countColumnSlots(coding);
    }
    return { address, rowCount, laneCount: countLanes(classCount), slotCount };
  }

  /** Returns the address of the weights. `warmStart` is an initial model near the optimum. */
  train({ address }: Table, labels: EncodedLabels, C: number, warmStart?: Float32Array): Address {
    const { wasm, heap } = this;
    if (labels.rowWeights) heap.write(wasm.addRowWeights(address), labels.rowWeights);
    return wasm.trainModel(
      address,
      heap.store(labels.classIndices),
      C * labels.meanWeight,
      warmStart ? heap.store(warmStart) : 0,
    );
  }

  /** Copies the weights at `address` out of the kernel. The table must be the training table. */
  readWeights(address: Address, { slotCount, laneCount }: Table): Float32Array {
    return this.heap.createView(Float32Array, address, slotCount * laneCount).slice();
  }

  /** Yields the scores of the rows in batches, `laneCount` per row. Each batch overwrites the previous batch. */
  *generateScoreBatches(weights: Address, { address, rowCount, laneCount }: Table): Iterable<ScoreBatch> {
    const { wasm, heap } = this;
    const [codesAddress, scoresAddress] = [
      wasm.allocate(BATCH_ROWS * 4),
      wasm.allocate(BATCH_ROWS * laneCount * 4),
    ];
    const scores = heap.createView(Float32Array, scoresAddress, BATCH_ROWS * laneCount);
    const bestClasses = heap.createView(Int32Array, codesAddress, BATCH_ROWS);
    for (let start = 0; start < rowCount; start += BATCH_ROWS) {
      const batchRowCount = Math.min(BATCH_ROWS, rowCount - start);
      wasm.scoreRows(address, weights, start, batchRowCount, codesAddress, scoresAddress);
      yield { start, rowCount: batchRowCount, scores, bestClasses };
    }
  }
}
