import type { Dataset } from '../../../shared/data/dataset.ts';
import { isVectorMetric, type Metric } from '../../../shared/learners/knn/settings.ts';
import { CompressedRows, ENTRY_WORD_COUNT, type SourceColumns } from './compressed-rows.ts';
import type { DistanceGroups } from './distance-groups.ts';
import {
  Engine,
  listDistinctQueries,
  mergeTrainingRows,
  type QueryOrder,
  type SearchIndex,
} from './engine.ts';
import { compareSummationOrder, type Feature } from './features.ts';
import { scratchKernel, type Kernel } from './kernel.ts';
import { getKernelLabel, getTargets, type Queries, type Training } from './training.ts';

/**
 * Compares each query with every training row, for one subset. Zeros are not stored. The first `loadQueries` builds it.
 */
export class ScanIndex implements SearchIndex {
  private readonly features: readonly Feature[];
  private readonly metric: Metric;
  private engine?: Engine;
  private queryCells = new Int32Array();
  private queryStarts: Int32Array = new Int32Array();
  private readonly kernel: Kernel;
  private readonly training: Training;

  constructor(kernel: Kernel, training: Training, features: readonly Feature[]) {
    this.kernel = kernel;
    this.training = training;
    this.features = features.toSorted(compareSummationOrder);
    this.metric = features[0].metric;
  }

  loadQueries({ data, test }: Queries): QueryOrder {
    scratchKernel.reset();
    const { pointer, cellsPointer, starts } = new CompressedRows(
      scratchKernel,
      test,
      this.getSourceColumns(data),
    );
    const representatives = scratchKernel
      .createInt32View(scratchKernel.mergeRows(pointer), test.length)
      .slice();
    this.queryCells = scratchKernel.createInt32View(cellsPointer, starts[test.length]).slice();
    this.queryStarts = starts;
    this.engine ??= this.buildEngine();
    return listDistinctQueries(representatives);
  }

  findNeighbours(queryIndex: number, groupCount: number): Engine {
    const { queryCells, queryStarts, engine } = this;
    engine!.integers.set(
      queryCells.subarray(queryStarts[queryIndex], queryStarts[queryIndex + 1]),
      engine!.queryOffset,
    );
    return engine!.findNeighbours(groupCount);
  }

  readExactMatches(_subsetIndex: number, _queryIndex: number, groups: DistanceGroups): boolean {
    this.engine!.repeatSearch(1, [0], this.kernel.findScanMatches);
    this.engine!.readGroups(0, groups);
    return groups.length > 0;
  }

  private getSourceColumns({ columns }: Dataset): SourceColumns {
    return {
      columns: this.features.map(({ column }) => columns[column]),
      fillValues: this.features.map(({ median }) => (isVectorMetric(this.metric) ? median : NaN)),
    };
  }

  private buildEngine(): Engine {
    const { kernel, features, metric, training } = this;
    const targets = getTargets(training);
    kernel.reset();
    const { pointer } = new CompressedRows(
      kernel,
      training.train,
      this.getSourceColumns(training.data),
      (row) => getKernelLabel(targets, row),
    );
    mergeTrainingRows(kernel, pointer, targets);
    const createEngine = (scan: number, runSearch: Kernel['runScan']): Engine =>
      new Engine(
        kernel,
        scan,
        runSearch,
        [kernel.createSubset(0, 0, 0)],
        4 * (ENTRY_WORD_COUNT * features.length + 1),
      );
    if (isVectorMetric(metric)) {
      const weights = kernel.copyToMemory(new Float64Array(features.map(({ weight }) => weight)));
      return createEngine(
        kernel.createVectorScan(pointer, weights, features.length, metric === 'cosine'),
        kernel.runVectorScan,
      );
    }
    const statistics = new Float64Array(4 * features.length);
    features.forEach(({ weight, min, max, median }, index) =>
      statistics.set([weight, min, max, median], 4 * index),
    );
    return createEngine(
      kernel.createScan(pointer, kernel.copyToMemory(statistics), features.length),
      kernel.runScan,
    );
  }
}
