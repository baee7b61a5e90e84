// One array in NumPy's .npy layout: a signature, a header written as a Python dictionary, and the raw cells.
import type { Cell } from '../../data/source.ts';

export interface NumpyArray {
  readonly shape: readonly number[];
  /** Fortran order: the cells of each column are contiguous. */
  readonly isColumnMajor: boolean;
  readonly cells: ArrayLike<Cell>;
  readonly isNumeric: boolean;
}

const NUMBER_TYPES: Partial<
  Record<string, new (buffer: ArrayBuffer, offset: number, length: number) => ArrayLike<number | bigint>>
> = {
  f4: Float32Array,
  f8: Float64Array,
  i1: Int8Array,
  i2: Int16Array,
  i4: Int32Array,
  i8: BigInt64Array,
  u1: Uint8Array,
  b1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  u8: BigUint64Array,
};

/** Decodes strings of `width` characters each, padded with NUL. */
function decodeStrings(characters: Uint8Array | Uint32Array, width: number, cellCount: number): string[] {
  return Array.from({ length: cellCount }, (_, index) =>
    String.fromCodePoint(...characters.subarray(index * width, (index + 1) * width).filter(Boolean)),
  );
}

/** `bytes` must start at a multiple of 8 in their buffer. */
export function parseNpy(name: string, bytes: Uint8Array): NumpyArray {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const dataOffset = file[6] === 1 ? 10 + file.readUInt16LE(8) : 12 + file.readUInt32LE(8);
  const header = file.toString('latin1', 0, dataOffset);
  const [, type = '', width = '0'] = /'descr': '[<|]([a-zA-Z])(\d+)'/.exec(header) ?? [];
  const shape = (/'shape': \((.*?)\)/.exec(header)?.[1].match(/\d+/g) ?? []).map(Number);
  const cellCount = shape.reduce((product, size) => product * size, 1);
  const ArrayType = NUMBER_TYPES[type + width];
  if (!ArrayType && !/^[US][1-9]/.test(type + width))
    throw new Error(`${name} must contain numbers or strings; convert it with astype`);
  if (dataOffset + cellCount * Number(width) * (type === 'U' ? 4 : 1) > bytes.length)
    throw new Error(`${name} is truncated`);
  const [buffer, offset] = [bytes.buffer as ArrayBuffer, bytes.byteOffset + dataOffset];
  const cells = ArrayType
    ? new ArrayType(buffer, offset, cellCount)
    : decodeStrings(
        new (type === 'U' ? Uint32Array : Uint8Array)(buffer, offset, cellCount * Number(width)),
        Number(width),
        cellCount,
      );
  return {
    shape,
    cells,
    isColumnMajor: header.includes("'fortran_order': True"),
    isNumeric: ArrayType !== undefined,
  };
}
