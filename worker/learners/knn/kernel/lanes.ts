import { Span } from '../../../kernels/simd/span';
import { Axis, LANE_COUNT, LaneEncoding } from './axis';
import { Block } from './tree';

/** The number of axes between two checks of whether any lane is still within the limit. */
const EARLY_EXIT_INTERVAL = 4;

/** Computes the bounds of lanes 4·quarter to 4·quarter + 3, for each lane encoding. */
class QuarterBounds {
  @inline
  static lookUpNodes(table: usize, pointer: usize, quarter: i32): v128 {
    let bounds = v128.load32_zero(table + 4 * <usize>load<u8>(pointer + 4 * quarter));
    bounds = v128.load32_lane(table + 4 * <usize>load<u8>(pointer + 4 * quarter, 1), bounds, 1);
    bounds = v128.load32_lane(table + 4 * <usize>load<u8>(pointer + 4 * quarter, 2), bounds, 2);
    return v128.load32_lane(table + 4 * <usize>load<u8>(pointer + 4 * quarter, 3), bounds, 3);
  }

  /** Each bound has only its top 16 bits. */
  @inline
  static lookUpIds(table: usize, pointer: usize, quarter: i32): v128 {
    let bounds = v128.load16_lane(table + 2 * <usize>load<u16>(pointer + 8 * quarter), i16x8.splat(0), 1);
    bounds = v128.load16_lane(table + 2 * <usize>load<u16>(pointer + 8 * quarter, 2), bounds, 3);
    bounds = v128.load16_lane(table + 2 * <usize>load<u16>(pointer + 8 * quarter, 4), bounds, 5);
    return v128.load16_lane(table + 2 * <usize>load<u16>(pointer + 8 * quarter, 6), bounds, 7);
  }

  /** `highs` is the same as `lows` for single coordinates. */
  @inline
  static compareCoordinates(query: v128, maxTerm: v128, lows: usize, highs: usize, quarter: i32): v128 {
    const clampedBelow = f32x4.pmax(query, v128.load(lows + 16 * quarter));
    const nearest = f32x4.pmin(clampedBelow, v128.load(highs + 16 * quarter));
    return f32x4.pmin(f32x4.abs(f32x4.sub(nearest, query)), maxTerm);
  }

  /** Widens the low or high four of eight bounds that are truncated to their top 16 bits. */
  @inline
  static widenBounds(truncatedBounds: v128, isHighHalf: bool): v128 {
    const zero = i16x8.splat(0);
    return isHighHalf
      ? v128.shuffle<u16>(zero, truncatedBounds, 4, 12, 5, 13, 6, 14, 7, 15)
      : v128.shuffle<u16>(zero, truncatedBounds, 0, 8, 1, 9, 2, 10, 3, 11);
  }

  /** Returns `maxTerm` for the low or high four of eight lanes, and 0 where `matchMask` is set. */
  @inline
  static selectMismatches(matchMask: v128, maxTerm: v128, isHighHalf: bool): v128 {
    return v128.andnot(
      maxTerm,
      isHighHalf ? i32x4.extend_high_i16x8_s(matchMask) : i32x4.extend_low_i16x8_s(matchMask),
    );
  }
}

/** Sixteen bounds, one per lane of a block. */
@unmanaged
export class Lanes {
  a: v128;
  b: v128;
  c: v128;
  d: v128;

  @inline
  get bounds(): Span<f32> {
    return changetype<Span<f32>>(this);
  }

  @inline
  fill(bound: f32): void {
    this.a = this.b = this.c = this.d = f32x4.splat(bound);
  }

  /** Returns a bit mask of the lanes whose bound is at most `limit`. */
  @inline
  maskWithinLimit(limit: f32): i32 {
    const limits = f32x4.splat(limit);
    const lowHalf = i16x8.narrow_i32x4_s(f32x4.le(this.a, limits), f32x4.le(this.b, limits));
    const highHalf = i16x8.narrow_i32x4_s(f32x4.le(this.c, limits), f32x4.le(this.d, limits));
    return i8x16.bitmask(i8x16.narrow_i16x8_s(lowHalf, highHalf));
  }

  /** Returns the lane in `laneMask` that has the minimum bound. */
  @inline
  findMinLane(laneMask: i32): i32 {
    // Bounds sort in the order of their bit patterns. The low four bits are replaced by the lane index.
    const bits = changetype<Span<i32>>(this);
    let minKey = i32.MAX_VALUE;
    for (let remainingMask = laneMask; remainingMask !== 0; remainingMask &= remainingMask - 1)
      minKey = min(minKey, (bits[ctz(remainingMask)] & -LANE_COUNT) | ctz(remainingMask));
    return minKey & (LANE_COUNT - 1);
  }

  @inline
  takeMinimum(other: Lanes): void {
    this.a = f32x4.pmin(this.a, other.a);
    this.b = f32x4.pmin(this.b, other.b);
    this.c = f32x4.pmin(this.c, other.c);
    this.d = f32x4.pmin(this.d, other.d);
  }

  /**
   * Sets the bounds to `initialBounds` plus `factor` times the summed bounds of `axisCount` axes. Exits early and
   * returns false once every lane's sum exceeds `limit`. It is one long method so that the sums stay in registers.
   */
  @inline
  sumBounds(
    initialBounds: Lanes,
    factor: f32,
    block: Block,
    axes: Span<Axis>,
    axisCount: i32,
    limit: f32,
  ): bool {
    const isLeaf = block.isLeaf;
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let index = 0; index < axisCount; index++) {
      const axis: Axis = axes[index];
      const encoding = isLeaf ? axis.leafEncoding : axis.branchEncoding;
      const pointer = changetype<usize>(block) + (isLeaf ? axis.leafOffset : axis.branchOffset);
      if (encoding === LaneEncoding.SmallClusterNode) {
        const lowBytes = i8x16.swizzle(axis.lowBytes, v128.load(pointer));
        const highBytes = i8x16.swizzle(axis.highBytes, v128.load(pointer));
        // prettier-ignore
        const lowHalf = v128.shuffle<u8>(lowBytes, highBytes, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        // prettier-ignore
        const highHalf = v128.shuffle<u8>(lowBytes, highBytes, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        a = f32x4.add(a, QuarterBounds.widenBounds(lowHalf, false));
        b = f32x4.add(b, QuarterBounds.widenBounds(lowHalf, true));
        c = f32x4.add(c, QuarterBounds.widenBounds(highHalf, false));
        d = f32x4.add(d, QuarterBounds.widenBounds(highHalf, true));
      } else if (encoding === LaneEncoding.ClusterNode) {
        const table = axis.queryTable.getAddress(0);
        a = f32x4.add(a, QuarterBounds.lookUpNodes(table, pointer, 0));
        b = f32x4.add(b, QuarterBounds.lookUpNodes(table, pointer, 1));
        c = f32x4.add(c, QuarterBounds.lookUpNodes(table, pointer, 2));
        d = f32x4.add(d, QuarterBounds.lookUpNodes(table, pointer, 3));
      } else if (encoding === LaneEncoding.Id) {
        const table = axis.queryIdBounds.getAddress(0);
        a = f32x4.add(a, QuarterBounds.lookUpIds(table, pointer, 0));
        b = f32x4.add(b, QuarterBounds.lookUpIds(table, pointer, 1));
        c = f32x4.add(c, QuarterBounds.lookUpIds(table, pointer, 2));
        d = f32x4.add(d, QuarterBounds.lookUpIds(table, pointer, 3));
      } else if (encoding >= LaneEncoding.Cluster) {
        const maxTerm = f32x4.splat(axis.maxTerm);
        const matchMask = axis.computeMatchMask(encoding, pointer);
        const lowHalf = i16x8.extend_low_i8x16_s(matchMask);
        const highHalf = i16x8.extend_high_i8x16_s(matchMask);
        a = f32x4.add(a, QuarterBounds.selectMismatches(lowHalf, maxTerm, false));
        b = f32x4.add(b, QuarterBounds.selectMismatches(lowHalf, maxTerm, true));
        c = f32x4.add(c, QuarterBounds.selectMismatches(highHalf, maxTerm, false));
        d = f32x4.add(d, QuarterBounds.selectMismatches(highHalf, maxTerm, true));
      } else {
        const query = f32x4.splat(axis.queryCoordinate);
        const maxTerm = f32x4.splat(axis.maxTerm);
        const highs = isLeaf ? pointer : pointer + 4 * LANE_COUNT;
        a = f32x4.add(a, QuarterBounds.compareCoordinates(query, maxTerm, pointer, highs, 0));
        b = f32x4.add(b, QuarterBounds.compareCoordinates(query, maxTerm, pointer, highs, 1));
        c = f32x4.add(c, QuarterBounds.compareCoordinates(query, maxTerm, pointer, highs, 2));
        d = f32x4.add(d, QuarterBounds.compareCoordinates(query, maxTerm, pointer, highs, 3));
      }
      if ((index & (EARLY_EXIT_INTERVAL - 1)) !== EARLY_EXIT_INTERVAL - 1) continue;
      const minSums = f32x4.pmin(f32x4.pmin(a, b), f32x4.pmin(c, d));
      if (!v128.any_true(f32x4.le(minSums, f32x4.splat(limit)))) return false;
    }
    const factors = f32x4.splat(factor);
    this.a = f32x4.add(initialBounds.a, f32x4.mul(a, factors));
    this.b = f32x4.add(initialBounds.b, f32x4.mul(b, factors));
    this.c = f32x4.add(initialBounds.c, f32x4.mul(c, factors));
    this.d = f32x4.add(initialBounds.d, f32x4.mul(d, factors));
    return true;
  }
}
