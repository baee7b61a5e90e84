import type { Column, SymbolicColumn } from '../../../shared/data/dataset.ts';
import { InputError } from '../../../shared/errors.ts';
import { loadKernel } from '../../kernels/wasm.ts';

/** The exports of kernel/index.ts. Returned addresses are signed 32-bit integers. */
interface KernelExports {
  readonly weightAddresses: { value: number };
  readonly scores: { value: number };
  readonly transitions: { value: number };
  readonly costs: { value: number };
  readonly coupling: { value: number };
  allocate(byteCount: number): number;
  initialize(
    stateCount: number,
    laneCount: number,
    featureCount: number,
    valueCount: number,
    maxSentenceLength: number,
  ): void;
  refreshPotentials(): void;
  loadModel(offsets: number, values: number, valueCount: number, weights: number, unit: number): void;
  scoreSentence(codes: number, stride: number, tokenCount: number): void;
  computeMarginals(scores: number, tokenCount: number): void;
  trainSentence(
    values: number,
    goldPath: number,
    tokenCount: number,
    learningRate: number,
    dropout: number,
  ): number;
}

/** Limit on tokens × features and on tokens × lanes. The kernel holds several such tables within 4 GB. */
const MAX_SENTENCE_CELLS = 100_000_000;

/**
 * Assigns consecutive ids to the values of all columns. Returns each column's first id, followed by the id count. Id 0
 * is reserved for unseen values.
 */
export function computeValueOffsets(columns: readonly Column[]): Uint32Array {
  const offsets = new Uint32Array(columns.length + 1).fill(1);
  columns.forEach((column, index) => (offsets[index + 1] = offsets[index] + requireSymbolic(column).size));
  return offsets;
}

export function requireSymbolic(column: Column): SymbolicColumn {
  if (column.kind === 'symbolic') return column;
  throw new InputError(`The crf learner takes symbolic features only, and "${column.name}" is numeric`);
}

/** A WebAssembly instance of the kernel, sized for one model, with access to its memory. */
export class CrfInstance {
  readonly kernel = loadKernel<KernelExports>('crf');
  /** The length of a row: one lane per state, one extra lane, and padding to a multiple of four. */
  readonly laneCount: number;
  readonly featureCount: number;
  readonly stateCount: number;
  readonly offsets: Uint32Array;
  /** In tokens. */
  readonly maxSentenceLength: number;

  constructor(stateCount: number, offsets: Uint32Array, maxSentenceLength: number) {
    this.stateCount = stateCount;
    this.offsets = offsets;
    this.maxSentenceLength = maxSentenceLength;
    this.laneCount = 4 * Math.ceil((stateCount + 1) / 4);
    this.featureCount = offsets.length - 1;
    if (maxSentenceLength * Math.max(this.featureCount, this.laneCount) > MAX_SENTENCE_CELLS) {
      throw new InputError(
        `A sentence of ${maxSentenceLength} tokens is too long to tag. Put blank lines between sentences.`,
      );
    }
    this.kernel.initialize(
      stateCount,
      this.laneCount,
      this.featureCount,
      offsets[this.featureCount],
      maxSentenceLength,
    );
  }

  allocate(byteCount: number): number {
    return this.kernel.allocate(byteCount) >>> 0;
  }

  /** Copies `array` into the kernel and returns its address. The padding allows a SIMD load at the last element. */
  storeArray(array: ArrayBufferView): number {
    const address = this.allocate(array.byteLength + 16);
    new Uint8Array(this.kernel.memory.buffer).set(
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength),
      address,
    );
    return address;
  }

  /** A view is valid until the next allocation, by this class or by the kernel. */
  viewFloat32(address: number, length: number): Float32Array {
    return new Float32Array(this.kernel.memory.buffer, address >>> 0, length);
  }

  viewUint32(address: number, length: number): Uint32Array {
    return new Uint32Array(this.kernel.memory.buffer, address >>> 0, length);
  }

  /** Per value id, the address of its weights, or 0 if it has none. */
  getWeightAddresses(): Uint32Array {
    return this.viewUint32(this.kernel.weightAddresses.value, this.offsets[this.featureCount]);
  }

  /** Fills the `size` × `size` table at `address`. */
  writeTable(address: number, size: number, getCell: (row: number, column: number) => number): void {
    const table = this.viewFloat32(address, size * this.laneCount);
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < size; column++)
        table[row * this.laneCount + column] = getCell(row, column);
    }
  }

  /** Writes the value ids of `tokenCount` rows starting at `firstRow`, in token-major order. */
  writeValues(address: number, columns: readonly Column[], firstRow: number, tokenCount: number): void {
    const { featureCount, offsets } = this;
    const values = this.viewUint32(address, tokenCount * featureCount);
    for (let feature = 0; feature < featureCount; feature++) {
      const { codes } = requireSymbolic(columns[feature]);
      const offset = offsets[feature];
      for (let token = 0; token < tokenCount; token++)
        values[token * featureCount + feature] = offset + codes[firstRow + token];
    }
  }

  /** `transitions` has the layout of `StateSpace.counts`. */
  setTransitions(transitions: Float32Array): void {
    const size = this.stateCount + 1;
    this.writeTable(this.kernel.transitions.value, size, (from, to) => transitions[from * size + to]);
    this.kernel.refreshPotentials();
  }
}
