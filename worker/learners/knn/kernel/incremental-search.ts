import { Span } from '../../../kernels/simd/span';
import { LANE_COUNT } from './axis';
import { allocateZeroedObject } from './zeroed-object';
import { Lanes } from './lanes';
import { PriorityQueue } from './priority-queue';
import { TreeSearch } from './tree-search';
import { Block } from './tree';

/** Each chunk opens this many leaves, plus a third of the leaves that are already open. */
const MIN_LEAVES_PER_CHUNK = 4;

/**
 * Lists the training rows around a query on demand, in approximately ascending order of their bounds under the base.
 */
@unmanaged
export class IncrementalSearch {
  search: TreeSearch;
  length: i32;
  rows: Span<i32>;
  bounds: Span<f32>;
  /**
   * For each index up to and including `length`, the minimum bound of all rows from there on, including unlisted rows.
   */
  suffixMinima: Span<f32>;

  queue: PriorityQueue;
  openedLeafCount: i32;
  /** The number of rows in opened leaves that are not listed yet, because an unopened leaf may have a nearer row. */
  pendingCount: i32;
  pendingRows: Span<i32>;
  pendingBounds: Span<f32>;
  chunkRows: Span<i32>;
  chunkBounds: Span<f32>;
  bucketOffsets: Span<i32>;

  static create(search: TreeSearch): IncrementalSearch {
    const incrementalSearch = allocateZeroedObject<IncrementalSearch>();
    const capacity = search.tree.rows.rowCount + LANE_COUNT;
    incrementalSearch.search = search;
    incrementalSearch.queue = PriorityQueue.create(search.tree.blockCount);
    incrementalSearch.rows = Span.allocate<i32>(capacity);
    incrementalSearch.bounds = Span.allocate<f32>(capacity);
    incrementalSearch.suffixMinima = Span.allocate<f32>(capacity);
    incrementalSearch.pendingRows = Span.allocate<i32>(capacity);
    incrementalSearch.pendingBounds = Span.allocate<f32>(capacity);
    incrementalSearch.chunkRows = Span.allocate<i32>(capacity);
    incrementalSearch.chunkBounds = Span.allocate<f32>(capacity);
    incrementalSearch.bucketOffsets = Span.allocate<i32>(capacity);
    return incrementalSearch;
  }

  /** Clears the list, for the current query of `search`. */
  restart(): void {
    this.length = this.pendingCount = this.openedLeafCount = this.queue.length = 0;
    this.suffixMinima[0] = 0;
    this.queue.push(0, changetype<usize>(this.search.tree.root));
  }

  /** Appends one chunk of rows, which may be empty. */
  extend(): void {
    const queue = this.queue;
    const targetLeafCount = this.openedLeafCount + this.openedLeafCount / 3 + MIN_LEAVES_PER_CHUNK;
    while (queue.length > 0 && this.openedLeafCount < targetLeafCount)
      this.openBlock(changetype<Block>(queue.pop()));
    const minUnopenedBound: f32 = queue.length > 0 ? queue.minBound : Infinity;
    const start = this.length;
    const rowCount = this.extractChunk(minUnopenedBound);
    this.appendChunk(
      rowCount,
      this.suffixMinima[start],
      queue.length > 0 ? minUnopenedBound : this.findMaxChunkBound(rowCount),
    );
    let minBound = f32x4.splat(minUnopenedBound);
    this.suffixMinima[this.length] = minUnopenedBound;
    for (let index = this.length - 1; index >= start; index--) {
      minBound = f32x4.pmin(minBound, f32x4.splat(this.bounds[index]));
      this.suffixMinima[index] = f32x4.extract_lane(minBound, 0);
    }
  }

  openBlock(block: Block): void {
    const search = this.search;
    const lanes: Lanes = search.baseLanes;
    lanes.sumBounds(
      search.zeroLanes,
      search.safetyFactor,
      block,
      search.tree.axes,
      search.distances.baseCount,
      Infinity,
    );
    const laneCount = popcnt(block.laneMask);
    if (!block.isLeaf) {
      for (let lane = 0; lane < laneCount; lane++) this.queue.push(lanes.bounds[lane], block.children[lane]);
      return;
    }
    for (let lane = 0; lane < LANE_COUNT; lane += 4) {
      this.pendingRows.setVector(this.pendingCount + lane, block.children.getVector(lane));
      this.pendingBounds.setVector(this.pendingCount + lane, lanes.bounds.getVector(lane));
    }
    this.pendingCount += laneCount;
    this.openedLeafCount++;
  }

  /** Moves the pending rows whose bound is at most `minUnopenedBound` to the chunk, and returns their count. */
  extractChunk(minUnopenedBound: f32): i32 {
    const rows = this.pendingRows;
    const bounds = this.pendingBounds;
    const chunkRows = this.chunkRows;
    const chunkBounds = this.chunkBounds;
    let movedCount = 0;
    for (let index = 0, end = this.pendingCount; index < end; index++) {
      const bound = bounds[index];
      chunkRows[movedCount] = rows[index - movedCount] = rows[index];
      chunkBounds[movedCount] = bounds[index - movedCount] = bound;
      movedCount += <i32>(bound <= minUnopenedBound);
    }
    this.pendingCount -= movedCount;
    return movedCount;
  }

  findMaxChunkBound(rowCount: i32): f32 {
    let maxBound: f32 = 0;
    for (let index = 0; index < rowCount; index++) maxBound = max(maxBound, this.chunkBounds[index]);
    return maxBound;
  }

  /** A counting sort, with `rowCount` buckets from `low` to `high`. */
  appendChunk(rowCount: i32, low: f32, high: f32): void {
    const bucketOffsets = this.bucketOffsets;
    const bounds = this.chunkBounds;
    const scale = <f32>rowCount / (high - low);
    bucketOffsets.clear(rowCount + 2);
    bucketOffsets[0] = this.length;
    for (let index = 0; index < rowCount; index++)
      bucketOffsets[computeBucket((bounds[index] - low) * scale, rowCount) + 1] += 1;
    for (let bucket = 0, sum = 0; bucket <= rowCount; bucket++)
      bucketOffsets[bucket] = sum += bucketOffsets[bucket];
    for (let index = 0; index < rowCount; index++) {
      const bucket = computeBucket((bounds[index] - low) * scale, rowCount);
      const destinationIndex = bucketOffsets[bucket];
      bucketOffsets[bucket] = destinationIndex + 1;
      this.rows[destinationIndex] = this.chunkRows[index];
      this.bounds[destinationIndex] = bounds[index];
    }
    this.length += rowCount;
  }
}

/** Rounds by adding 2²³, which is faster than a conversion. A `position` out of range goes to `lastBucket`. */
function computeBucket(position: f32, lastBucket: i32): i32 {
  return <i32>min<u32>(reinterpret<u32>(position + 8388608) - 0x4b000000, lastBucket);
}
