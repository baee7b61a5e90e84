/** Returns the `e` for which 2ᵉ ≤ `value` < 2ᵉ⁺¹. `value` is above 0, and may be subnormal. */
export function getExponent(value: f64): i32 {
  const bits = reinterpret<u64>(value);
  return bits >>> 52 > 0 ? <i32>(bits >>> 52) - 1023 : -1011 - <i32>clz(bits);
}

/** Clamps `exponent` to the normal range. Multiplying by the result is exact, except on overflow and underflow. */
export function computePowerOfTwo(exponent: i32): f64 {
  return reinterpret<f64>((<u64>(min(max(exponent, -1022), 1023) + 1023)) << 52);
}

/** NaN stays NaN. This is several times as fast as `min` and `max`, which also order zeros. */
export function clamp(value: f64, minValue: f64, maxValue: f64): f64 {
  const clampedBelow = f64x2.pmax(f64x2.splat(value), f64x2.splat(minValue));
  return f64x2.extract_lane(f64x2.pmin(clampedBelow, f64x2.splat(maxValue)), 0);
}
