import { roundUp, Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature, Metric } from './feature';

const MAX_CACHED_TABLES = 2048;
/** Single-precision rounding must never raise a bound above the exact distance. README.md derives these constants. */
const ABSOLUTE_TOLERANCE: f32 = 4e-6;
const RELATIVE_TOLERANCE: f32 = 2e-4;
/** The box coordinate of a class that no profile has. It is so large that only the absence of the class counts. */
const ABSENT_PROBABILITY: f32 = 64;
/** The planes of `boxes`, each with one number per cluster. */
enum Plane {
  Low,
  High,
  LogLow,
  LogHigh,
  /** 0 if some profile of the cluster lacks the class, else infinite. */
  Absent,
  Count,
}

/**
 * A binary tree whose leaves are clusters of a symbolic feature's similar ids. The clusters are numbered first, then
 * the internal nodes. A query's bound table holds a lower bound on the feature's term for each node.
 */
@unmanaged
export class ClusterTree {
  feature: Feature;
  clusterCount: i32;
  /** Per cluster, its first id; then the number of ids. */
  firstIds: Span<i32>;
  /** Per internal node, the root first: its left child, its right child, and the first id of the right child. */
  internalNodes: Span<i32>;
  /** The unseen id is assigned to the last cluster, which is used only to order queries. */
  clusterById: Span<u8>;

  classCount: i32;
  stride: i32;
  /** Per class and plane: the minimum and maximum non-zero probability in each cluster. */
  boxes: Span<f32>;
  /** Per pair of clusters, the bound from the first id of one to the other. */
  clusterDistances: Span<f32>;
  tableMask: i32;
  tableKeys: Span<i32>;
  tables: Span<f32>;

  static create(
    feature: Feature,
    clusterCount: i32,
    firstIds: Span<i32>,
    internalNodes: Span<i32>,
    classCount: i32,
  ): ClusterTree {
    const clusterTree = allocateZeroedObject<ClusterTree>();
    clusterTree.feature = feature;
    clusterTree.clusterCount = clusterCount;
    clusterTree.firstIds = firstIds;
    clusterTree.internalNodes = internalNodes;
    clusterTree.classCount = feature.profileCount > 0 ? classCount : 0;
    clusterTree.stride = roundUp(clusterCount, 4);
    clusterTree.clusterById = Span.allocate<u8>(feature.lastId + 1);
    clusterTree.clusterById[feature.lastId] = <u8>(clusterCount - 1);
    clusterTree.boxes = Span.allocateZeroed<f32>(clusterTree.classCount * Plane.Count * clusterTree.stride);
    for (let cluster = 0; cluster < clusterCount; cluster++) clusterTree.computeBoundingBox(cluster);
    const tableCount = min(MAX_CACHED_TABLES, 1 << (32 - clz(feature.profileCount + clusterCount)));
    clusterTree.tableMask = tableCount - 1;
    clusterTree.tableKeys = Span.allocateZeroed<i32>(tableCount);
    clusterTree.tables = Span.allocate<f32>(tableCount * 2 * clusterTree.stride);
    clusterTree.clusterDistances = Span.allocate<f32>(clusterCount * clusterCount);
    for (let cluster = 0; cluster < clusterCount; cluster++) {
      clusterTree.clusterDistances
        .sliceFrom(cluster * clusterCount)
        .copy(clusterTree.getBoundTable(firstIds[cluster]), clusterCount);
    }
    return clusterTree;
  }

  @inline
  getPlane(label: i32, plane: Plane): Span<f32> {
    return this.boxes.sliceFrom((label * Plane.Count + plane) * this.stride);
  }

  computeBoundingBox(cluster: i32): void {
    const feature = this.feature;
    const firstId = this.firstIds[cluster];
    const endId = this.firstIds[cluster + 1];
    memory.fill(this.clusterById.getAddress(firstId), <u8>cluster, endId - firstId);
    if (firstId >= feature.profileCount) return;
    for (let entryIndex = feature.starts[firstId]; entryIndex < feature.starts[endId]; entryIndex++) {
      const label = feature.classes[entryIndex];
      const probability = <f32>feature.probabilities[entryIndex];
      const minProbability = this.getPlane(label, Plane.Low)[cluster];
      this.getPlane(label, Plane.Low)[cluster] =
        minProbability > 0 ? min(minProbability, probability) : probability;
      this.getPlane(label, Plane.High)[cluster] = max(this.getPlane(label, Plane.High)[cluster], probability);
      this.getPlane(label, Plane.Absent)[cluster] += 1;
    }
    for (let label = 0; label < this.classCount; label++) {
      const profileCount = <i32>this.getPlane(label, Plane.Absent)[cluster];
      this.getPlane(label, Plane.Absent)[cluster] = profileCount < endId - firstId ? 0 : Infinity;
      if (profileCount === 0)
        this.getPlane(label, Plane.Low)[cluster] = this.getPlane(label, Plane.High)[cluster] =
          ABSENT_PROBABILITY;
      this.getPlane(label, Plane.LogLow)[cluster] = Mathf.log2(this.getPlane(label, Plane.Low)[cluster]);
      this.getPlane(label, Plane.LogHigh)[cluster] = Mathf.log2(this.getPlane(label, Plane.High)[cluster]);
    }
  }

  /** Returns the lowest node that contains the ids from `lowId` to `highId`. */
  findCommonAncestor(lowId: i32, highId: i32): i32 {
    if (this.clusterById[lowId] === this.clusterById[highId]) return this.clusterById[lowId];
    let node = this.clusterCount;
    for (
      let splitId = this.getSplitId(node);
      lowId >= splitId || highId < splitId;
      splitId = this.getSplitId(node)
    ) {
      node = this.internalNodes[3 * (node - this.clusterCount) + <i32>(lowId >= splitId)];
    }
    return node;
  }

  /** Returns the first id in the right child of an internal node. */
  @inline
  getSplitId(node: i32): i32 {
    return this.internalNodes[3 * (node - this.clusterCount) + 2];
  }

  /** Returns the bound table for a query with `id`. It is valid until the next call. */
  @inline
  getBoundTable(id: i32): Span<f32> {
    const profileCount = this.feature.profileCount;
    // Ids without a profile are equidistant from all other ids, so those in one cluster share a table.
    const rareCluster =
      id < profileCount ? -1 : id < this.feature.lastId ? <i32>this.clusterById[id] : this.clusterCount;
    const key = rareCluster < 0 ? id + 1 : profileCount + rareCluster + 1;
    const table = this.tables.sliceFrom((key & this.tableMask) * 2 * this.stride);
    if (this.tableKeys[key & this.tableMask] !== key) {
      this.tableKeys[key & this.tableMask] = key;
      this.fillBoundTable(table, id, rareCluster);
    }
    return table;
  }

  fillBoundTable(table: Span<f32>, id: i32, rareCluster: i32): void {
    const clusterCount = this.clusterCount;
    const profiledClusterCount =
      rareCluster < 0 ? <i32>this.clusterById[this.feature.profileCount - 1] + 1 : 0;
    if (rareCluster < 0) this.boundProfile(table, id, profiledClusterCount);
    for (let cluster = profiledClusterCount; cluster < clusterCount; cluster++) {
      table[cluster] = cluster === rareCluster ? 0 : <f32>this.feature.weight;
    }
    this.boundInternalNodes(table);
  }

  /** Completes a `table` that already has the bounds of the clusters. */
  boundInternalNodes(table: Span<f32>): void {
    const clusterCount = this.clusterCount;
    for (let nodeIndex = clusterCount - 2; nodeIndex >= 0; nodeIndex--) {
      const leftBound = table[this.internalNodes[3 * nodeIndex]];
      const rightBound = table[this.internalNodes[3 * nodeIndex + 1]];
      table[clusterCount + nodeIndex] = f32x4.extract_lane(
        f32x4.pmin(f32x4.splat(leftBound), f32x4.splat(rightBound)),
        0,
      );
    }
  }

  /** Converts a sum over classes to a bound on the term, with a safety factor for rounding. */
  get scale(): f32 {
    const safetyFactor = <f32>1 - RELATIVE_TOLERANCE - (<f32>this.classCount * f32.EPSILON) / 2;
    return <f32>this.feature.weight * safetyFactor * 0.5;
  }

  /** Each metric is a sum over classes, so the nearest point of a cluster's bounding box bounds the whole cluster. */
  boundProfile(table: Span<f32>, id: i32, clusterCount: i32): void {
    const feature = this.feature;
    table.clear(this.stride);
    for (let label = 0, entryIndex = feature.starts[id]; label < this.classCount; label++) {
      const isPresent = entryIndex < feature.starts[id + 1] && feature.classes[entryIndex] === label;
      if (isPresent)
        this.addPresentClass(table, label, <f32>feature.probabilities[entryIndex++], clusterCount);
      else this.addAbsentClass(table, label, clusterCount);
    }
    const scale = f32x4.splat(this.scale);
    for (let cluster = 0; cluster < clusterCount; cluster += 4) {
      const bound = f32x4.pmax(
        f32x4.sub(table.getVector(cluster), f32x4.splat(ABSOLUTE_TOLERANCE)),
        f32x4.splat(0),
      );
      table.setVector(cluster, f32x4.mul(bound, scale));
    }
  }

  addAbsentClass(table: Span<f32>, label: i32, clusterCount: i32): void {
    const lows = this.getPlane(label, Plane.Low);
    const absenceFlags = this.getPlane(label, Plane.Absent);
    for (let cluster = 0; cluster < clusterCount; cluster += 4)
      table.addVector(cluster, f32x4.pmin(lows.getVector(cluster), absenceFlags.getVector(cluster)));
  }

  addPresentClass(table: Span<f32>, label: i32, probability: f32, clusterCount: i32): void {
    const metric = this.feature.metric;
    const p = f32x4.splat(probability);
    const logP = f32x4.splat(Mathf.log2(probability));
    for (let cluster = 0; cluster < clusterCount; cluster += 4) {
      const q = this.clampToBox(p, label, Plane.Low, cluster);
      const contribution = ClusterTree.boundContribution(
        metric,
        p,
        q,
        logP,
        this.clampToBox(logP, label, Plane.LogLow, cluster),
      );
      table.addVector(
        cluster,
        f32x4.pmin(contribution, f32x4.add(p, this.getPlane(label, Plane.Absent).getVector(cluster))),
      );
    }
  }

  /** A lower bound on what a class with probabilities `p` and `q`, both above 0, adds to twice the distance. */
  @inline
  static boundContribution(metric: Metric, p: v128, q: v128, logP: v128, logQ: v128): v128 {
    if (metric === Metric.JensenShannon) return ClusterTree.boundJensenShannon(p, q);
    const difference = f32x4.abs(f32x4.sub(p, q));
    return metric === Metric.Jeffrey ? f32x4.mul(difference, f32x4.abs(f32x4.sub(logP, logQ))) : difference;
  }

  /** The first three terms of the series for one class's contribution to the Jensen-Shannon divergence. */
  @inline
  static boundJensenShannon(p: v128, q: v128): v128 {
    const total = f32x4.add(p, q);
    const skew = f32x4.div(f32x4.sub(p, q), total);
    const square = f32x4.mul(skew, skew);
    let series = f32x4.add(f32x4.splat(0.1202), f32x4.mul(square, f32x4.splat(0.048)));
    series = f32x4.add(f32x4.splat(0.7213), f32x4.mul(square, series));
    return f32x4.mul(f32x4.mul(total, square), series);
  }

  /** Clamps `value` between `lowPlane` and the next plane. */
  @inline
  clampToBox(value: v128, label: i32, lowPlane: Plane, cluster: i32): v128 {
    const clampedBelow = f32x4.pmax(value, this.getPlane(label, lowPlane).getVector(cluster));
    return f32x4.pmin(clampedBelow, this.getPlane(label, lowPlane + 1).getVector(cluster));
  }
}
