import { Span } from './span';

/** `exp` clamps its argument to this, so that the product of two results is never subnormal. */
const MIN_EXP_ARGUMENT: f32 = -40;
/** Adding 1.5 × 2^23 rounds a float to an integer and leaves that in the low bits. */
const ROUNDING_BIAS: f32 = 12582912;
/** The longest dot product that is accumulated in single precision. */
const DOT_BLOCK_LENGTH = 1024;

/** Arithmetic on four floats at once. A class, because only methods can carry `@inline` in TypeScript. */
export class Lanes {
  @inline
  static sum(x: v128): f32 {
    const pairs = f32x4.add(x, f32x4.shuffle(x, x, 2, 3, 0, 1));
    return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
  }

  @inline
  static multiplyAdd(x: v128, y: v128, addend: v128): v128 {
    return f32x4.add(f32x4.mul(x, y), addend);
  }

  /** Loads the elements of `floats` at the first four `indices`. */
  @inline
  static gather(floats: Span<f32>, indices: Span<i32>): v128 {
    let gathered = v128.load32_zero(floats.getAddress(indices[0]));
    gathered = v128.load32_lane(floats.getAddress(indices[1]), gathered, 1);
    gathered = v128.load32_lane(floats.getAddress(indices[2]), gathered, 2);
    return v128.load32_lane(floats.getAddress(indices[3]), gathered, 3);
  }

  /** Transposes the 4 × 4 matrix with rows `a` to `d`, and writes its rows to `target`, `stride` floats apart. */
  @inline
  static transpose(a: v128, b: v128, c: v128, d: v128, target: Span<f32>, stride: i32): void {
    const lowAB = f32x4.shuffle(a, b, 0, 4, 1, 5);
    const lowCD = f32x4.shuffle(c, d, 0, 4, 1, 5);
    const highAB = f32x4.shuffle(a, b, 2, 6, 3, 7);
    const highCD = f32x4.shuffle(c, d, 2, 6, 3, 7);
    target.setVector(0, f64x2.shuffle(lowAB, lowCD, 0, 2));
    target.setVector(stride, f64x2.shuffle(lowAB, lowCD, 1, 3));
    target.setVector(2 * stride, f64x2.shuffle(highAB, highCD, 0, 2));
    target.setVector(3 * stride, f64x2.shuffle(highAB, highCD, 1, 3));
  }

  /** e^x for x <= 0, to single precision. `x` is clamped to `MIN_EXP_ARGUMENT`. */
  @inline
  static exp(x: v128): v128 {
    const exponent = f32x4.mul(f32x4.pmax(x, f32x4.splat(MIN_EXP_ARGUMENT)), f32x4.splat(<f32>Math.LOG2E));
    const shifted = f32x4.add(exponent, f32x4.splat(ROUNDING_BIAS));
    const fraction = f32x4.sub(exponent, f32x4.sub(shifted, f32x4.splat(ROUNDING_BIAS)));
    let series = Lanes.multiplyAdd(fraction, f32x4.splat(1.3264727e-3), f32x4.splat(9.6715126e-3));
    series = Lanes.multiplyAdd(series, fraction, f32x4.splat(5.5507337e-2));
    series = Lanes.multiplyAdd(series, fraction, f32x4.splat(2.4022242e-1));
    series = Lanes.multiplyAdd(series, fraction, f32x4.splat(6.9314698e-1));
    series = Lanes.multiplyAdd(series, fraction, f32x4.splat(1));
    return i32x4.add(series, i32x4.shl(shifted, 23));
  }

  /** log(1 + x) for x > -0.5, to single precision even where x is tiny. */
  @inline
  static log1p(x: v128): v128 {
    const unity = f32x4.splat(1);
    const sum = f32x4.add(x, unity);
    // 1 + x = 2^exponent × (1 + fraction), with the last factor between √½ and √2.
    const exponent = i32x4.shr_s(i32x4.sub(sum, f32x4.splat(<f32>Math.SQRT1_2)), 23);
    const reduced = f32x4.sub(i32x4.sub(sum, i32x4.shl(exponent, 23)), unity);
    const fraction = v128.bitselect(x, reduced, i32x4.eq(exponent, i32x4.splat(0)));
    // The logarithm is twice the inverse hyperbolic tangent of this ratio.
    const ratio = f32x4.div(fraction, f32x4.add(fraction, f32x4.splat(2)));
    const square = f32x4.mul(ratio, ratio);
    let series = Lanes.multiplyAdd(square, f32x4.splat(2.0 / 7), f32x4.splat(2.0 / 5));
    series = Lanes.multiplyAdd(series, square, f32x4.splat(2.0 / 3));
    series = Lanes.multiplyAdd(series, square, f32x4.splat(2));
    return Lanes.multiplyAdd(
      f32x4.convert_i32x4_s(exponent),
      f32x4.splat(<f32>Math.LN2),
      f32x4.mul(series, ratio),
    );
  }
}

/** The `length` of each function below must be a multiple of this. */
export const STRIDE = 16;

export function computeDotProduct(x: Span<f32>, y: Span<f32>, length: i32): f32 {
  let sum0 = f32x4.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  for (let i = 0; i < length; i += STRIDE) {
    sum0 = Lanes.multiplyAdd(x.getVector(i), y.getVector(i), sum0);
    sum1 = Lanes.multiplyAdd(x.getVector(i, 1), y.getVector(i, 1), sum1);
    sum2 = Lanes.multiplyAdd(x.getVector(i, 2), y.getVector(i, 2), sum2);
    sum3 = Lanes.multiplyAdd(x.getVector(i, 3), y.getVector(i, 3), sum3);
  }
  return Lanes.sum(f32x4.add(f32x4.add(sum0, sum1), f32x4.add(sum2, sum3)));
}

export function sumElements(x: Span<f32>, length: i32): f32 {
  let sum = f32x4.splat(0);
  for (let i = 0; i < length; i += STRIDE) {
    const partialSum = f32x4.add(x.getVector(i), x.getVector(i, 1));
    sum = f32x4.add(sum, f32x4.add(partialSum, f32x4.add(x.getVector(i, 2), x.getVector(i, 3))));
  }
  return Lanes.sum(sum);
}

export function multiplyElementwise(target: Span<f32>, x: Span<f32>, y: Span<f32>, length: i32): void {
  for (let i = 0; i < length; i += 4) target.setVector(i, f32x4.mul(x.getVector(i), y.getVector(i)));
}

export function addScaledVector(target: Span<f32>, x: Span<f32>, factor: f32, length: i32): void {
  const factors = f32x4.splat(factor);
  for (let i = 0; i < length; i += STRIDE) {
    const block = target.sliceFrom(i);
    block.addVector(0, f32x4.mul(x.getVector(i), factors));
    block.addVector(4, f32x4.mul(x.getVector(i, 1), factors));
    block.addVector(8, f32x4.mul(x.getVector(i, 2), factors));
    block.addVector(12, f32x4.mul(x.getVector(i, 3), factors));
  }
}

/** target = factor × target + x */
export function scaleAndAdd(target: Span<f32>, factor: f32, x: Span<f32>, length: i32): void {
  const factors = f32x4.splat(factor);
  for (let i = 0; i < length; i += 4)
    target.setVector(i, Lanes.multiplyAdd(target.getVector(i), factors, x.getVector(i)));
}

/** A dot product for long vectors: single-precision sums over blocks are accumulated in double precision. */
export function computeLongDotProduct(x: Span<f32>, y: Span<f32>, length: i32): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < length; i += DOT_BLOCK_LENGTH)
    sum += computeDotProduct(x.sliceFrom(i), y.sliceFrom(i), min(DOT_BLOCK_LENGTH, length - i));
  return sum;
}
