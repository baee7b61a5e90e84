import { Span } from '../../../kernels/simd/span';
import { Axis } from './axis';
import { allocateZeroedObject } from './zeroed-object';
import { IncrementalSearch } from './incremental-search';
import { TreeSearch } from './tree-search';
import { RowBuffer } from './row-buffer';
import { Subset } from './subset';

/** A quad is the subsets in one SIMD vector. */
const SUBSETS_PER_QUAD = 4;
/** A subset that needs more rows than this is faster in the tree search. */
const MAX_ROWS = 4096;
const MAX_RANGE_LENGTH = 24;
/** Covers the rounding of a bound, and that of a subset's limit. */
const RADIUS_SAFETY_FACTOR: f32 = 1.0001;

/**
 * Searches for a forward step whose features are all numeric or overlap, so that bounds equal distances up to rounding.
 * Four subsets at a time scan the rows near the query and estimate their radii without branching. Only rows within the
 * estimate get an exact distance. A subset that this does not resolve falls back to the tree search.
 */
@unmanaged
export class Sweep {
  search: TreeSearch;
  incrementalSearch: IncrementalSearch;
  quadCount: i32;
  /** Per quad and row, the coordinates on the four added axes. */
  coordinates: Span<v128>;
  /** Per added axis: the axis, and its subset if the current run requests it. */
  axes: Span<Axis>;
  requestedSubsets: Span<Subset | null>;
  unresolvedSubsets: Span<Subset>;

  /** For the current quad: the query's coordinates, the maximum terms, and the estimated radii (−1 in unused lanes). */
  queryCoordinates: Span<f32>;
  maxTerms: Span<f32>;
  radii: Span<f32>;
  /** The current quad's smallest distinct bounds so far, ascending. */
  smallestBounds: Span<v128>;
  smallestBoundsCapacity: i32;
  /** The rows that were within one of the current quad's radii, and their bounds. */
  shortlist: Span<i32>;
  bounds: Span<v128>;
  shortlistLength: i32;
  buffer: RowBuffer;

  static create(search: TreeSearch, subsetCount: i32): Sweep {
    const sweep = allocateZeroedObject<Sweep>();
    const tree = search.tree;
    sweep.search = search;
    sweep.incrementalSearch = IncrementalSearch.create(search);
    sweep.buffer = RowBuffer.create(search.distances);
    sweep.quadCount = (subsetCount + SUBSETS_PER_QUAD - 1) / SUBSETS_PER_QUAD;
    sweep.axes = tree.axes.sliceFrom(search.distances.baseCount);
    sweep.requestedSubsets = Span.allocateZeroed<Subset | null>(SUBSETS_PER_QUAD * sweep.quadCount);
    sweep.unresolvedSubsets = Span.allocate<Subset>(subsetCount);
    sweep.queryCoordinates = Span.allocateZeroed<f32>(SUBSETS_PER_QUAD);
    sweep.maxTerms = Span.allocateZeroed<f32>(SUBSETS_PER_QUAD);
    sweep.radii = Span.allocateZeroed<f32>(SUBSETS_PER_QUAD);
    sweep.bounds = Span.allocate<v128>(tree.rows.rowCount);
    sweep.shortlist = Span.allocate<i32>(tree.rows.rowCount);
    sweep.coordinates = Span.allocateZeroed<v128>(<i64>sweep.quadCount * tree.rows.rowCount);
    for (let firstRow = 0; firstRow < tree.rows.rowCount; firstRow += 64) {
      for (let index = 0; index < subsetCount; index++)
        sweep.storeCoordinates(index, firstRow, min(firstRow + 64, tree.rows.rowCount));
    }
    return sweep;
  }

  storeCoordinates(index: i32, start: i32, end: i32): void {
    const rows = this.search.tree.rows;
    const axis = this.axes[index];
    const quadCoordinates = this.coordinates.sliceFrom((index / SUBSETS_PER_QUAD) * rows.rowCount);
    axis.sweepIndex = index;
    for (let row = start; row < end; row++)
      store<f32>(
        quadCoordinates.getAddress(row) + 4 * (index % SUBSETS_PER_QUAD),
        axis.computeSweepCoordinate(rows.getRow(row)[axis.column]),
      );
  }

  /** Finds the nearest `groupCount` groups of each subset, or proves that all their rows have its `unanimousLabel`. */
  run(query: Span<f64>, isNewQuery: bool, subsets: Span<Subset>, subsetCount: i32, groupCount: i32): void {
    if (isNewQuery) {
      this.search.setQuery(query);
      this.incrementalSearch.restart();
    }
    if (groupCount > this.smallestBoundsCapacity)
      this.smallestBounds = Span.allocate<v128>((this.smallestBoundsCapacity = groupCount));
    for (let index = 0; index < subsetCount; index++) {
      subsets[index].clear(groupCount);
      this.requestedSubsets[changetype<Axis>(subsets[index].axis).sweepIndex] = subsets[index];
    }
    let unresolvedCount = 0;
    for (let quad = 0; quad < this.quadCount; quad++) {
      if (!v128.any_true(this.requestedSubsets.getVector(SUBSETS_PER_QUAD * quad))) continue;
      this.setQuery(quad);
      this.estimateRadii(quad, groupCount);
      this.offerShortlist(quad);
      unresolvedCount = this.collectUnresolved(quad, unresolvedCount);
    }
    if (unresolvedCount > 0) this.search.run(this.unresolvedSubsets, unresolvedCount);
  }

  setQuery(quad: i32): void {
    for (let lane = 0; lane < SUBSETS_PER_QUAD; lane++) {
      const isRequested = changetype<usize>(this.requestedSubsets[SUBSETS_PER_QUAD * quad + lane]) !== 0;
      this.radii[lane] = isRequested ? f32.MAX_VALUE : -1;
      if (!isRequested) continue;
      const axis = this.axes[SUBSETS_PER_QUAD * quad + lane];
      this.queryCoordinates[lane] = axis.clusterTree
        ? axis.computeSweepCoordinate(axis.feature.queryId)
        : axis.queryCoordinate;
      this.maxTerms[lane] = axis.maxTerm;
    }
  }

  /** Sets `radii` by bounding nearby rows until all remaining rows lie beyond them. */
  estimateRadii(quad: i32, groupCount: i32): void {
    const incrementalSearch = this.incrementalSearch;
    const tolerance = f32x4.splat(<f32>(2 * this.search.distances.tolerance));
    for (let group = 0; group < groupCount; group++)
      this.smallestBounds.setVector(group, f32x4.splat(Infinity));
    let radii = this.radii.getVector(0);
    let index = 0;
    this.shortlistLength = 0;
    while (v128.any_true(f32x4.le(f32x4.splat(incrementalSearch.suffixMinima[index]), radii))) {
      if (index >= MAX_ROWS) {
        radii = v128.bitselect(
          radii,
          f32x4.splat(-1),
          f32x4.lt(radii, f32x4.splat(incrementalSearch.suffixMinima[index])),
        );
      } else if (index === incrementalSearch.length) {
        incrementalSearch.extend();
      } else {
        // Distant rows are rarely neighbours, so the minimum bound of a range can represent the whole range.
        const end = min(incrementalSearch.length, index + min(MAX_RANGE_LENGTH, 1 + index / groupCount));
        const lastGroupBounds = this.insertBounds(
          this.boundRows(quad, index, end, radii),
          groupCount,
          tolerance,
        );
        radii = f32x4.pmin(
          radii,
          f32x4.mul(f32x4.add(lastGroupBounds, tolerance), f32x4.splat(RADIUS_SAFETY_FACTOR)),
        );
        index = end;
      }
    }
    this.radii.setVector(0, radii);
  }

  /**
   * Shortlists the rows from `start` to `end` that are within any of `radii`, and returns the range's minimum bounds.
   */
  @inline
  boundRows(quad: i32, start: i32, end: i32, radii: v128): v128 {
    const coordinates = this.coordinates.sliceFrom(quad * this.search.tree.rows.rowCount);
    const rows = this.incrementalSearch.rows;
    const baseBounds = this.incrementalSearch.bounds;
    const shortlist = this.shortlist;
    const bounds = this.bounds;
    const queryCoordinates = this.queryCoordinates.getVector(0);
    const maxTerms = this.maxTerms.getVector(0);
    let minBounds = f32x4.splat(Infinity);
    let shortlistLength = this.shortlistLength;
    for (let index = start; index < end; index++) {
      const row = rows[index];
      const terms = f32x4.pmin(f32x4.abs(f32x4.sub(coordinates.getVector(row), queryCoordinates)), maxTerms);
      const sums = f32x4.add(terms, v128.load32_splat(baseBounds.getAddress(index)));
      shortlist[shortlistLength] = row;
      bounds.setVector(shortlistLength, sums);
      shortlistLength += <i32>v128.any_true(f32x4.le(sums, radii));
      minBounds = f32x4.pmin(minBounds, sums);
    }
    this.shortlistLength = shortlistLength;
    return minBounds;
  }

  /**
   * Inserts `bounds` into `smallestBounds`, and returns the last of those. A duplicate becomes NaN, and so is skipped.
   */
  @inline
  insertBounds(bounds: v128, groupCount: i32, tolerance: v128): v128 {
    const smallestBounds = this.smallestBounds;
    const tieTolerance = f32x4.add(tolerance, f32x4.mul(bounds, f32x4.splat(8 * f32.EPSILON)));
    let lastGroupBounds = bounds;
    for (let group = 0; group < groupCount; group++) {
      const storedBounds = smallestBounds.getVector(group);
      bounds = v128.or(bounds, f32x4.le(f32x4.abs(f32x4.sub(bounds, storedBounds)), tieTolerance));
      smallestBounds.setVector(group, (lastGroupBounds = f32x4.pmin(storedBounds, bounds)));
      bounds = f32x4.pmax(bounds, storedBounds);
    }
    return lastGroupBounds;
  }

  /** Offers each subset the shortlisted rows that lie within its estimated radius. */
  offerShortlist(quad: i32): void {
    const radii = this.radii.getVector(0);
    const bounds = this.bounds;
    const shortlist = this.shortlist;
    let shortlistLength = 0;
    for (let index = 0, end = this.shortlistLength; index < end; index++) {
      const sums = bounds.getVector(index);
      shortlist[shortlistLength] = shortlist[index];
      bounds.setVector(shortlistLength, sums);
      shortlistLength += <i32>v128.any_true(f32x4.le(sums, radii));
    }
    for (let lane = 0; lane < SUBSETS_PER_QUAD; lane++) {
      const subset = this.requestedSubsets[SUBSETS_PER_QUAD * quad + lane];
      if (subset) this.offerLane(subset, lane, shortlistLength);
    }
  }

  offerLane(subset: Subset, lane: i32, shortlistLength: i32): void {
    const radius = this.radii[lane];
    const buffer = this.buffer;
    for (let index = 0; index < shortlistLength; index++) {
      const bound = load<f32>(this.bounds.getAddress(index) + 4 * lane);
      buffer.pushIf(this.shortlist[index], bound, bound <= radius);
      if (buffer.isFull) buffer.flushToSubset(subset);
    }
    buffer.flushToSubset(subset);
  }

  /** An estimate may be too low: a subset is resolved only if it was offered every row within its limit. */
  collectUnresolved(quad: i32, unresolvedCount: i32): i32 {
    for (let lane = 0; lane < SUBSETS_PER_QUAD; lane++) {
      const subset = this.requestedSubsets[SUBSETS_PER_QUAD * quad + lane];
      if (!subset || subset.limit <= this.radii[lane]) continue;
      subset.clear(subset.groupCount);
      this.unresolvedSubsets[unresolvedCount++] = subset;
    }
    this.requestedSubsets.setVector(SUBSETS_PER_QUAD * quad, i32x4.splat(0));
    return unresolvedCount;
  }
}
