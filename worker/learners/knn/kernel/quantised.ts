import { roundUp, Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature, MISSING_COORDINATE } from './feature';
import { clamp } from './scaling';

/** The number of rows whose sums stay in registers during the loop over columns. */
export const ROWS_PER_BLOCK = 64;
/** 16-bit sums saturate, which only lowers a bound, so they are flushed to single precision after this many columns. */
const COLUMNS_PER_CHUNK = 32;
/** The maximum magnitude of a coordinate or a weight, in quantisation steps. */
const MAX_STEPS: f64 = 16000;
/** More than `MAX_STEPS` from every coordinate, even where the difference wraps around. */
const MISSING_STEPS: i16 = 32767;
/** The mean coordinate of the column that varies most, unless a weight would then exceed `MAX_STEPS`. */
const TYPICAL_STEPS: f64 = 1024;

/** The dense columns of a scan, quantised to 16 bits so that SIMD processes eight rows at a time. */
@unmanaged
export class QuantisedColumns {
  features: Span<Feature>;
  columnCount: i32;
  rowCount: i32;
  /** The distance that one quantisation step represents. */
  stepSize: f64;
  /** Blocks of `ROWS_PER_BLOCK` rows, each in column-major order. */
  cells: Span<i16>;
  /** Per column: the query's quantised value, the maximum term, and whether it is compared by overlap. */
  queryCells: Span<i16>;
  maxTerms: Span<u16>;
  usesOverlap: Span<bool>;
  /** The maximum amount by which rounding can raise a sum. */
  tolerance: f64;

  /** `coordinates` has `stride` values per column: `rowCount` coordinates, then padding. */
  static create(
    features: Span<Feature>,
    columnCount: i32,
    coordinates: Span<f32>,
    rowCount: i32,
    stride: i32,
  ): QuantisedColumns {
    const columns = allocateZeroedObject<QuantisedColumns>();
    columns.features = features;
    columns.columnCount = columnCount;
    columns.rowCount = rowCount;
    columns.stepSize = f32.MIN_NORMAL_VALUE;
    columns.cells = Span.allocateZeroed<i16>(<i64>roundUp(rowCount, ROWS_PER_BLOCK) * columnCount);
    columns.queryCells = Span.allocate<i16>(columnCount);
    columns.maxTerms = Span.allocate<u16>(columnCount);
    columns.usesOverlap = Span.allocate<bool>(columnCount);
    for (let column = 0; column < columnCount; column++)
      columns.increaseStepSize(features[column], coordinates.sliceFrom(column * stride));
    for (let column = 0; column < columnCount; column++) {
      columns.usesOverlap[column] = features[column].range === 0;
      // Each of a term's two coordinates has an error of half a step, plus the rounding to single precision.
      if (!columns.usesOverlap[column]) columns.tolerance += 1.01 * columns.stepSize;
      columns.storeColumn(column, coordinates.sliceFrom(column * stride));
    }
    return columns;
  }

  increaseStepSize(feature: Feature, coordinates: Span<f32>): void {
    const weight = f32x4.splat(<f32>feature.weight);
    let sums = f32x4.splat(0);
    for (let row = 0; row < this.rowCount; row += 4)
      sums = f32x4.add(sums, f32x4.pmin(f32x4.abs(coordinates.getVector(row)), weight));
    // One lane is a large enough sample.
    const mean = <f64>f32x4.extract_lane(sums, 0) / <f64>((this.rowCount + 3) / 4);
    this.stepSize = max(this.stepSize, max(feature.weight / MAX_STEPS, mean / TYPICAL_STEPS));
  }

  storeColumn(column: i32, coordinates: Span<f32>): void {
    const usesOverlap = this.usesOverlap[column];
    const inverseStepSize = 1 / this.stepSize;
    for (let firstRow = 0; firstRow < this.rowCount; firstRow += ROWS_PER_BLOCK) {
      const cells = this.cells.sliceFrom(firstRow * this.columnCount + column * ROWS_PER_BLOCK);
      for (let index = 0, end = min(ROWS_PER_BLOCK, this.rowCount - firstRow); index < end; index++)
        cells[index] = quantiseCoordinate(coordinates[firstRow + index], usesOverlap, inverseStepSize);
    }
  }

  @inline
  setQuery(column: i32, coordinate: f32, maxTerm: f32): void {
    this.queryCells[column] = quantiseCoordinate(coordinate, this.usesOverlap[column], 1 / this.stepSize);
    this.maxTerms[column] = <u16>clamp(<f64>maxTerm / this.stepSize, 0, u16.MAX_VALUE);
  }

  /** Adds to each row's bound. `bounds` must have capacity for a whole number of blocks. */
  addToBounds(bounds: Span<f32>): void {
    for (let firstRow = 0; firstRow < this.rowCount; firstRow += ROWS_PER_BLOCK) {
      for (let column = 0; column < this.columnCount; column += COLUMNS_PER_CHUNK)
        this.addBlock(
          bounds.sliceFrom(firstRow),
          this.cells.sliceFrom(firstRow * this.columnCount),
          column,
          min(this.columnCount, column + COLUMNS_PER_CHUNK),
        );
    }
  }

  /** One long method, so that the sums stay in registers. */
  addBlock(bounds: Span<f32>, block: Span<i16>, start: i32, end: i32): void {
    let a = i16x8.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    let f = a;
    let g = a;
    let h = a;
    for (let column = start; column < end; column++) {
      const cells = block.sliceFrom(column * ROWS_PER_BLOCK);
      const queryCell = v128.load16_splat(this.queryCells.getAddress(column));
      const maxTerm = v128.load16_splat(this.maxTerms.getAddress(column));
      if (this.usesOverlap[column]) {
        a = RowSums.addMismatches(a, cells.getVector(0, 0), queryCell, maxTerm);
        b = RowSums.addMismatches(b, cells.getVector(0, 1), queryCell, maxTerm);
        c = RowSums.addMismatches(c, cells.getVector(0, 2), queryCell, maxTerm);
        d = RowSums.addMismatches(d, cells.getVector(0, 3), queryCell, maxTerm);
        e = RowSums.addMismatches(e, cells.getVector(0, 4), queryCell, maxTerm);
        f = RowSums.addMismatches(f, cells.getVector(0, 5), queryCell, maxTerm);
        g = RowSums.addMismatches(g, cells.getVector(0, 6), queryCell, maxTerm);
        h = RowSums.addMismatches(h, cells.getVector(0, 7), queryCell, maxTerm);
      } else {
        a = RowSums.addDifferences(a, cells.getVector(0, 0), queryCell, maxTerm);
        b = RowSums.addDifferences(b, cells.getVector(0, 1), queryCell, maxTerm);
        c = RowSums.addDifferences(c, cells.getVector(0, 2), queryCell, maxTerm);
        d = RowSums.addDifferences(d, cells.getVector(0, 3), queryCell, maxTerm);
        e = RowSums.addDifferences(e, cells.getVector(0, 4), queryCell, maxTerm);
        f = RowSums.addDifferences(f, cells.getVector(0, 5), queryCell, maxTerm);
        g = RowSums.addDifferences(g, cells.getVector(0, 6), queryCell, maxTerm);
        h = RowSums.addDifferences(h, cells.getVector(0, 7), queryCell, maxTerm);
      }
    }
    const stepSize = f32x4.splat(<f32>this.stepSize);
    RowSums.addToBounds(bounds, a, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(8), b, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(16), c, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(24), d, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(32), e, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(40), f, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(48), g, stepSize);
    RowSums.addToBounds(bounds.sliceFrom(56), h, stepSize);
  }
}

/** Operations on the sums of eight rows, in quantisation steps. */
class RowSums {
  @inline
  static addDifferences(sums: v128, cells: v128, queryCells: v128, maxTerm: v128): v128 {
    return i16x8.add_sat_u(sums, i16x8.min_u(i16x8.abs(i16x8.sub(cells, queryCells)), maxTerm));
  }

  @inline
  static addMismatches(sums: v128, cells: v128, queryCells: v128, maxTerm: v128): v128 {
    return i16x8.add_sat_u(sums, v128.andnot(maxTerm, i16x8.eq(cells, queryCells)));
  }

  @inline
  static addToBounds(bounds: Span<f32>, sums: v128, stepSize: v128): void {
    bounds.addVector(0, f32x4.mul(f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(sums)), stepSize));
    bounds.addVector(4, f32x4.mul(f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_u(sums)), stepSize));
  }
}

/** Under overlap the result is a hash, since a collision only lowers a bound. */
function quantiseCoordinate(coordinate: f32, usesOverlap: bool, inverseStepSize: f64): i16 {
  if (usesOverlap)
    return <i16>((reinterpret<u32>(coordinate === 0 ? <f32>0 : coordinate) * 0x9e3779b1) >>> 16);
  if (coordinate === MISSING_COORDINATE) return MISSING_STEPS;
  // Adding 1.5 · 2⁵² rounds to an integer, which the low bits then hold.
  return <i16>(
    reinterpret<i64>(clamp(<f64>coordinate * inverseStepSize, -MAX_STEPS, MAX_STEPS) + 6755399441055744.0)
  );
}
