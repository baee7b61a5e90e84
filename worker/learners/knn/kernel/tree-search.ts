import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { LANE_COUNT, LaneEncoding } from './axis';
import { Lanes } from './lanes';
import { ExactDistances } from './distances';
import { PriorityQueue } from './priority-queue';
import { Block, MIXED_LABEL, Tree } from './tree';
import { Subset } from './subset';
import { ENTRY_BYTES, Visit, VISIT_BYTES } from './visit';

/**
 * The number of leaves to visit before any block is deferred. They shrink the radius in which other classes are sought.
 */
const WARM_UP_LEAF_COUNT = 3;
/** After this many leaves the limits barely shrink, and memory order is faster than best-first order. */
const MAX_BEST_FIRST_LEAVES = 48;
/** With at most this many base features, a greedy descent by minimum bound reaches a leaf near the query. */
const MAX_BASE_SIZE_FOR_DESCENT = 3;

/**
 * An exact best-first search for many subsets at once. Single-precision bounds prune rows, and the remaining rows get
 * their exact distance. While all of a subset's neighbours have one class, blocks of only that class cannot change its
 * vote: they are deferred, and visited only if another class is found.
 */
@unmanaged
export class TreeSearch {
  tree: Tree;
  distances: ExactDistances;
  /** A search for a single subset need not track which rows were offered. */
  isSingleSubset: bool;
  /** Multiplying a single-precision sum by this compensates for its rounding error. */
  safetyFactor: f32;

  queue: PriorityQueue;
  deferredQueue: PriorityQueue;
  /** The class of every deferred block, or MIXED_LABEL. */
  deferredLabel: i32;
  visitBuffer: usize;
  nextVisit: usize;
  /** The subsets that need the current block. */
  activeSubsets: Span<Subset>;
  activeCount: i32;
  baseLanes: Lanes;
  minLanes: Lanes;
  zeroLanes: Lanes;
  /** Counted per run. */
  visitedLeafCount: i32;
  /** Stored only so that the prefetching loads are not optimised away. */
  checksum: i32;

  /** The rows whose exact distance the last run computed, and their distances under the base. */
  evaluatedRows: Span<i32>;
  evaluatedDistances: Span<f64>;
  evaluatedCount: i32;
  /** A run for a single subset aborts when `evaluatedCount` reaches this. */
  maxEvaluatedCount: i32;
  /** Per row, the value of `queryCount` when it was last offered to all subsets. */
  lastOfferedQueries: Span<i32>;
  queryCount: i32;

  static create(tree: Tree, distances: ExactDistances, subsetCount: i32): TreeSearch {
    const search = allocateZeroedObject<TreeSearch>();
    search.tree = tree;
    search.distances = distances;
    search.isSingleSubset = subsetCount === 1;
    search.maxEvaluatedCount = i32.MAX_VALUE;
    search.safetyFactor = 1 - <f32>(distances.baseCount + 8) * f32.EPSILON * 2;
    search.queue = PriorityQueue.create(2 * tree.blockCount);
    search.deferredQueue = PriorityQueue.create(2 * tree.blockCount);
    const visitBytes = <i64>(VISIT_BYTES + ENTRY_BYTES) * subsetCount;
    search.visitBuffer = Span.allocate<u8>(visitBytes * (tree.branchCount + 1)).getAddress(0);
    search.activeSubsets = Span.allocate<Subset>(subsetCount);
    search.baseLanes = allocateZeroedObject<Lanes>();
    search.minLanes = allocateZeroedObject<Lanes>();
    search.zeroLanes = allocateZeroedObject<Lanes>();
    search.evaluatedRows = Span.allocate<i32>(tree.rows.rowCount);
    search.evaluatedDistances = Span.allocate<f64>(tree.rows.rowCount);
    search.lastOfferedQueries = Span.allocateZeroed<i32>(tree.rows.rowCount);
    return search;
  }

  setQuery(query: Span<f64>): void {
    const axes = this.tree.axes;
    let tolerance = 2 * f64.EPSILON;
    for (let index = 0; index < this.tree.axisCount; index++)
      tolerance += axes[index].setQuery(query[axes[index].column]);
    this.distances.tolerance = tolerance;
    this.queryCount++;
  }

  /** Prevents later runs for this query from offering `row`. Returns false if it was already marked. */
  @inline
  markOffered(row: i32): bool {
    const isFirstOffer = this.lastOfferedQueries[row] !== this.queryCount;
    this.lastOfferedQueries[row] = this.queryCount;
    return isFirstOffer;
  }

  /** Completes the neighbours of each subset. */
  run(subsets: Span<Subset>, subsetCount: i32): void {
    this.visitedLeafCount = 0;
    this.evaluatedCount = 0;
    this.activeSubsets.copy(subsets, subsetCount);
    this.activeCount = subsetCount;
    this.nextVisit = this.visitBuffer;
    this.queue.length = this.deferredQueue.length = 0;
    this.visitBlock(this.tree.root);
    this.drainQueue(subsets, subsetCount);
    while (this.deferredQueue.length > 0 && !areAllUnanimous(subsets, subsetCount, this.deferredLabel)) {
      const deferredQueue = this.deferredQueue;
      this.deferredQueue = this.queue;
      this.queue = deferredQueue;
      if (!this.drainQueue(subsets, subsetCount)) break;
    }
  }

  /** Empties the queue, and returns whether any block was visited. */
  drainQueue(subsets: Span<Subset>, subsetCount: i32): bool {
    const queue = this.queue;
    let hasVisited = false;
    while (queue.length > 0) {
      const bound = queue.minBound;
      const child = queue.pop();
      if (this.openChild(child, bound)) hasVisited = true;
      else if (!isWithinAnyLimit(subsets, subsetCount, bound)) queue.length = 0;
    }
    return hasVisited;
  }

  /** Visits `child` for the subsets that need it now, and returns whether there were any. */
  openChild(child: usize, bound: f32): bool {
    const parent = changetype<Visit>(child & ~(LANE_COUNT - 1));
    const lane = (<i32>child) & (LANE_COUNT - 1);
    if (this.activateSubsets(parent, lane)) {
      const label = <i32>parent.block.labels[lane];
      this.deferredLabel =
        this.deferredQueue.length === 0 || label === this.deferredLabel ? label : MIXED_LABEL;
      this.deferredQueue.push(bound, child);
    }
    if (this.activeCount === 0) return false;
    this.visitBlock(changetype<Block>(parent.block.children[lane]));
    return true;
  }

  /** Collects the subsets that need a child now, and returns whether any other subset defers it. */
  activateSubsets(parent: Visit, lane: i32): bool {
    const label = this.visitedLeafCount < WARM_UP_LEAF_COUNT ? MIXED_LABEL : <i32>parent.block.labels[lane];
    const activeSubsets = this.activeSubsets;
    let activeCount = 0;
    let isDeferred = 0;
    for (let index = 0; index < parent.entryCount; index++) {
      const entry = parent.getEntry(index);
      const subset = entry.subset;
      const bound = entry.lanes.bounds[lane];
      const isNear = <i32>(bound <= subset.limit);
      const hasSameLabel = (<i32>(label !== MIXED_LABEL)) & (<i32>(label === subset.unanimousLabel));
      const isNeeded = isNear & ~hasSameLabel;
      isDeferred |= isNear & hasSameLabel;
      // A child that is dequeued again must not offer this subset the same rows twice.
      entry.lanes.bounds[lane] = reinterpret<f32>(select(0x7f800000, reinterpret<i32>(bound), isNeeded));
      activeSubsets[activeCount] = subset;
      activeCount += isNeeded;
    }
    this.activeCount = activeCount;
    return isDeferred !== 0;
  }

  visitBlock(block: Block): void {
    if (block.isLeaf) this.visitedLeafCount++;
    else if (
      block.isNarrow &&
      this.isSingleSubset &&
      this.distances.offerBox(block.box, this.activeSubsets[0])
    )
      return;
    const limit = this.computeBaseLimit() / this.safetyFactor;
    if (
      !this.baseLanes.sumBounds(
        this.zeroLanes,
        this.safetyFactor,
        block,
        this.tree.axes,
        this.distances.baseCount,
        limit,
      )
    )
      return;
    if (this.activeCount > 1 && this.activeSubsets[0].sign > 0) this.dropDistantSubsets(block);
    const visit = changetype<Visit>(this.nextVisit);
    let laneMask = this.boundSubsets(visit, block);
    if (block.isLeaf) {
      this.evaluateRows(visit, laneMask);
    } else if (laneMask !== 0) {
      this.nextVisit = changetype<usize>(visit.getEntry(visit.entryCount));
      if (this.visitedLeafCount === 0 && this.distances.baseCount <= MAX_BASE_SIZE_FOR_DESCENT)
        laneMask = this.openNearestChild(visit, laneMask);
      if (this.visitedLeafCount > MAX_BEST_FIRST_LEAVES) this.prefetchChildren(block, laneMask);
      for (; laneMask !== 0; laneMask &= laneMask - 1) {
        const child = changetype<usize>(visit) + ctz(laneMask);
        const bound = this.minLanes.bounds[ctz(laneMask)];
        if (this.visitedLeafCount > MAX_BEST_FIRST_LEAVES) this.openChild(child, 0);
        else this.queue.push(bound > 0 ? bound : 0, child);
      }
    }
  }

  /**
   * Loads the first cache lines of the children in `laneMask` without a branch between them, so that their misses
   * overlap.
   */
  @inline
  prefetchChildren(block: Block, laneMask: i32): void {
    let sum = 0;
    for (; laneMask !== 0; laneMask &= laneMask - 1) {
      const child = changetype<Span<i32>>(block.children[ctz(laneMask)]);
      sum += child[0] + child[32] + child[48] + child[64] + child[80];
    }
    this.checksum = sum;
  }

  /**
   * Opens the child with the minimum bound immediately, so that tighter limits keep most others out of the queue.
   * Returns the mask of the remaining children.
   */
  openNearestChild(visit: Visit, laneMask: i32): i32 {
    this.openChild(changetype<usize>(visit) + this.minLanes.findMinLane(laneMask), 0);
    return visit.maskWithinLimits(this.minLanes);
  }

  /** Returns the bound under the base beyond which no active subset has a neighbour. */
  computeBaseLimit(): f32 {
    if (this.activeSubsets[0].sign < 0) return Infinity;
    // Limits are not negative, so their bit patterns sort in the same order.
    let bits = 0;
    for (let index = 0; index < this.activeCount; index++)
      bits = max(bits, reinterpret<i32>(this.activeSubsets[index].limit));
    return reinterpret<f32>(bits);
  }

  /** Drops the active subsets whose limit is below the base's bound in every lane. */
  dropDistantSubsets(block: Block): void {
    const lanes = this.baseLanes;
    // `findMinLane` ignores the low four bits of a bound, so they are cleared here too.
    const bits = reinterpret<i32>(lanes.bounds[lanes.findMinLane(block.laneMask)]) & -LANE_COUNT;
    const activeSubsets = this.activeSubsets;
    let activeCount = 0;
    for (let index = 0, end = this.activeCount; index < end; index++) {
      const subset = activeSubsets[index];
      activeSubsets[activeCount] = subset;
      activeCount += <i32>(reinterpret<f32>(bits) <= subset.limit);
    }
    this.activeCount = activeCount;
  }

  /** Bounds `block` for each active subset, and returns a mask of the lanes that are within any subset's limit. */
  boundSubsets(visit: Visit, block: Block): i32 {
    const minLanes = this.minLanes;
    minLanes.fill(Infinity);
    let entryCount = 0;
    let laneMask = 0;
    for (let index = 0; index < this.activeCount; index++) {
      const subset = this.activeSubsets[index];
      const entry = visit.getEntry(entryCount);
      entry.lanes.sumBounds(
        this.baseLanes,
        subset.sign,
        block,
        subset.axes,
        <i32>(subset.sign !== 0),
        Infinity,
      );
      entry.subset = subset;
      const nearMask = entry.lanes.maskWithinLimit(subset.limit) & block.laneMask;
      minLanes.takeMinimum(entry.lanes);
      laneMask |= nearMask;
      entryCount += <i32>(nearMask !== 0);
    }
    visit.block = block;
    visit.entryCount = entryCount;
    return laneMask;
  }

  /** In the first leaves, evaluates rows by ascending bound, which shrinks the limits fastest. */
  evaluateRows(visit: Visit, laneMask: i32): void {
    while (laneMask !== 0) {
      const lane =
        this.visitedLeafCount <= WARM_UP_LEAF_COUNT ? this.minLanes.findMinLane(laneMask) : ctz(laneMask);
      laneMask ^= 1 << lane;
      this.evaluateRow(visit, lane);
    }
  }

  /**
   * Whether the row's exact terms exceed their bounds by more than `maxMargin`. High-cardinality features have the
   * loosest bounds and the most expensive terms, so the loop exits at the first one that prunes the row.
   */
  exceedsBounds(row: i32, maxMargin: f64): bool {
    const ids = this.tree.rows.getRow(row);
    for (let index = 0; index < this.distances.baseCount && maxMargin >= 0; index++) {
      const axis = this.tree.axes[index];
      if (axis.leafEncoding === LaneEncoding.ClusterNode) maxMargin -= axis.computeBoundGap(ids[axis.column]);
    }
    return maxMargin < 0;
  }

  evaluateRow(visit: Visit, lane: i32): void {
    let maxMargin: f64 = 0;
    const activeSubsets = this.activeSubsets;
    let activeCount = 0;
    for (let index = 0; index < visit.entryCount; index++) {
      const entry = visit.getEntry(index);
      activeSubsets[activeCount] = entry.subset;
      const margin = <f64>entry.subset.limit - entry.lanes.bounds[lane];
      activeCount += <i32>(margin >= 0);
      maxMargin = f64x2.extract_lane(f64x2.pmax(f64x2.splat(maxMargin), f64x2.splat(margin)), 0);
    }
    if (activeCount === 0) return;
    const row = visit.block.children[lane];
    if (this.lastOfferedQueries[row] === this.queryCount) return;
    if (activeSubsets[0].sign >= 0 && this.exceedsBounds(row, maxMargin)) return;
    this.evaluatedRows[this.evaluatedCount] = row;
    this.evaluatedDistances[this.evaluatedCount++] = this.distances.loadRow(row);
    for (let index = 0; index < activeCount; index++)
      this.distances.addRowIfWithinRadius(activeSubsets[index]);
    if (this.evaluatedCount >= this.maxEvaluatedCount) activeSubsets[0].limit = -1;
  }
}

function areAllUnanimous(subsets: Span<Subset>, subsetCount: i32, label: i32): bool {
  for (let index = 0; index < subsetCount; index++) if (subsets[index].unanimousLabel !== label) return false;
  return label !== MIXED_LABEL;
}

function isWithinAnyLimit(subsets: Span<Subset>, subsetCount: i32, bound: f32): bool {
  for (let index = 0; index < subsetCount; index++) if (bound <= subsets[index].limit) return true;
  return false;
}
