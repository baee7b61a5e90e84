// The exports of the nearest-neighbour kernel. README.md describes this directory, and ../kernel.ts documents these
// functions. Pointers are valid until `reset`.
import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Axis } from './axis';
import { Feature, Metric } from './feature';
import { SortedSearch } from './sorted-search';
import { ClusterTree } from './cluster-tree';
import { Relief } from './relief';
import { Rows } from './rows';
import { TreeSearch } from './tree-search';
import { Splitter } from './splitter';
import { Sweep } from './sweep';
import { Tree } from './tree';
import { Subset } from './subset';
import { VectorScan } from './vectors';
import { Scan } from './scan';
import { Entry } from './compressed';
import { BatchSearch } from './batch-search';
import { ExactDistances } from './distances';

export function reset(): void {
  heap.reset();
}

export function allocate(byteLength: f64): Span<u8> {
  return Span.allocate<u8>(<i64>byteLength);
}

/** The C library's logarithm, which TiMBL uses; JavaScript's rounds differently. */
export function computeLog2(value: f64): f64 {
  return Math.log2(value);
}

export function createNumericAxis(
  column: i32,
  weight: f64,
  lastId: i32,
  numbers: Span<f64>,
  low: f64,
  high: f64,
  centre: f64,
): Axis {
  const feature = Feature.create(Metric.Numeric, weight, lastId);
  feature.numbers = numbers;
  feature.setRange(low, high, centre);
  for (let id = 0; id < lastId; id++) numbers[id] = feature.scaleNumber(numbers[id]);
  return Axis.create(feature, null, column);
}

export function createSymbolicFeature(
  metric: Metric,
  weight: f64,
  lastId: i32,
  profileCount: i32,
  starts: Span<i32>,
  classes: Span<i32>,
  probabilities: Span<f64>,
): Feature {
  const feature = Feature.create(metric, weight, lastId);
  feature.setProfiles(profileCount, starts, classes, probabilities);
  return feature;
}

export function createSymbolicAxis(
  column: i32,
  feature: Feature,
  clusterCount: i32,
  firstIds: Span<i32>,
  internalNodes: Span<i32>,
  classCount: i32,
): Axis {
  return Axis.create(
    feature,
    ClusterTree.create(feature, clusterCount, firstIds, internalNodes, classCount),
    column,
  );
}

export function createRows(
  cells: Span<i32>,
  rowCount: i32,
  columnCount: i32,
  starts: Span<i32> | null,
): Rows {
  return Rows.create(cells, rowCount, columnCount, starts);
}

export function mergeRows(rows: Rows): Span<i32> {
  rows.mergeDuplicates();
  return rows.representatives;
}

export function aggregateRows(rows: Rows, aggregates: Span<f64> | null): void {
  rows.computeAggregates(aggregates);
}

export function createSubset(axis: Axis | null, sign: f32, termIndex: i32): Subset {
  const subset = allocateZeroedObject<Subset>();
  subset.axis = axis;
  subset.sign = sign;
  subset.termIndex = termIndex;
  return subset;
}

/** Returns the features of `axes`, ordered by column. */
function collectFeatures(axes: Span<Axis>, axisCount: i32): Span<Feature> {
  const features = Span.allocate<Feature>(axisCount);
  for (let index = 0; index < axisCount; index++) features[axes[index].column] = axes[index].feature;
  return features;
}

export function createSplitter(
  rows: Rows,
  axes: Span<Axis>,
  axisWeights: Span<f64>,
  axisCount: i32,
): Splitter {
  return Splitter.create(rows, axes, axisWeights, axisCount);
}

export function sortRows(splitter: Splitter): Span<i32> {
  splitter.sort(0, splitter.length);
  return splitter.order;
}

export function createTree(splitter: Splitter, axes: Span<Axis>, baseCount: i32, dominantLabel: i32): Tree {
  return Tree.create(splitter, axes, baseCount, dominantLabel);
}

function createTreeSearch(tree: Tree, subsetCount: i32): TreeSearch {
  const distances = ExactDistances.create(
    tree.rows,
    collectFeatures(tree.axes, tree.axisCount),
    tree.baseCount,
  );
  return TreeSearch.create(tree, distances, subsetCount);
}

export function createBatchSearch(tree: Tree, subsetCount: i32): BatchSearch {
  return BatchSearch.create(createTreeSearch(tree, subsetCount), subsetCount);
}

export function createSweep(tree: Tree, subsetCount: i32): Sweep {
  return Sweep.create(createTreeSearch(tree, subsetCount), subsetCount);
}

export function createSortedSearch(rows: Rows, axis: Axis): SortedSearch {
  return SortedSearch.create(rows, axis.feature);
}

export function createScan(rows: Rows, statistics: Span<f64>, columnCount: i32): Scan {
  return Scan.create(rows, statistics, columnCount);
}

export function createVectorScan(
  rows: Rows,
  weights: Span<f64>,
  columnCount: i32,
  isCosine: bool,
): VectorScan {
  return VectorScan.create(rows, weights, columnCount, isCosine);
}

export function createRelief(
  cells: Span<i16>,
  rowCount: i32,
  stride: i32,
  maxDifferences: Span<i16>,
  factors: Span<i16>,
  targets: Span<f32>,
  isNumeric: bool,
  neighbourCount: i32,
): Relief {
  return Relief.create(cells, rowCount, stride, maxDifferences, factors, targets, isNumeric, neighbourCount);
}

export function addMargins(relief: Relief, row: i32, weight: f32, sums: Span<f32>, squares: Span<f32>): void {
  relief.addMargins(row, weight, sums, squares);
}

/** The parameters and the result buffer of a search. ../engine.ts writes it. */
@unmanaged
class Request {
  query: usize;
  /** Whether the query differs from the last request's. */
  isNewQuery: i32;
  groupCount: i32;
  subsetCount: i32;
  subsets: Span<Subset>;
  results: Span<i32>;

  writeResults(): void {
    for (let index = 0; index < this.subsetCount; index++) {
      const subset: Subset = this.subsets[index];
      this.results[3 * index] = subset.unanimousLabel;
      this.results[3 * index + 1] = <i32>(subset.neighbours.getAddress(0) >>> 3);
      this.results[3 * index + 2] = subset.length;
    }
  }
}

export function runBatchSearch(batchSearch: BatchSearch, request: Request): void {
  batchSearch.run(
    changetype<Span<f64>>(request.query),
    request.subsets,
    request.subsetCount,
    request.groupCount,
  );
  request.writeResults();
}

export function runSweep(sweep: Sweep, request: Request): void {
  sweep.run(
    changetype<Span<f64>>(request.query),
    request.isNewQuery !== 0,
    request.subsets,
    request.subsetCount,
    request.groupCount,
  );
  request.writeResults();
}

export function runSortedSearch(sortedSearch: SortedSearch, request: Request): void {
  sortedSearch.run(load<f64>(request.query), request.subsets[0], request.groupCount);
  request.writeResults();
}

export function runScan(scan: Scan, request: Request): void {
  scan.run(
    changetype<Entry>(request.query),
    request.isNewQuery !== 0,
    request.subsets[0],
    request.groupCount,
  );
  request.writeResults();
}

export function findScanMatches(scan: Scan, request: Request): void {
  scan.findExactMatches(changetype<Entry>(request.query), request.subsets[0]);
  request.writeResults();
}

export function runVectorScan(scan: VectorScan, request: Request): void {
  if (request.isNewQuery) scan.setQuery(changetype<Entry>(request.query));
  scan.run(request.subsets[0], request.groupCount);
  request.writeResults();
}
