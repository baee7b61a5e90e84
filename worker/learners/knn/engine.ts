import type { DistanceGroups } from './distance-groups.ts';
import type { Kernel, Pointer, SearchFunction } from './kernel.ts';
import type { Queries, Targets } from './training.ts';

export interface QueryOrder {
  /** Per query, the first query that has the same neighbours. */
  readonly representatives: Int32Array;
  /** The representative queries, in the best order to search for them. */
  readonly queryIndices: Int32Array;
}

export function listDistinctQueries(representatives: Int32Array): QueryOrder {
  const queryIndices = new Int32Array(representatives.length);
  let distinctCount = 0;
  for (let index = 0; index < representatives.length; index++)
    if (representatives[index] === index) queryIndices[distinctCount++] = index;
  return { representatives, queryIndices: queryIndices.subarray(0, distinctCount) };
}

/** Merges equal training rows in the kernel, and sums their aggregates. */
export function mergeTrainingRows(kernel: Kernel, rows: Pointer, { aggregates }: Targets): void {
  kernel.mergeRows(rows);
  kernel.aggregateRows(rows, aggregates ? kernel.copyToMemory(aggregates) : 0);
}

/** The training rows under a batch's features, ready for search. */
export interface SearchIndex {
  /** Loads the rows to predict. This resets `scratchKernel`, so an index stored there can load queries only once. */
  loadQueries(queries: Queries): QueryOrder;
  /** Finds the nearest `groupCount` groups of a query for all subsets. The returned engine holds the results. */
  findNeighbours(queryIndex: number, groupCount: number): Engine;
  /**
   * Reads the training rows that are identical to query `queryIndex`, which is the last query or a duplicate of it.
   * Returns whether there are any.
   */
  readExactMatches(subsetIndex: number, queryIndex: number, groups: DistanceGroups): boolean;
}

/** The fields of `Request` in kernel/index.ts. */
const REQUEST_FIELDS = {
  query: 0,
  isNewQuery: 1,
  groupCount: 2,
  subsetCount: 3,
  subsets: 4,
  results: 5,
  length: 6,
} as const;

/** A search object in the kernel, with the buffers for its requests and results. */
export class Engine {
  /** The index in `integers` at which the caller writes a query. It is even. */
  readonly queryOffset: number;
  /** Views of the kernel's memory, valid until the next search. */
  integers = new Int32Array();
  floats = new Float64Array();
  private readonly requestOffset: number;
  private readonly allSubsetsPointer: Pointer;
  private readonly selectedSubsetsPointer: Pointer;
  private readonly resultsOffset: number;
  private readonly kernel: Kernel;
  private readonly pointer: Pointer;
  private readonly runSearch: SearchFunction;
  private readonly subsets: readonly Pointer[];

  constructor(
    kernel: Kernel,
    pointer: Pointer,
    runSearch: SearchFunction,
    subsets: readonly Pointer[],
    queryBytes: number,
  ) {
    this.kernel = kernel;
    this.pointer = pointer;
    this.runSearch = runSearch;
    this.subsets = subsets;
    const queryPointer = kernel.allocate(queryBytes);
    const resultsPointer = kernel.allocate(12 * subsets.length);
    this.allSubsetsPointer = kernel.copyToMemory(Int32Array.from(subsets));
    this.selectedSubsetsPointer = kernel.allocate(4 * subsets.length);
    this.requestOffset = kernel.allocate(4 * REQUEST_FIELDS.length) >>> 2;
    [this.queryOffset, this.resultsOffset] = [queryPointer >>> 2, resultsPointer >>> 2];
    this.refreshViews();
    this.integers[this.requestOffset + REQUEST_FIELDS.query] = queryPointer;
    this.integers[this.requestOffset + REQUEST_FIELDS.results] = resultsPointer;
  }

  /** Searches for a query that has just been written. */
  findNeighbours(groupCount: number): this {
    this.sendRequest(this.runSearch, 1, groupCount, this.allSubsetsPointer, this.subsets.length);
    return this;
  }

  /** Repeats the last query for `subsetIndices`. The results are in the order of that list. */
  repeatSearch(groupCount: number, subsetIndices: readonly number[], runSearch = this.runSearch): void {
    subsetIndices.forEach(
      (subsetIndex, index) =>
        (this.integers[(this.selectedSubsetsPointer >>> 2) + index] = this.subsets[subsetIndex]),
    );
    this.sendRequest(runSearch, 0, groupCount, this.selectedSubsetsPointer, subsetIndices.length);
  }

  /** Returns the class of all neighbours in result `resultIndex`, or −1 if its groups must vote. */
  getUnanimousLabel(resultIndex: number): number {
    return this.integers[this.resultsOffset + 3 * resultIndex];
  }

  readGroups(resultIndex: number, groups: DistanceGroups): void {
    const resultOffset = this.resultsOffset + 3 * resultIndex;
    groups.read(this.floats, this.integers, this.integers[resultOffset + 1], this.integers[resultOffset + 2]);
  }

  private sendRequest(
    runSearch: SearchFunction,
    isNewQuery: number,
    groupCount: number,
    subsetsPointer: Pointer,
    subsetCount: number,
  ): void {
    const { integers, requestOffset } = this;
    integers[requestOffset + REQUEST_FIELDS.isNewQuery] = isNewQuery;
    integers[requestOffset + REQUEST_FIELDS.groupCount] = groupCount;
    integers[requestOffset + REQUEST_FIELDS.subsetCount] = subsetCount;
    integers[requestOffset + REQUEST_FIELDS.subsets] = subsetsPointer;
    runSearch(this.pointer, 4 * requestOffset);
    if (integers.length === 0) this.refreshViews();
  }

  private refreshViews(): void {
    this.integers = new Int32Array(this.kernel.memory.buffer);
    this.floats = new Float64Array(this.kernel.memory.buffer);
  }
}
