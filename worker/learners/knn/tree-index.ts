import { InputError } from '../../../shared/errors.ts';
import { subtractSorted, type Batch } from '../../../shared/learners/knn/batches.ts';
import type { KnnSettings } from '../../../shared/learners/knn/settings.ts';
import type { DistanceGroups } from './distance-groups.ts';
import {
  createAxis,
  createKernelRows,
  encodeFeature,
  encodeQueryColumn,
  getId,
  type EncodedFeature,
} from './encoding.ts';
import {
  Engine,
  listDistinctQueries,
  mergeTrainingRows,
  type QueryOrder,
  type SearchIndex,
} from './engine.ts';
import { compareSummationOrder, getFeatures, isNumericOrOverlap, type Feature } from './features.ts';
import { scratchKernel, type Kernel, type Pointer } from './kernel.ts';
import { ExactMatches } from './matches.ts';
import { getTargets, type Queries, type Targets, type Training } from './training.ts';

/** Rows times features. More might exceed the kernel's 4 GB of memory. */
export const MAX_TREE_CELLS = 120_000_000;
/** A class with more than this fraction of the training rows gets separate subtrees. */
const DOMINANT_CLASS_FRACTION = 2 / 3;
/** The maximum number of added features that may split the tree, taken by descending weight. */
const MAX_ADDED_SPLIT_AXES = 8;
/** Fewer queries are not worth merging and ordering. */
const MIN_ORDERED_QUERIES = 32;

/** A k-d tree for a whole batch, or a sorted array for one numeric feature. The first `loadQueries` builds it. */
export class TreeIndex implements SearchIndex {
  /** The base's features in summation order, then one per subset of a forward step. */
  private readonly columns: readonly EncodedFeature[];
  private readonly baseFeatures: readonly Feature[];
  private readonly addedFeatures: readonly Feature[];
  private readonly targets: Targets;
  private readonly exactMatches: ExactMatches;
  private engine?: Engine;
  private queries!: Queries;
  private queryColumns: readonly EncodedFeature[] = [];
  private readonly kernel: Kernel;
  private readonly training: Training;
  private readonly batch: Batch;

  constructor(kernel: Kernel, training: Training, batch: Batch, settings: KnnSettings) {
    this.kernel = kernel;
    this.training = training;
    this.batch = batch;
    const addedColumns = batch.subsets.flatMap((subset) => subtractSorted(subset.features, batch.base));
    this.baseFeatures = getFeatures(training, batch.base, settings).sort(compareSummationOrder);
    this.addedFeatures = getFeatures(training, addedColumns, settings);
    const [rowCount, columnCount] = [training.train.length, this.baseFeatures.length + addedColumns.length];
    if (rowCount * (columnCount + 8) > MAX_TREE_CELLS) {
      throw new InputError(
        `k-NN cannot hold ${rowCount} rows of ${columnCount} features; use fewer of either`,
      );
    }
    this.columns = [...this.baseFeatures, ...this.addedFeatures].map((feature) =>
      encodeFeature(training, feature, settings),
    );
    this.targets = getTargets(training);
    this.exactMatches = new ExactMatches(training, batch);
  }

  loadQueries(queries: Queries): QueryOrder {
    const { data, test } = (this.queries = queries);
    this.queryColumns = this.columns.map((column) =>
      encodeQueryColumn(column, data.columns[column.feature.column]),
    );
    const order =
      test.length < MIN_ORDERED_QUERIES
        ? listDistinctQueries(new Int32Array(test.length).map((_, index) => index))
        : this.orderQueries();
    this.engine ??= this.buildEngine();
    return order;
  }

  findNeighbours(queryIndex: number, groupCount: number): Engine {
    const { queryColumns, engine } = this;
    const { floats, queryOffset } = engine!;
    const row = this.queries.test[queryIndex];
    for (let columnIndex = 0; columnIndex < queryColumns.length; columnIndex++) {
      const column = queryColumns[columnIndex];
      const id = getId(column, row);
      floats[(queryOffset >>> 1) + columnIndex] = column.symbolIds ? id : column.codedColumn.numbers![id];
    }
    return engine!.findNeighbours(groupCount);
  }

  readExactMatches(subsetIndex: number, queryIndex: number, groups: DistanceGroups): boolean {
    const classCounts = this.exactMatches.findClassCounts(
      subsetIndex,
      this.queries.data,
      this.queries.test[queryIndex],
    );
    if (classCounts) groups.assign(classCounts);
    return classCounts !== undefined;
  }

  /** Makes similar queries adjacent, so that a search finds its blocks in the CPU cache. */
  private orderQueries(): QueryOrder {
    const {
      queryColumns,
      queries: { test },
    } = this;
    scratchKernel.reset();
    const rows = createKernelRows(scratchKernel, test, queryColumns);
    const representatives = scratchKernel.createInt32View(scratchKernel.mergeRows(rows), test.length).slice();
    if (this.shouldUseSortedSearch()) return listDistinctQueries(representatives);
    const axes = this.sortColumnsByWeight()
      .slice(0, this.countSplitAxes())
      .map((columnIndex) =>
        createAxis(scratchKernel, queryColumns[columnIndex], columnIndex, this.targets.sizes.length),
      );
    const sortedRows = scratchKernel.sortRows(
      this.createSplitter(scratchKernel, rows, scratchKernel.copyToMemory(Int32Array.from(axes))),
    );
    return {
      representatives,
      queryIndices: scratchKernel
        .createInt32View(sortedRows, listDistinctQueries(representatives).queryIndices.length)
        .slice(),
    };
  }

  private buildEngine(): Engine {
    const { kernel, targets, columns } = this;
    const { sizes, isNumeric } = targets;
    kernel.reset();
    const axes = columns.map((column, columnIndex) => createAxis(kernel, column, columnIndex, sizes.length));
    const sortedAxes = kernel.copyToMemory(
      Int32Array.from(this.sortColumnsByWeight(), (columnIndex) => axes[columnIndex]),
    );
    const rows = createKernelRows(kernel, this.training.train, columns, targets);
    mergeTrainingRows(kernel, rows, targets);
    const subsets = this.createSubsets(axes);
    if (this.shouldUseSortedSearch())
      return new Engine(kernel, kernel.createSortedSearch(rows, axes[0]), kernel.runSortedSearch, subsets, 8);
    const {
      starts,
      rows: { length: trainRowCount },
    } = targets;
    const dominantLabel = isNumeric
      ? -1
      : sizes.findIndex(
          (_, classIndex) =>
            starts[classIndex + 1] - starts[classIndex] > DOMINANT_CLASS_FRACTION * trainRowCount,
        );
    const tree = kernel.createTree(
      this.createSplitter(kernel, rows, sortedAxes),
      sortedAxes,
      this.baseFeatures.length,
      dominantLabel,
    );
    const [createSearch, runSearch] = this.shouldSweep()
      ? [kernel.createSweep, kernel.runSweep]
      : [kernel.createBatchSearch, kernel.runBatchSearch];
    return new Engine(kernel, createSearch(tree, subsets.length), runSearch, subsets, 8 * columns.length);
  }

  private createSubsets(axes: readonly Pointer[]): Pointer[] {
    const { kernel, batch, baseFeatures, addedFeatures } = this;
    return batch.subsets.map(({ features }, index) => {
      if (addedFeatures.length > 0) {
        const termIndex = baseFeatures.filter(
          (feature) => compareSummationOrder(feature, addedFeatures[index]) < 0,
        ).length;
        return kernel.createSubset(axes[baseFeatures.length + index], 1, termIndex);
      }
      const [removedColumn] = subtractSorted(batch.base, features);
      const termIndex = baseFeatures.findIndex((feature) => feature.column === removedColumn);
      return termIndex < 0
        ? kernel.createSubset(0, 0, 0)
        : kernel.createSubset(axes[termIndex], -1, termIndex);
    });
  }

  /** The base's columns, then the added columns, each by descending weight, so that a sum of bounds exits earliest. */
  private sortColumnsByWeight(): number[] {
    const sortByWeight = (features: readonly Feature[], offset: number): number[] =>
      [...features.keys()]
        .sort((a, b) => features[b].weight - features[a].weight)
        .map((index) => offset + index);
    return [
      ...sortByWeight(this.baseFeatures, 0),
      ...sortByWeight(this.addedFeatures, this.baseFeatures.length),
    ];
  }

  private countSplitAxes(): number {
    return (
      this.baseFeatures.length +
      (this.shouldSweep() ? 0 : Math.min(this.addedFeatures.length, MAX_ADDED_SPLIT_AXES))
    );
  }

  private createSplitter(kernel: Kernel, rows: Pointer, axes: Pointer): Pointer {
    const { baseFeatures, addedFeatures } = this;
    // Overlap leaves many ties, which only the added features can break.
    const isOverlap = baseFeatures.every(({ metric }) => metric === 'overlap');
    const addedAxisWeight = 1 / (isOverlap ? Math.sqrt(addedFeatures.length) : addedFeatures.length);
    const axisWeights = new Float64Array(this.countSplitAxes())
      .fill(1)
      .fill(addedAxisWeight, baseFeatures.length);
    return kernel.createSplitter(rows, axes, kernel.copyToMemory(axisWeights), axisWeights.length);
  }

  /** At weight 0 all rows are equidistant, which the tree detects immediately. */
  private shouldUseSortedSearch(): boolean {
    const [{ feature }] = this.columns;
    return this.columns.length === 1 && feature.metric === 'numeric' && feature.weight > 0;
  }

  /** A sweep needs bounds that equal distances up to rounding, and a numeric base feature to keep its groups small. */
  private shouldSweep(): boolean {
    const { baseFeatures, addedFeatures } = this;
    return (
      addedFeatures.length > 0 &&
      baseFeatures.some(({ metric, weight }) => metric === 'numeric' && weight > 0) &&
      [...baseFeatures, ...addedFeatures].every(isNumericOrOverlap)
    );
  }
}
