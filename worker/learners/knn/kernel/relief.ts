import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';

/** The number of 16-bit cells in one SIMD vector. */
const CELLS_PER_VECTOR = 8;

/** The nearest rows so far, by ascending distance. */
@unmanaged
class NeighbourList {
  length: i32;
  capacity: i32;
  /** A row is added only if its distance is below this. */
  radius: u32;
  rows: Span<i32>;
  distances: Span<u32>;

  static create(capacity: i32): NeighbourList {
    const neighbours = allocateZeroedObject<NeighbourList>();
    neighbours.capacity = capacity;
    neighbours.rows = Span.allocate<i32>(capacity + 1);
    neighbours.distances = Span.allocate<u32>(capacity + 1);
    return neighbours;
  }

  clear(): void {
    this.length = 0;
    this.radius = u32.MAX_VALUE;
  }

  add(row: i32, distance: u32): void {
    let index = this.length;
    for (; index > 0 && this.distances[index - 1] > distance; index--) {
      this.distances[index] = this.distances[index - 1];
      this.rows[index] = this.rows[index - 1];
    }
    this.distances[index] = distance;
    this.rows[index] = row;
    this.length = min(this.length + 1, this.capacity);
    if (this.length === this.capacity) this.radius = this.distances[this.length - 1];
  }
}

/** ReliefF on a sample of rows: per column, how much more a row differs from near misses than from near hits. */
@unmanaged
export class Relief {
  /**
   * Row-major, `stride` cells per row, with capacity for three more rows. A difference of two cells is capped at
   * `maxDifferences`.
   */
  cells: Span<i16>;
  rowCount: i32;
  stride: i32;
  maxDifferences: Span<i16>;
  /** Per column, the multiplier of its difference in a distance. */
  factors: Span<i16>;
  /** Per row, its class or the rank of its numeric target. */
  targets: Span<f32>;
  isNumeric: bool;
  distances: Span<u32>;
  hits: NeighbourList;
  misses: NeighbourList;
  /** Per column, the margin of the current anchor row. */
  margins: Span<f32>;

  static create(
    cells: Span<i16>,
    rowCount: i32,
    stride: i32,
    maxDifferences: Span<i16>,
    factors: Span<i16>,
    targets: Span<f32>,
    isNumeric: bool,
    neighbourCount: i32,
  ): Relief {
    const relief = allocateZeroedObject<Relief>();
    relief.cells = cells;
    relief.rowCount = rowCount;
    relief.stride = stride;
    relief.maxDifferences = maxDifferences;
    relief.factors = factors;
    relief.targets = targets;
    relief.isNumeric = isNumeric;
    relief.hits = NeighbourList.create(isNumeric ? 2 * neighbourCount : neighbourCount);
    relief.misses = NeighbourList.create(neighbourCount);
    relief.distances = Span.allocate<u32>(rowCount);
    relief.margins = Span.allocate<f32>(stride);
    return relief;
  }

  @inline
  static computeDifferences(first: v128, second: v128, maxDifferences: v128): v128 {
    return i16x8.min_u(i16x8.abs(i16x8.sub(first, second)), maxDifferences);
  }

  /** Fills `distances` with the distance of every row from `anchorCells`, four rows at a time. */
  computeDistances(anchorCells: Span<i16>): void {
    const stride = this.stride;
    const maxDifferences = this.maxDifferences;
    const factors = this.factors;
    for (let row = 0; row < this.rowCount; row += 4) {
      const rowCells = this.cells.sliceFrom(row * stride);
      let a = i32x4.splat(0);
      let b = a;
      let c = a;
      let d = a;
      for (let column = 0; column < stride; column += CELLS_PER_VECTOR) {
        const cells = anchorCells.getVector(column);
        const maxDifference = maxDifferences.getVector(column);
        const factor = factors.getVector(column);
        a = i32x4.add(
          a,
          i32x4.dot_i16x8_s(
            Relief.computeDifferences(cells, rowCells.getVector(column), maxDifference),
            factor,
          ),
        );
        b = i32x4.add(
          b,
          i32x4.dot_i16x8_s(
            Relief.computeDifferences(cells, rowCells.getVector(column + stride), maxDifference),
            factor,
          ),
        );
        c = i32x4.add(
          c,
          i32x4.dot_i16x8_s(
            Relief.computeDifferences(cells, rowCells.getVector(column + 2 * stride), maxDifference),
            factor,
          ),
        );
        d = i32x4.add(
          d,
          i32x4.dot_i16x8_s(
            Relief.computeDifferences(cells, rowCells.getVector(column + 3 * stride), maxDifference),
            factor,
          ),
        );
      }
      this.distances.setVector(row, Relief.addPairs(Relief.addPairs(a, b), Relief.addPairs(c, d)));
    }
  }

  @inline
  static addPairs(first: v128, second: v128): v128 {
    return i32x4.add(i32x4.shuffle(first, second, 0, 2, 4, 6), i32x4.shuffle(first, second, 1, 3, 5, 7));
  }

  /** Adds the margins of row `anchor`, times `weight`, to `sums`, and their squares to `squares`. */
  addMargins(anchor: i32, weight: f32, sums: Span<f32>, squares: Span<f32>): void {
    const anchorCells = this.cells.sliceFrom(anchor * this.stride);
    const target = this.targets[anchor];
    this.computeDistances(anchorCells);
    this.hits.clear();
    this.misses.clear();
    // The loop starts after `anchor`, so that ties do not always favour the same rows.
    for (let offset = 1; offset < this.rowCount; offset++) {
      const row = anchor + offset < this.rowCount ? anchor + offset : anchor + offset - this.rowCount;
      const distance = this.distances[row];
      const neighbours = select(
        this.hits,
        this.misses,
        (<i32>this.isNumeric) | (<i32>(this.targets[row] === target)),
      );
      if (distance < neighbours.radius) neighbours.add(row, distance);
    }
    this.margins.clear(this.stride);
    if (this.isNumeric) this.addCovariances(anchorCells, target);
    else if (this.hits.length > 0 && this.misses.length > 0) this.addClassMargins(anchorCells);
    for (let column = 0; column < this.stride; column += 4) {
      const margins = f32x4.mul(this.margins.getVector(column), f32x4.splat(weight));
      sums.addVector(column, margins);
      squares.addVector(column, f32x4.mul(margins, margins));
    }
  }

  addClassMargins(anchorCells: Span<i16>): void {
    for (let index = 0; index < this.hits.length; index++)
      this.addDifferences(anchorCells, this.hits.rows[index], <f32>-1 / <f32>this.hits.length);
    for (let index = 0; index < this.misses.length; index++)
      this.addDifferences(anchorCells, this.misses.rows[index], <f32>1 / <f32>this.misses.length);
  }

  /**
   * RReliefF: a neighbour counts as a miss in proportion to how far its target difference exceeds the neighbours' mean.
   */
  addCovariances(anchorCells: Span<i16>, target: f32): void {
    const rows = this.hits.rows;
    const neighbourCount = this.hits.length;
    let meanDifference: f32 = 0;
    for (let index = 0; index < neighbourCount; index++)
      meanDifference += abs(this.targets[rows[index]] - target) / <f32>neighbourCount;
    for (let index = 0; index < neighbourCount; index++)
      this.addDifferences(
        anchorCells,
        rows[index],
        (abs(this.targets[rows[index]] - target) - meanDifference) / <f32>neighbourCount,
      );
  }

  addDifferences(anchorCells: Span<i16>, row: i32, factor: f32): void {
    const rowCells = this.cells.sliceFrom(row * this.stride);
    const factors = f32x4.splat(factor);
    for (let column = 0; column < this.stride; column += CELLS_PER_VECTOR) {
      const differences = Relief.computeDifferences(
        anchorCells.getVector(column),
        rowCells.getVector(column),
        this.maxDifferences.getVector(column),
      );
      this.margins.addVector(
        column,
        f32x4.mul(f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(differences)), factors),
      );
      this.margins.addVector(
        column + 4,
        f32x4.mul(f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_u(differences)), factors),
      );
    }
  }
}
