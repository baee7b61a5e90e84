import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature } from './feature';
import { IdBounds } from './id-bounds';
import { ClusterTree } from './cluster-tree';

/** The maximum number of rows in a leaf, and of children in a branch. */
export const LANE_COUNT = 16;

/** Twice the relative error of rounding to single precision, for both ends of a difference. */
const COORDINATE_TOLERANCE: f64 = 2 * <f64>f32.EPSILON;
const NO_CLUSTER = 255;
/** Bounds cannot distinguish the ids within a cluster, so this tiny distance makes them the last choice for a split. */
const INTRA_CLUSTER_DISTANCE: f32 = 1e-20;

/** How an axis is stored in the lanes of a block. A branch stores a range where a leaf stores one value. */
export enum LaneEncoding {
  Coordinate,
  CoordinateRange,
  /** For overlap, which only tests for the query's cluster. */
  Cluster,
  /** A 16-bit set of cluster numbers modulo 16. On an axis that is rarely split, a range would span most clusters. */
  ClusterSet,
  ClusterRange,
  /** A node of the cluster tree, looked up in `queryTable` lane by lane. */
  ClusterNode,
  /** One of at most 16 cluster tree nodes, which a byte shuffle looks up for all lanes at once. */
  SmallClusterNode,
  /** In a leaf: a 16-bit id, looked up in `queryIdBounds`. */
  Id,
}

/** One feature's encoding in the tree's blocks, and the query state that gives a lower bound on its term. */
@unmanaged
export class Axis {
  /** For the byte shuffle: the top two bytes of the first 16 bounds in `queryTable`. Truncation rounds them down. */
  highBytes: v128;
  lowBytes: v128;
  queryTable: Span<f32>;
  queryIdBounds: Span<u16>;
  queryCoordinate: f32;
  queryCluster: i32;
  /** The feature's weight, which is the maximum bound for a numeric or overlap term. */
  maxTerm: f32;

  leafEncoding: LaneEncoding;
  leafOffset: usize;
  branchEncoding: LaneEncoding;
  branchOffset: usize;

  feature: Feature;
  /** Null for a numeric feature. */
  clusterTree: ClusterTree | null;
  /** Null unless leaves hold ids. */
  idBounds: IdBounds | null;
  /** The index of the feature's id within a row. */
  column: i32;
  /** The index of this axis among the added axes of a sweep. */
  sweepIndex: i32;

  static create(feature: Feature, clusterTree: ClusterTree | null, column: i32): Axis {
    const axis = allocateZeroedObject<Axis>();
    axis.feature = feature;
    axis.clusterTree = clusterTree;
    axis.column = column;
    axis.maxTerm = <f32>feature.weight;
    if (!clusterTree) {
      axis.leafEncoding = LaneEncoding.Coordinate;
      axis.branchEncoding = LaneEncoding.CoordinateRange;
    } else if (feature.profileCount === 0) {
      axis.leafEncoding = LaneEncoding.Cluster;
      axis.branchEncoding = LaneEncoding.ClusterRange;
    } else {
      axis.leafEncoding =
        clusterTree.clusterCount <= 16 ? LaneEncoding.SmallClusterNode : LaneEncoding.ClusterNode;
      axis.branchEncoding =
        2 * clusterTree.clusterCount - 1 <= 16 ? LaneEncoding.SmallClusterNode : LaneEncoding.ClusterNode;
    }
    return axis;
  }

  /**
   * Makes leaves store ids instead of clusters, if there are more profiles than clusters and the ids fit in 16 bits.
   */
  enableIdBounds(): void {
    const clusterTree = this.clusterTree;
    const feature = this.feature;
    if (!clusterTree || this.leafEncoding !== LaneEncoding.ClusterNode) return;
    if (feature.profileCount <= clusterTree.clusterCount || feature.lastId > <i32>u16.MAX_VALUE) return;
    this.leafEncoding = LaneEncoding.Id;
    this.idBounds = IdBounds.create(clusterTree);
  }

  computeByteLength(encoding: LaneEncoding): i32 {
    if (encoding === LaneEncoding.Id) return 2 * LANE_COUNT;
    const endpointCount =
      encoding === LaneEncoding.Coordinate ||
      encoding === LaneEncoding.Cluster ||
      encoding >= LaneEncoding.ClusterNode
        ? 1
        : 2;
    return endpointCount * LANE_COUNT * (this.clusterTree ? 1 : 4);
  }

  @inline
  computeCoordinate(id: i32): f32 {
    return this.feature.computeCoordinate(this.feature.numbers[id]);
  }

  /** Also defined for overlap, where the coordinates of any two ids differ by more than `maxTerm`. */
  @inline
  computeSweepCoordinate(id: i32): f32 {
    return this.clusterTree ? <f32>id * 2 * this.maxTerm : this.computeCoordinate(id);
  }

  /** Sets the query, and returns the maximum rounding error that it adds to a bound. */
  setQuery(value: f64): f64 {
    const clusterTree = this.clusterTree;
    this.feature.setQuery(value);
    if (!clusterTree) {
      this.queryCoordinate = this.feature.computeCoordinate(this.feature.queryNumber);
      return isNaN(value) ? 0 : abs(this.queryCoordinate) * COORDINATE_TOLERANCE;
    }
    const id = this.feature.queryId;
    const idBounds = this.idBounds;
    if (idBounds) {
      this.queryTable = idBounds.getBoundTable(id);
      this.queryIdBounds = idBounds.getIdBounds(this.queryTable);
      return 0;
    }
    const isSeenId = id !== this.feature.lastId;
    if (this.leafEncoding === LaneEncoding.Cluster)
      this.queryCluster = isSeenId ? <i32>clusterTree.clusterById[id] : NO_CLUSTER;
    else this.queryTable = clusterTree.getBoundTable(id);
    if (this.leafEncoding === LaneEncoding.SmallClusterNode) this.splitBytes(this.queryTable);
    return 0;
  }

  splitBytes(table: Span<f32>): void {
    const lowHalf = i16x8.narrow_i32x4_u(
      i32x4.shr_u(table.getVector(0), 16),
      i32x4.shr_u(table.getVector(4), 16),
    );
    const highHalf = i16x8.narrow_i32x4_u(
      i32x4.shr_u(table.getVector(8), 16),
      i32x4.shr_u(table.getVector(12), 16),
    );
    const byteMask = i16x8.splat(255);
    this.highBytes = i8x16.narrow_i16x8_u(i16x8.shr_u(lowHalf, 8), i16x8.shr_u(highHalf, 8));
    this.lowBytes = i8x16.narrow_i16x8_u(v128.and(lowHalf, byteMask), v128.and(highHalf, byteMask));
  }

  @inline
  storeRow(leaf: usize, lane: i32, id: i32): void {
    const clusterTree = this.clusterTree;
    if (this.idBounds) store<u16>(leaf + this.leafOffset + 2 * lane, id);
    else if (clusterTree) store<u8>(leaf + this.leafOffset + lane, clusterTree.clusterById[id]);
    else store<f32>(leaf + this.leafOffset + 4 * lane, this.computeCoordinate(id));
  }

  storeRange(branch: usize, lane: i32, lowId: i32, highId: i32): void {
    const clusterTree = this.clusterTree;
    const pointer = branch + this.branchOffset;
    if (!clusterTree) {
      store<f32>(pointer + 4 * lane, this.computeCoordinate(lowId));
      store<f32>(pointer + 4 * lane, this.computeCoordinate(highId), 4 * LANE_COUNT);
    } else if (this.branchEncoding === LaneEncoding.ClusterRange) {
      store<u8>(pointer + lane, clusterTree.clusterById[lowId]);
      store<u8>(pointer + lane, clusterTree.clusterById[highId], LANE_COUNT);
    } else {
      store<u8>(pointer + lane, clusterTree.findCommonAncestor(lowId, highId));
    }
  }

  /** Stores the set of clusters in `child`, whose first `laneCount` lanes are in use. */
  storeClusterSet(branch: usize, lane: i32, child: usize, isLeaf: bool, laneCount: i32): void {
    let clusterSet = 0;
    const childPointer = child + (isLeaf ? this.leafOffset : this.branchOffset);
    for (let pointer = childPointer; pointer < childPointer + laneCount; pointer++)
      clusterSet |= isLeaf
        ? 1 << ((<i32>load<u8>(pointer)) & 15)
        : (<i32>load<u8>(pointer)) | ((<i32>load<u8>(pointer, LANE_COUNT)) << 8);
    store<u8>(branch + this.branchOffset + lane, clusterSet);
    store<u8>(branch + this.branchOffset + lane, clusterSet >> 8, LANE_COUNT);
  }

  /** Returns a mask with all bits set in the lanes that may contain the query's cluster. */
  @inline
  computeMatchMask(encoding: LaneEncoding, pointer: usize): v128 {
    const cluster = this.queryCluster;
    if (encoding === LaneEncoding.ClusterSet) {
      const bit = i8x16.splat(<i8>((<i32>(cluster !== NO_CLUSTER)) << (cluster & 7)));
      return i8x16.ne(v128.and(bit, v128.load(pointer + 2 * (cluster & 8))), i8x16.splat(0));
    }
    const query = i8x16.splat(<i8>cluster);
    const highs = v128.load(encoding === LaneEncoding.Cluster ? pointer : pointer + LANE_COUNT);
    return i8x16.eq(query, i8x16.min_u(i8x16.max_u(query, v128.load(pointer)), highs));
  }

  /** The exact term for `id` minus its lower bound in `queryTable`. */
  @inline
  computeBoundGap(id: i32): f64 {
    return (
      this.feature.computeTerm(id) -
      this.queryTable[changetype<ClusterTree>(this.clusterTree).clusterById[id]]
    );
  }

  /** Approximates the term between two training ids, accurately enough to choose a split. */
  @inline
  estimateTerm(firstId: i32, secondId: i32): f32 {
    const clusterTree = this.clusterTree;
    if (!clusterTree)
      return min(this.maxTerm, abs(this.computeCoordinate(firstId) - this.computeCoordinate(secondId)));
    const pairIndex =
      <i32>clusterTree.clusterById[firstId] * clusterTree.clusterCount +
      <i32>clusterTree.clusterById[secondId];
    return clusterTree.clusterDistances[pairIndex] + <f32>(firstId !== secondId) * INTRA_CLUSTER_DISTANCE;
  }

  /** Splits the ids from `lowId` to `highId`, and returns the first id of the right part. */
  findSplitId(lowId: i32, highId: i32, meanId: i32): i32 {
    const clusterTree = this.clusterTree;
    if (!clusterTree) return highId === this.feature.lastId ? highId : meanId + 1;
    const node = clusterTree.findCommonAncestor(lowId, highId);
    return node < clusterTree.clusterCount ? meanId + 1 : clusterTree.getSplitId(node);
  }
}
