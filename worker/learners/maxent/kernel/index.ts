// The exports that worker/learners/maxent/kernel.ts calls. Tables and spans cross the boundary as addresses.
import { Span } from '../../../kernels/simd/span';
import { Table } from './table';

export { scoreRows } from './score';
export { trainModel } from './train';

export function resetHeap(): void {
  heap.reset();
}

export function allocate(byteCount: f64): Span<u8> {
  return Span.allocate<u8>(<i64>byteCount);
}

export function createTable(rowCount: i32, classCount: i32): Table {
  return new Table(rowCount, classCount);
}

export function addColumn(table: Table, cellBytes: i32, slotCount: i32, isNumeric: bool): Span<u8> {
  return table.addColumn(cellBytes, slotCount, isNumeric);
}

export function addSparseColumn(table: Table, entryCount: i32): Span<i32> {
  return table.addSparseColumn(entryCount);
}

/** Returns the buffer of row weights for the caller to fill. */
export function addRowWeights(table: Table): Span<f32> {
  const rowWeights = Span.allocateZeroed<f32>(table.paddedRowCount);
  table.rowWeights = rowWeights;
  return rowWeights;
}
