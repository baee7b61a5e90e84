import { roundUp, Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature } from './feature';
import { ClusterTree } from './cluster-tree';

/** The memory limit for one feature's cache of bound tables. */
const MAX_CACHE_BYTES = 1 << 22;
/** The table of a profile with fewer classes is so cheap to compute that it should not evict another. */
const MIN_CACHED_CLASSES = 4;

/**
 * With many classes, the bounding box of a cluster of profiles is mostly empty and gives a loose bound. This class
 * bounds the term of each id instead. Profiles with no class in common are at distance 1, so only the others are
 * computed.
 */
@unmanaged
export class IdBounds {
  feature: Feature;
  clusterTree: ClusterTree;
  /**
   * An inverted index: class `c` occurs in the profiles from `starts[c]` to `starts[c + 1]` of the next three arrays.
   */
  starts: Span<i32>;
  ids: Span<i32>;
  probabilities: Span<f32>;
  logarithms: Span<f32>;
  /** Per id, twice its distance from the query's profile. */
  doubledDistances: Span<f32>;

  /** A cache slot holds a bound table as `ClusterTree` lays it out, then the top 16 bits of each id's bound. */
  slots: usize;
  slotBytes: i32;
  slotCount: i32;
  /** Per slot, its query's id plus one. */
  slotKeys: Span<i32>;

  static create(clusterTree: ClusterTree): IdBounds {
    const bounds = allocateZeroedObject<IdBounds>();
    const feature = clusterTree.feature;
    bounds.feature = feature;
    bounds.clusterTree = clusterTree;
    bounds.buildInvertedIndex(feature, clusterTree.classCount);
    bounds.doubledDistances = Span.allocate<f32>(roundUp(feature.lastId, 8));
    bounds.slotBytes = 8 * clusterTree.stride + 2 * roundUp(feature.lastId, 8);
    bounds.slotCount = 1 + min(feature.profileCount, MAX_CACHE_BYTES / bounds.slotBytes);
    bounds.slots = Span.allocate<u8>(bounds.slotBytes * bounds.slotCount).getAddress(0);
    bounds.slotKeys = Span.allocateZeroed<i32>(bounds.slotCount);
    return bounds;
  }

  buildInvertedIndex(feature: Feature, classCount: i32): void {
    const entryCount = feature.starts[feature.profileCount];
    const starts = Span.allocateZeroed<i32>(classCount + 1);
    this.ids = Span.allocate<i32>(entryCount);
    this.probabilities = Span.allocate<f32>(entryCount);
    this.logarithms = Span.allocate<f32>(entryCount);
    for (let entryIndex = 0; entryIndex < entryCount; entryIndex++) starts[feature.classes[entryIndex]] += 1;
    for (let label = 1; label <= classCount; label++) starts[label] += starts[label - 1];
    for (let id = feature.profileCount - 1; id >= 0; id--) {
      for (let entryIndex = feature.starts[id]; entryIndex < feature.starts[id + 1]; entryIndex++) {
        const index = starts[feature.classes[entryIndex]] - 1;
        starts[feature.classes[entryIndex]] = index;
        this.ids[index] = id;
        this.probabilities[index] = <f32>feature.probabilities[entryIndex];
        this.logarithms[index] = Mathf.log2(this.probabilities[index]);
      }
    }
    this.starts = starts;
  }

  /** Returns the bound of each cluster tree node for a query with `id`. The table is valid until the next call. */
  getBoundTable(id: i32): Span<f32> {
    const feature = this.feature;
    const isCached =
      id < feature.profileCount && feature.starts[id + 1] - feature.starts[id] >= MIN_CACHED_CLASSES;
    const slot = isCached ? 1 + (id % (this.slotCount - 1)) : 0;
    const table = changetype<Span<f32>>(this.slots + slot * this.slotBytes);
    if (this.slotKeys[slot] !== id + 1) {
      this.slotKeys[slot] = id + 1;
      this.computeDistances(id);
      this.fillBoundTable(table);
    }
    return table;
  }

  /** The bounds per id that are stored after `table`. */
  @inline
  getIdBounds(table: Span<f32>): Span<u16> {
    return changetype<Span<u16>>(table.sliceFrom(2 * this.clusterTree.stride));
  }

  computeDistances(id: i32): void {
    const feature = this.feature;
    const doubledDistances = this.doubledDistances;
    for (let firstId = 0, end = roundUp(feature.lastId, 8); firstId < end; firstId += 4)
      doubledDistances.setVector(firstId, f32x4.splat(2));
    if (id < feature.profileCount) {
      for (let entryIndex = feature.starts[id]; entryIndex < feature.starts[id + 1]; entryIndex++)
        this.addClass(feature.classes[entryIndex], <f32>feature.probabilities[entryIndex]);
    }
    if (id < feature.lastId) doubledDistances[id] = 0;
  }

  /** Where both profiles have the class, its contribution replaces the sum of their two probabilities. */
  addClass(label: i32, probability: f32): void {
    const metric = this.feature.metric;
    const p = f32x4.splat(probability);
    const logP = f32x4.splat(Mathf.log2(probability));
    const doubledDistances = this.doubledDistances;
    const ids = this.ids;
    for (let index = this.starts[label], end = this.starts[label + 1]; index < end; index += 4) {
      const q = this.probabilities.getVector(index);
      const correction = f32x4.sub(
        ClusterTree.boundContribution(metric, p, q, logP, this.logarithms.getVector(index)),
        f32x4.add(p, q),
      );
      doubledDistances[ids[index]] += f32x4.extract_lane(correction, 0);
      if (index + 1 < end) doubledDistances[ids[index + 1]] += f32x4.extract_lane(correction, 1);
      if (index + 2 < end) doubledDistances[ids[index + 2]] += f32x4.extract_lane(correction, 2);
      if (index + 3 < end) doubledDistances[ids[index + 3]] += f32x4.extract_lane(correction, 3);
    }
  }

  /** Truncating the low 16 bits of a bound rounds it down. */
  fillBoundTable(table: Span<f32>): void {
    const clusterTree = this.clusterTree;
    const doubledDistances = this.doubledDistances;
    const idBounds = this.getIdBounds(table);
    const tolerance = f32x4.splat(<f32>(clusterTree.classCount + 32) * 4 * f32.EPSILON);
    const scale = f32x4.splat(clusterTree.scale);
    for (let firstId = 0, end = this.feature.lastId; firstId < end; firstId += 8) {
      const lowHalf = f32x4.mul(
        f32x4.pmax(f32x4.sub(doubledDistances.getVector(firstId), tolerance), f32x4.splat(0)),
        scale,
      );
      const highHalf = f32x4.mul(
        f32x4.pmax(f32x4.sub(doubledDistances.getVector(firstId, 1), tolerance), f32x4.splat(0)),
        scale,
      );
      idBounds.setVector(firstId, i16x8.narrow_i32x4_u(i32x4.shr_u(lowHalf, 16), i32x4.shr_u(highHalf, 16)));
    }
    const laneIndices = i16x8(0, 1, 2, 3, 4, 5, 6, 7);
    for (let cluster = 0; cluster < clusterTree.clusterCount; cluster++) {
      let minBounds = i16x8.splat(-1);
      for (
        let firstId = clusterTree.firstIds[cluster], end = clusterTree.firstIds[cluster + 1];
        firstId < end;
        firstId += 8
      ) {
        const paddingMask = i16x8.ge_u(laneIndices, i16x8.splat(<i16>(end - firstId)));
        minBounds = i16x8.min_u(minBounds, v128.or(idBounds.getVector(firstId), paddingMask));
      }
      minBounds = i16x8.min_u(minBounds, i32x4.shuffle(minBounds, minBounds, 2, 3, 0, 1));
      minBounds = i16x8.min_u(minBounds, i32x4.shuffle(minBounds, minBounds, 1, 0, 3, 2));
      table[cluster] = reinterpret<f32>(
        min<u32>(i16x8.extract_lane_u(minBounds, 0), i16x8.extract_lane_u(minBounds, 1)) << 16,
      );
    }
    clusterTree.boundInternalNodes(table);
  }
}
