import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { MismatchCounter } from './mismatches';
import { TreeSearch } from './tree-search';
import { Subset } from './subset';

/**
 * Searches for a batch of subsets. It first finds the base's neighbours, with a few extra groups. Adding a feature
 * never decreases a distance, so this resolves every subset whose radius is below the base's. The unresolved subsets
 * then traverse the tree together, starting from those neighbours.
 */
@unmanaged
export class BatchSearch {
  search: TreeSearch;
  mismatchCounter: MismatchCounter | null;
  base: Subset;
  /** The minimum number of extra groups for the base. It is lower under overlap, where a group has many rows. */
  minExtraGroupCount: i32;
  unresolvedSubsets: Span<Subset>;

  static create(search: TreeSearch, subsetCount: i32): BatchSearch {
    const batchSearch = allocateZeroedObject<BatchSearch>();
    batchSearch.search = search;
    const mismatchCounter = search.isSingleSubset ? MismatchCounter.create(search.distances) : null;
    if (mismatchCounter) search.maxEvaluatedCount = mismatchCounter.maxEvaluatedCount;
    batchSearch.mismatchCounter = mismatchCounter;
    batchSearch.minExtraGroupCount = search.distances.isOverlap ? 1 : 3;
    batchSearch.base = allocateZeroedObject<Subset>();
    batchSearch.unresolvedSubsets = Span.allocate<Subset>(subsetCount);
    return batchSearch;
  }

  /** Finds the nearest `groupCount` groups of each subset, or proves that all their rows have its `unanimousLabel`. */
  run(query: Span<f64>, subsets: Span<Subset>, subsetCount: i32, groupCount: i32): void {
    const search = this.search;
    const unresolvedSubsets = this.unresolvedSubsets;
    search.setQuery(query);
    for (let index = 0; index < subsetCount; index++) subsets[index].clear(groupCount);
    if (subsetCount === 1) {
      this.runSingleSubset(subsets, groupCount);
      return;
    }
    const base = this.base;
    base.clear(groupCount, this.minExtraGroupCount + groupCount / 2);
    unresolvedSubsets[0] = base;
    search.run(unresolvedSubsets, 1);
    this.offerBaseNeighbours(subsets, subsetCount);
    let unresolvedCount = 0;
    for (let index = 0; index < subsetCount; index++) {
      const subset = subsets[index];
      const isResolved = subset.sign > 0 && base.radius - subset.radius > 2 * f64.EPSILON;
      if (!isResolved) unresolvedSubsets[unresolvedCount++] = subset;
    }
    if (unresolvedCount > 0) search.run(unresolvedSubsets, unresolvedCount);
  }

  runSingleSubset(subsets: Span<Subset>, groupCount: i32): void {
    const mismatchCounter = this.mismatchCounter;
    this.search.run(subsets, 1);
    if (!mismatchCounter || this.search.evaluatedCount < this.search.maxEvaluatedCount) return;
    subsets[0].clear(groupCount);
    mismatchCounter.run(subsets[0]);
  }

  /** Offers the base's neighbours to each subset by ascending distance, which is the cheapest insertion order. */
  offerBaseNeighbours(subsets: Span<Subset>, subsetCount: i32): void {
    const search = this.search;
    const base = this.base;
    for (let neighbourIndex = 0; neighbourIndex < base.length; neighbourIndex++) {
      const distance = base.getNeighbour(neighbourIndex).distance;
      for (let evaluatedIndex = 0; evaluatedIndex < search.evaluatedCount; evaluatedIndex++) {
        if (
          search.evaluatedDistances[evaluatedIndex] !== distance ||
          !search.markOffered(search.evaluatedRows[evaluatedIndex])
        )
          continue;
        search.distances.loadRow(search.evaluatedRows[evaluatedIndex]);
        for (let index = 0; index < subsetCount; index++) {
          const subset = subsets[index];
          if (subset.sign < 0 || subset.isWithinRadius(distance))
            search.distances.addRowIfWithinRadius(subset);
        }
      }
    }
  }
}
