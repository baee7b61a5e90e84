import { loadKernel, type KernelMemory } from '../../kernels/wasm.ts';

/** An address in the kernel's memory. It is valid until `reset`. */
export type Pointer = number;

/** In the order of `Metric` in kernel/feature.ts. */
export const KERNEL_METRICS = ['numeric', 'overlap', 'mvdm', 'jeffrey', 'jensen-shannon'] as const;

/** Runs one `request`, whose layout is in engine.ts. */
export type SearchFunction = (engine: Pointer, request: Pointer) => void;

/** The exports of kernel/index.ts. */
interface KernelExports {
  readonly memory: KernelMemory;
  reset(): void;
  allocate(byteLength: number): Pointer;
  computeLog2(value: number): number;
  createNumericAxis(
    column: number,
    weight: number,
    lastId: number,
    numbers: Pointer,
    ...scale: [min: number, max: number, median: number]
  ): Pointer;
  createSymbolicFeature(
    metric: number,
    weight: number,
    lastId: number,
    profileCount: number,
    ...profileArrays: Pointer[]
  ): Pointer;
  createSymbolicAxis(
    column: number,
    feature: Pointer,
    clusterCount: number,
    firstIds: Pointer,
    internalNodes: Pointer,
    classCount: number,
  ): Pointer;
  /** Compressed rows have `starts` instead of a `columnCount`. */
  createRows(cells: Pointer, rowCount: number, columnCount: number, starts: Pointer): Pointer;
  /** Returns, per row, the first row that equals it. */
  mergeRows(rows: Pointer): Pointer;
  /** Computes the aggregates of merged training rows. `aggregates` points to `Targets.aggregates`, or is 0. */
  aggregateRows(rows: Pointer, aggregates: Pointer): void;
  createSubset(axis: Pointer, sign: number, termIndex: number): Pointer;
  /** `axisWeights` scales each axis's contribution when a split is chosen. The rows must have been merged. */
  createSplitter(rows: Pointer, axes: Pointer, axisWeights: Pointer, axisCount: number): Pointer;
  /** Returns the distinct rows, with similar rows adjacent. */
  sortRows(splitter: Pointer): Pointer;
  /** The first `baseCount` axes are the base. */
  createTree(splitter: Pointer, axes: Pointer, baseCount: number, dominantLabel: number): Pointer;
  readonly createBatchSearch: (tree: Pointer, subsetCount: number) => Pointer;
  readonly createSweep: (tree: Pointer, subsetCount: number) => Pointer;
  createSortedSearch(rows: Pointer, axis: Pointer): Pointer;
  /** `statistics` has each column's weight, minimum, maximum and median. */
  createScan(rows: Pointer, statistics: Pointer, columnCount: number): Pointer;
  createVectorScan(rows: Pointer, weights: Pointer, columnCount: number, isCosine: boolean): Pointer;
  createRelief(
    cells: Pointer,
    rowCount: number,
    stride: number,
    maxDifferences: Pointer,
    factors: Pointer,
    targets: Pointer,
    isNumeric: boolean,
    neighbourCount: number,
  ): Pointer;
  addMargins(relief: Pointer, row: number, weight: number, sums: Pointer, squares: Pointer): void;
  readonly runBatchSearch: SearchFunction;
  readonly runSweep: SearchFunction;
  readonly runSortedSearch: SearchFunction;
  readonly runScan: SearchFunction;
  /** Finds the rows that are identical to the query of the preceding `runScan`. */
  readonly findScanMatches: SearchFunction;
  readonly runVectorScan: SearchFunction;
}

/** An instance of the kernel, with a separate memory. */
export interface Kernel extends KernelExports {
  /** Any call that allocates may detach the view. */
  createInt32View(pointer: Pointer, length: number): Int32Array;
  copyToMemory(array: ArrayBufferView): Pointer;
}

export function createKernel(): Kernel {
  const exports = loadKernel<KernelExports>('knn');
  return {
    ...exports,
    createInt32View: (pointer, length) => new Int32Array(exports.memory.buffer, pointer >>> 0, length),
    copyToMemory({ buffer, byteOffset, byteLength }) {
      const pointer = exports.allocate(byteLength);
      new Uint8Array(exports.memory.buffer).set(
        new Uint8Array(buffer, byteOffset, byteLength),
        pointer >>> 0,
      );
      return pointer;
    },
  };
}

/** The thread's kernel for temporary work. Every caller resets it before allocating. */
export const scratchKernel: Kernel = createKernel();
