import { roundUp, Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Entry, Matrix } from './compressed';
import { Feature, Metric } from './feature';
import { ROWS_PER_BLOCK, QuantisedColumns } from './quantised';
import { PriorityQueue } from './priority-queue';
import { Rows } from './rows';
import { Subset } from './subset';

function computeCappedTerm(difference: f32, maxTerm: f32): f32 {
  return f32x4.extract_lane(f32x4.pmin(f32x4.splat(abs(difference)), f32x4.splat(maxTerm)), 0);
}

/**
 * Brute-force search, for more numeric and overlap features than a tree handles well. It bounds the distances of all
 * rows column by column, and computes exact distances in ascending order of bound.
 */
@unmanaged
export class Scan {
  matrix: Matrix<f32>;
  features: Span<Feature>;
  /** Per column, the maximum term: the weight if the column has missing values or uses overlap, else infinity. */
  maxTerms: Span<f32>;
  /** Per row, its distance from zero in the sparse columns. */
  sparseNorms: Span<f32>;

  /** The dense columns. `denseIndices` maps a column to its index among them. */
  quantisedColumns: QuantisedColumns;
  denseCount: i32;
  denseColumns: Span<i32>;
  denseIndices: Span<i32>;

  bounds: Span<f32>;
  /** The maximum amount by which a bound may exceed a distance. */
  tolerance: f64;
  minima: Span<f32>;
  queue: PriorityQueue;
  evaluatedRows: Span<i32>;
  evaluatedCount: i32;

  /** `statistics` has each column's weight, minimum, maximum and median. */
  static create(rows: Rows, statistics: Span<f64>, columnCount: i32): Scan {
    const scan = allocateZeroedObject<Scan>();
    const matrix = Matrix.create<f32>(rows, columnCount);
    scan.matrix = matrix;
    scan.features = Span.allocate<Feature>(columnCount);
    scan.maxTerms = Span.allocate<f32>(columnCount);
    scan.denseColumns = Span.allocate<i32>(columnCount);
    scan.denseIndices = Span.allocate<i32>(columnCount);
    for (let column = 0; column < columnCount; column++)
      scan.initialiseColumn(column, statistics.sliceFrom(4 * column));
    scan.sparseNorms = Span.allocate<f32>(matrix.stride);
    for (let row = 0; row < matrix.stride; row++)
      scan.sparseNorms[row] = row < matrix.rowCount ? scan.storeRow(row) : Infinity;
    const denseFeatures = Span.allocate<Feature>(scan.denseCount);
    for (let denseIndex = 0; denseIndex < scan.denseCount; denseIndex++)
      denseFeatures[denseIndex] = scan.features[scan.denseColumns[denseIndex]];
    scan.quantisedColumns = QuantisedColumns.create(
      denseFeatures,
      scan.denseCount,
      matrix.values,
      matrix.rowCount,
      matrix.stride,
    );
    scan.tolerance = 2 * f64.EPSILON + scan.quantisedColumns.tolerance;
    scan.bounds = Span.allocateZeroed<f32>(matrix.stride + ROWS_PER_BLOCK);
    scan.minima = Span.allocate<f32>(matrix.stride);
    scan.queue = PriorityQueue.create(matrix.rowCount);
    scan.evaluatedRows = Span.allocate<i32>(matrix.rowCount);
    return scan;
  }

  initialiseColumn(column: i32, columnStatistics: Span<f64>): void {
    const matrix = this.matrix;
    const feature = Feature.create(Metric.Numeric, columnStatistics[0], 0);
    feature.setRange(
      columnStatistics[1],
      columnStatistics[2],
      matrix.isDense(column) ? columnStatistics[3] : 0,
    );
    this.features[column] = feature;
    this.maxTerms[column] = feature.range > 0 ? Infinity : <f32>feature.weight;
    if (!matrix.isDense(column)) return;
    this.denseColumns[(this.denseIndices[column] = this.denseCount++)] = column;
    const zeroCoordinates = f32x4.splat(feature.computeCoordinate(feature.scaleNumber(0)));
    for (let row = 0; row < matrix.stride; row += 4)
      matrix.values.setVector(matrix.starts[column] + row, zeroCoordinates);
  }

  /** Stores a row's coordinates, and returns its distance from zero in the sparse columns. */
  storeRow(row: i32): f32 {
    const matrix = this.matrix;
    let sparseNorm: f64 = 0;
    for (let entry = matrix.firstEntries[row]; !entry.isEnd; entry = entry.next) {
      const column = entry.column;
      const feature = this.features[column];
      const coordinate = feature.computeCoordinate(feature.scaleNumber(entry.number));
      matrix.set(row, column, coordinate);
      if (isNaN(entry.number)) this.maxTerms[column] = <f32>feature.weight;
      if (!matrix.isDense(column)) sparseNorm += computeCappedTerm(coordinate, <f32>feature.weight);
    }
    return <f32>sparseNorm;
  }

  /** Finds the nearest `groupCount` groups. Each iteration evaluates the rows under a higher threshold. */
  run(query: Entry, isNewQuery: bool, subset: Subset, groupCount: i32): void {
    if (isNewQuery) this.computeBounds(query);
    subset.clear(groupCount);
    this.evaluatedCount = 0;
    const queue = this.queue;
    let previousThreshold: f32 = -1;
    for (let minRowCount = groupCount + 1; previousThreshold < subset.limit; minRowCount *= 4) {
      const threshold = min(this.computeThreshold(minRowCount), subset.limit);
      queue.length = 0;
      if (threshold > previousThreshold) this.enqueueRows(previousThreshold, threshold);
      while (queue.length > 0 && queue.minBound <= subset.limit) {
        const row = <i32>queue.pop();
        this.evaluatedRows[this.evaluatedCount++] = row;
        this.matrix.addRowIfWithinRadius(
          row,
          this.computeDistance(query, this.matrix.firstEntries[row]),
          subset,
        );
        subset.tightenLimit(this.tolerance);
      }
      previousThreshold = max(previousThreshold, threshold);
    }
  }

  /** Replaces the neighbours of `subset` with the rows that are identical to the last run's `query`. */
  findExactMatches(query: Entry, subset: Subset): void {
    subset.clear(1);
    for (let index = 0; index < this.evaluatedCount; index++) {
      const row = this.evaluatedRows[index];
      if (areIdentical(query, this.matrix.firstEntries[row]))
        this.matrix.addRowIfWithinRadius(row, 0, subset);
    }
  }

  computeBounds(query: Entry): void {
    const matrix = this.matrix;
    let sparseNorm: f64 = 0;
    let roundingCount = this.denseCount / 16 + 16;
    for (let denseIndex = 0; denseIndex < this.denseCount; denseIndex++)
      this.setDenseQuery(this.denseColumns[denseIndex], 0);
    for (let entry = query; !entry.isEnd; entry = entry.next) {
      const feature = this.features[entry.column];
      if (matrix.isDense(entry.column)) {
        this.setDenseQuery(entry.column, entry.number);
      } else {
        sparseNorm += computeCappedTerm(
          feature.computeCoordinate(feature.scaleNumber(entry.number)),
          this.getMaxTerm(entry.column, entry.number),
        );
        roundingCount += 4;
      }
    }
    const safetyFactor = f32x4.splat(max<f32>(0, <f32>1 - <f32>roundingCount * f32.EPSILON * 2));
    const queryNorms = f32x4.splat(<f32>sparseNorm);
    for (let row = 0; row < matrix.stride; row += 4)
      this.bounds.setVector(
        row,
        f32x4.mul(f32x4.add(this.sparseNorms.getVector(row), queryNorms), safetyFactor),
      );
    for (let entry = query; !entry.isEnd; entry = entry.next)
      if (!matrix.isDense(entry.column)) this.correctSparseBounds(entry);
    this.quantisedColumns.addToBounds(this.bounds);
    for (let row = 0; row < matrix.stride; row += 4)
      this.bounds.setVector(
        row,
        f32x4.pmax(f32x4.mul(this.bounds.getVector(row), safetyFactor), f32x4.splat(0)),
      );
  }

  @inline
  getMaxTerm(column: i32, number: f64): f32 {
    return isNaN(number) ? <f32>this.features[column].weight : this.maxTerms[column];
  }

  @inline
  setDenseQuery(column: i32, number: f64): void {
    const feature = this.features[column];
    this.quantisedColumns.setQuery(
      this.denseIndices[column],
      feature.computeCoordinate(feature.scaleNumber(number)),
      this.getMaxTerm(column, number),
    );
  }

  /** Where a row and the query both have an entry, their term replaces their two distances from zero. */
  correctSparseBounds(entry: Entry): void {
    const matrix = this.matrix;
    const feature = this.features[entry.column];
    const queryCoordinate = feature.computeCoordinate(feature.scaleNumber(entry.number));
    const maxTerm = this.getMaxTerm(entry.column, entry.number);
    const queryTerm = computeCappedTerm(queryCoordinate, maxTerm);
    const weight = <f32>feature.weight;
    const bounds = this.bounds;
    const rows = matrix.rowIndices;
    const coordinates = matrix.values;
    for (let index = matrix.starts[entry.column], end = matrix.ends[entry.column]; index < end; index++)
      bounds[rows[index]] +=
        computeCappedTerm(coordinates[index] - queryCoordinate, maxTerm) -
        queryTerm -
        computeCappedTerm(coordinates[index], weight);
  }

  /**
   * Returns a bound that at least `minRowCount` rows are within: the maximum of the minimum bounds of that many
   * partitions.
   */
  computeThreshold(minRowCount: i32): f32 {
    const partitionCount = roundUp(minRowCount, 4);
    const stride = this.matrix.stride;
    if (partitionCount > this.matrix.rowCount) return f32.MAX_VALUE;
    const minima = this.minima;
    minima.copy(this.bounds, partitionCount);
    for (
      let row = partitionCount, partition = 0;
      row < stride;
      row += 4, partition = partition + 4 < partitionCount ? partition + 4 : 0
    )
      minima.setVector(partition, f32x4.pmin(minima.getVector(partition), this.bounds.getVector(row)));
    let maxMinimum: f32 = 0;
    for (let partition = 0; partition < partitionCount; partition++)
      maxMinimum = max(maxMinimum, minima[partition]);
    return maxMinimum;
  }

  /** Queues the rows whose bounds are above `low` and at most `high`. */
  enqueueRows(low: f32, high: f32): void {
    for (let firstRow = 0; firstRow < this.matrix.rowCount; firstRow += 4) {
      const bounds = this.bounds.getVector(firstRow);
      const rangeMask = v128.and(f32x4.gt(bounds, f32x4.splat(low)), f32x4.le(bounds, f32x4.splat(high)));
      for (let laneMask = i32x4.bitmask(rangeMask); laneMask !== 0; laneMask &= laneMask - 1)
        this.queue.push(this.bounds[firstRow + ctz(laneMask)], firstRow + ctz(laneMask));
    }
  }

  /** A column in which both rows are zero adds nothing, so the sum rounds exactly as it would for dense rows. */
  computeDistance(first: Entry, second: Entry): f64 {
    const features = this.features;
    let sum: f64 = 0;
    while (!first.isEnd || !second.isEnd) {
      const column = <i32>min<u32>(first.column, second.column);
      const isInFirst = first.column === column;
      const isInSecond = second.column === column;
      const feature = features[column];
      sum += feature.computeNumericTerm(
        feature.scaleNumber(getNumberOrZero(first, isInFirst)),
        feature.scaleNumber(getNumberOrZero(second, isInSecond)),
      );
      first = select(first.next, first, isInFirst);
      second = select(second.next, second, isInSecond);
    }
    return sum;
  }
}

/** Branchless, to avoid mispredictions. */
function getNumberOrZero(entry: Entry, condition: bool): f64 {
  return reinterpret<f64>(reinterpret<i64>(entry.number) & -(<i64>condition));
}

function areIdentical(first: Entry, second: Entry): bool {
  for (; !first.isEnd && first.column === second.column; first = first.next, second = second.next)
    if (reinterpret<i64>(first.number) !== reinterpret<i64>(second.number)) return false;
  return first.isEnd && second.isEnd;
}
