import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Axis, LANE_COUNT, LaneEncoding } from './axis';
import { BoundingBox } from './bounding-box';
import { Rows } from './rows';
import { Splitter } from './splitter';

/** The label of a lane whose rows have several classes, and of every row under a numeric target. */
export const MIXED_LABEL = -1;
/** From this many classes, unless one is dominant, bounds per id save more time than they cost per query. */
const MIN_CLASSES_FOR_ID_BOUNDS = 12;
const MAX_NARROW_COLUMNS = 6;

/** A leaf, whose lanes are rows, or a branch, whose lanes are blocks. Each axis's bytes follow the header. */
@unmanaged
export class Block {
  isLeaf: bool;
  /** Whether its rows differ in so few columns that they are likely to be equidistant from a query. */
  isNarrow: bool;
  /** One bit per lane in use. */
  laneMask: i32;
  box: BoundingBox;

  /** Row indices, or the addresses of blocks. */
  @inline
  get children(): Span<i32> {
    return changetype<Span<i32>>(changetype<usize>(this) + 16);
  }

  @inline
  get labels(): Span<i16> {
    return changetype<Span<i16>>(changetype<usize>(this) + 16 + 4 * LANE_COUNT);
  }
}
const HEADER_BYTES: usize = 16 + 6 * LANE_COUNT;

/**
 * A k-d tree of the distinct training rows, with a branching factor of 16 so that SIMD bounds a whole block at once.
 */
@unmanaged
export class Tree {
  splitter: Splitter;
  /** The distinct rows in the order of the leaves, so that neighbours are close in memory too. */
  rows: Rows;
  axes: Span<Axis>;
  axisCount: i32;
  baseCount: i32;
  leafBytes: usize;
  branchBytes: usize;
  root: Block;
  blockCount: i32;
  branchCount: i32;

  /** Shared by all leaves, each of which needs it only until the next is built. */
  leafBox: BoundingBox;

  /** The first `baseCount` axes are the base. `dominantLabel` is a class that most rows have, or −1. */
  static create(splitter: Splitter, axes: Span<Axis>, baseCount: i32, dominantLabel: i32): Tree {
    const tree = allocateZeroedObject<Tree>();
    const rows = splitter.rows;
    tree.splitter = splitter;
    tree.rows = Rows.create(
      Span.allocate<i32>(splitter.length * rows.columnCount),
      splitter.length,
      rows.columnCount,
    );
    tree.rows.aggregates = Span.allocate<v128>(splitter.length);
    tree.axes = axes;
    tree.axisCount = rows.columnCount - 1;
    tree.baseCount = baseCount;
    tree.computeBlockLayout(dominantLabel);
    tree.leafBox = BoundingBox.create(rows.columnCount);
    // Separated from the other rows, a dominant class fills whole subtrees, which a search can often skip.
    tree.root = tree.buildBlock(0, splitter.length, splitter.splitOffClass(dominantLabel));
    return tree;
  }

  computeBlockLayout(dominantLabel: i32): void {
    this.leafBytes = this.branchBytes = HEADER_BYTES;
    for (let index = 0; index < this.axisCount; index++) {
      const axis = this.axes[index];
      if (index >= this.baseCount && axis.leafEncoding === LaneEncoding.Cluster)
        axis.branchEncoding = LaneEncoding.ClusterSet;
      const clusterTree = axis.clusterTree;
      if (
        clusterTree &&
        clusterTree.classCount >= MIN_CLASSES_FOR_ID_BOUNDS &&
        dominantLabel < 0 &&
        index < this.baseCount
      )
        axis.enableIdBounds();
      axis.leafOffset = this.leafBytes;
      axis.branchOffset = this.branchBytes;
      this.leafBytes += axis.computeByteLength(axis.leafEncoding);
      this.branchBytes += axis.computeByteLength(axis.branchEncoding);
    }
  }

  createBlock(isLeaf: bool, laneCount: i32): Block {
    const block = allocateZeroedObject<Block>(isLeaf ? this.leafBytes : this.branchBytes);
    block.isLeaf = isLeaf;
    block.box = isLeaf ? this.leafBox : BoundingBox.create(this.rows.columnCount);
    block.laneMask = (1 << laneCount) - 1;
    this.blockCount++;
    if (!isLeaf) this.branchCount++;
    return block;
  }

  /** If `firstBoundary` lies between `start` and `end`, no child of the block crosses it. */
  buildBlock(start: i32, end: i32, firstBoundary: i32): Block {
    if (end - start <= LANE_COUNT) return this.buildLeaf(start, end);
    const boundaries = Span.allocate<i32>(LANE_COUNT + 1);
    const laneCount = this.partitionRange(boundaries, start, end, firstBoundary);
    const branch = this.createBlock(false, laneCount);
    branch.box.reset(start, end);
    for (let lane = 0; lane < laneCount; lane++)
      this.attachChild(branch, lane, this.buildBlock(boundaries[lane], boundaries[lane + 1], 0));
    branch.isNarrow = branch.box.countVaryingColumns() <= MAX_NARROW_COLUMNS;
    return branch;
  }

  attachChild(branch: Block, lane: i32, child: Block): void {
    const box = child.box;
    branch.children[lane] = changetype<i32>(child);
    branch.labels[lane] = <i16>(box.minLabel === box.maxLabel ? box.minLabel : MIXED_LABEL);
    branch.box.expand(box.minIds, box.maxIds);
    for (let index = 0; index < this.axisCount; index++) {
      const axis = this.axes[index];
      if (axis.branchEncoding === LaneEncoding.ClusterSet)
        axis.storeClusterSet(
          changetype<usize>(branch),
          lane,
          changetype<usize>(child),
          child.isLeaf,
          popcnt(child.laneMask),
        );
      else axis.storeRange(changetype<usize>(branch), lane, box.minIds[axis.column], box.maxIds[axis.column]);
    }
  }

  buildLeaf(start: i32, end: i32): Block {
    const leaf = this.createBlock(true, end - start);
    leaf.box.reset(start, end);
    for (let lane = 0; lane < end - start; lane++) {
      const row = start + lane;
      const ids = this.rows.getRow(row);
      this.rows.copyRow(row, this.splitter.rows, this.splitter.order[row]);
      leaf.children[lane] = row;
      leaf.labels[lane] = <i16>this.rows.getLabel(row);
      for (let index = 0; index < this.axisCount; index++) {
        const axis = this.axes[index];
        axis.storeRow(changetype<usize>(leaf), lane, ids[axis.column]);
      }
      leaf.box.expand(ids, ids);
    }
    return leaf;
  }

  /** Splits the largest part until all lanes are used or every part fits in a leaf. Returns the number of parts. */
  partitionRange(boundaries: Span<i32>, start: i32, end: i32, firstBoundary: i32): i32 {
    let partCount = 0;
    boundaries[0] = start;
    if (firstBoundary > start && firstBoundary < end) boundaries[++partCount] = firstBoundary;
    boundaries[++partCount] = end;
    for (; partCount < LANE_COUNT; partCount++) {
      let largestPart = 0;
      for (let part = 1; part < partCount; part++) {
        if (boundaries[part + 1] - boundaries[part] > boundaries[largestPart + 1] - boundaries[largestPart])
          largestPart = part;
      }
      if (boundaries[largestPart + 1] - boundaries[largestPart] <= LANE_COUNT) break;
      for (let part = partCount; part > largestPart; part--) boundaries[part + 1] = boundaries[part];
      boundaries[largestPart + 1] = this.splitter.split(boundaries[largestPart], boundaries[largestPart + 2]);
    }
    return partCount;
  }
}
