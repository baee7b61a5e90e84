// Rows of f32, one lane per state, padded to a multiple of the SIMD vector size.
import { Lanes } from '../../../kernels/simd/floats';
import { reserveBytes } from '../../../kernels/simd/heap';

export function allocateZeroed(byteCount: i64): usize {
  const start = reserveBytes(byteCount);
  memory.fill(start, 0, <usize>byteCount);
  return start;
}

export function clearRow(row: usize, rowBytes: usize): void {
  for (let offset: usize = 0; offset < rowBytes; offset += 16) v128.store(row + offset, f32x4.splat(0));
}

/** target += factor × source */
export function addScaled(target: usize, source: usize, factor: f32, rowBytes: usize): void {
  const factors = f32x4.splat(factor);
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    v128.store(
      target + offset,
      f32x4.add(v128.load(target + offset), f32x4.mul(factors, v128.load(source + offset))),
    );
  }
}

export function computeSquaredNorm(row: usize, rowBytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    sum = f32x4.add(sum, f32x4.mul(v128.load(row + offset), v128.load(row + offset)));
  }
  return Lanes.sum(sum);
}

export function addToLane(row: usize, lane: usize, amount: f32): void {
  store<f32>(row + lane * 4, load<f32>(row + lane * 4) + amount);
}

export function findMax(row: usize, rowBytes: usize): f32 {
  let maxima = v128.load(row);
  for (let offset: usize = 16; offset < rowBytes; offset += 16)
    maxima = f32x4.pmax(maxima, v128.load(row + offset));
  maxima = f32x4.pmax(maxima, f32x4.shuffle(maxima, maxima, 2, 3, 0, 1));
  return max(f32x4.extract_lane(maxima, 0), f32x4.extract_lane(maxima, 1));
}

/** target = scale × the sum of the rows whose addresses are stored in [listStart, listEnd). */
export function sumRows(target: usize, listStart: usize, listEnd: usize, scale: f32, rowBytes: usize): void {
  const scales = f32x4.splat(scale);
  let offset: usize = 0;
  // Four independent accumulators hide the latency of an addition.
  for (; offset + 64 <= rowBytes; offset += 64) {
    let sum0 = f32x4.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    for (let entry = listStart; entry < listEnd; entry += 4) {
      const row = load<usize>(entry) + offset;
      sum0 = f32x4.add(sum0, v128.load(row));
      sum1 = f32x4.add(sum1, v128.load(row, 16));
      sum2 = f32x4.add(sum2, v128.load(row, 32));
      sum3 = f32x4.add(sum3, v128.load(row, 48));
    }
    v128.store(target + offset, f32x4.mul(sum0, scales));
    v128.store(target + offset, f32x4.mul(sum1, scales), 16);
    v128.store(target + offset, f32x4.mul(sum2, scales), 32);
    v128.store(target + offset, f32x4.mul(sum3, scales), 48);
  }
  for (; offset < rowBytes; offset += 16) {
    let sum = f32x4.splat(0);
    for (let entry = listStart; entry < listEnd; entry += 4)
      sum = f32x4.add(sum, v128.load(load<usize>(entry) + offset));
    v128.store(target + offset, f32x4.mul(sum, scales));
  }
}

/**
 * Like `sumRows`, for rows of 16-bit multiples of `unit`. These rows have no padding, so the lanes after the last state
 * are filled from the bytes that follow each row.
 */
export function sumStoredRows(
  target: usize,
  listStart: usize,
  listEnd: usize,
  unit: f32,
  rowBytes: usize,
): void {
  const units = f32x4.splat(unit);
  clearRow(target, rowBytes);
  for (let entry = listStart; entry < listEnd; entry += 4) {
    const row = load<usize>(entry);
    for (let offset: usize = 0; offset < rowBytes; offset += 16) {
      const weights = f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(row + offset / 2)), units);
      v128.store(target + offset, f32x4.add(v128.load(target + offset), weights));
    }
  }
}
