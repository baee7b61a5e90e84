import {
  subtractSorted,
  toSingletonBatch,
  type Batch,
  type Subset,
} from '../../../shared/learners/knn/batches.ts';
import { isVectorMetric, type KnnSettings } from '../../../shared/learners/knn/settings.ts';
import { sum } from '../../../shared/statistics/descriptive.ts';
import type { TrainTestSplit } from '../learner.ts';
import { encodeFeature, getId, type EncodedFeature } from './encoding.ts';
import type { SearchIndex } from './engine.ts';
import { getFeatures, isNumericOrOverlap, type Feature } from './features.ts';
import type { Kernel } from './kernel.ts';
import { ScanIndex } from './scan-index.ts';
import type { Training } from './training.ts';
import { MAX_TREE_CELLS, TreeIndex } from './tree-index.ts';

// A plan affects time and memory only. No prediction depends on it.

/**
 * If the average row has more duplicates than this on the features that a subset shares with its batch, the subset
 * would evaluate many rows that a dedicated index merges or separates.
 */
const MAX_DUPLICATES = 64;
const SAMPLE_ROW_COUNT = 2048;
/** Removing a feature from a smaller base changes the neighbours too much for a shared tree to save time. */
const MIN_BASE_SIZE_FOR_REMOVAL = 9;
/** Fewer overlap features give so few distinct distances that each group has very many rows. */
const MIN_OVERLAP_BASE_SIZE = 5;
/** With many rows, the neighbours under a smaller base include too few of those under one more feature. */
const MIN_BASE_SIZE_FOR_MANY_ROWS = 3;
const MAX_ROWS_FOR_SMALL_BASE = 50_000;
/** The memory that a batch's subsets may add to one search. A larger batch is divided into several searches. */
const MAX_BATCH_BYTES = 480 * 2 ** 20;
/** Per row: an id twice, a coordinate in a leaf and in a sweep, and a number. */
const BYTES_PER_ADDED_CELL = 28;
/** Brute force is faster from this many zeros in the average row, or from this many dimensions unless rows are many. */
const MIN_SCANNED_ZEROS = 32;
const MIN_SCANNED_DIMENSIONS = 6;
/** Real columns are correlated, so with very many rows a tree prunes better than the dimensionality suggests. */
const SCANNED_ROWS_PER_DIMENSION = 4000;

/** Adds `sign` times a hash of the feature's id to the hash of each sampled row. */
function addFeatureToHashes(
  hashes: Int32Array,
  train: Uint32Array,
  column: EncodedFeature,
  sign: number,
): Int32Array {
  const sums = hashes.slice();
  for (let index = 0; index < sums.length; index++) {
    const id = getId(column, train[Math.floor((index * train.length) / sums.length)]);
    const mixedBits = Math.imul(id + Math.imul(column.feature.column, 0x85ebca6b), 0x9e3779b1);
    sums[index] += sign * Math.imul(mixedBits ^ (mixedBits >>> 15), 0xc2b2ae35);
  }
  return sums;
}

function hasManyDuplicates(hashes: Int32Array, rowCount: number): boolean {
  const sortedHashes = hashes.toSorted();
  let equalPairCount = 0;
  for (let index = 1, runLength = 0; index < sortedHashes.length; index++)
    equalPairCount += runLength = sortedHashes[index] === sortedHashes[index - 1] ? runLength + 1 : 0;
  return (2 * equalPairCount * rowCount) / hashes.length ** 2 > MAX_DUPLICATES;
}

/** Returns the subsets for which a shared search is faster than separate searches. */
function selectBatchableSubsets(
  split: TrainTestSplit,
  { base, subsets }: Batch,
  settings: KnnSettings,
): readonly Subset[] {
  const { train } = split;
  if (train.length * (base.length + 8) > MAX_TREE_CELLS / 2 && base.length > subsets.length) return [];
  const features = getFeatures(split, base, settings);
  const updateHashes = (hashes: Int32Array, column: number, sign: number): Int32Array =>
    addFeatureToHashes(hashes, train, encodeFeature(split, features[base.indexOf(column)], settings), sign);
  const initialHashes: Int32Array = new Int32Array(Math.min(train.length, SAMPLE_ROW_COUNT));
  const hashes = base.reduce((sums, column) => updateHashes(sums, column, 1), initialHashes);
  const isAllOverlap = features.every(({ metric }) => metric === 'overlap');
  if (isAllOverlap && base.length < MIN_OVERLAP_BASE_SIZE) return [];
  if (base.length < MIN_BASE_SIZE_FOR_MANY_ROWS && train.length > MAX_ROWS_FOR_SMALL_BASE) return [];
  if (subsets[0].features.length > base.length) return hasManyDuplicates(hashes, train.length) ? [] : subsets;
  if (base.length < MIN_BASE_SIZE_FOR_REMOVAL) return [];
  return subsets.filter(
    ({ features }) =>
      !hasManyDuplicates(updateHashes(hashes, subtractSorted(base, features)[0], -1), train.length),
  );
}

/** Divides `batch` into the searches that are fastest for `split`. */
export function planSearches(
  split: TrainTestSplit,
  batch: Batch,
  settings: KnnSettings,
  includeProbabilities: boolean,
): Batch[] {
  if (batch.subsets.length === 1) return [batch];
  const { data, train, test } = split;
  const batchedSubsets = selectBatchableSubsets(split, batch, settings);
  const searches = batch.subsets.filter((subset) => !batchedSubsets.includes(subset)).map(toSingletonBatch);
  const predictionBytes =
    test.length * (includeProbabilities && data.target.kind === 'symbolic' ? 8 * data.target.size : 8);
  const subsetBytes =
    BYTES_PER_ADDED_CELL * train.length + predictionBytes * batch.subsets[0].candidateIndices.length;
  const maxSubsetCount = Math.ceil(
    batchedSubsets.length / Math.ceil((batchedSubsets.length * subsetBytes) / MAX_BATCH_BYTES),
  );
  for (let start = 0; start < batchedSubsets.length; start += maxSubsetCount) {
    const subsets = batchedSubsets.slice(start, start + maxSubsetCount);
    searches.push(subsets.length === 1 ? toSingletonBatch(subsets[0]) : { base: batch.base, subsets });
  }
  return searches;
}

/**
 * The effective dimensionality: the number of equally weighted numeric features that a tree would prune about as well.
 */
function estimateDimensionality(features: readonly Feature[]): number {
  const weights = features.filter(({ metric }) => metric === 'numeric').map(({ weight }) => weight);
  return sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2)) || 0;
}

/** Whether a tree would prune too few rows to justify building it, or would store too many zeros. */
function shouldScan({ data, train }: Training, features: readonly Feature[]): boolean {
  if (isVectorMetric(features[0].metric)) return true;
  if (!features.every(isNumericOrOverlap)) return false;
  const [rowCount, columnCount] = [train.length, features.length];
  const meanStoredCellCount = sum(
    features.map(({ source }) => (source.kind === 'sparse' ? source.rows.length / data.rows : 1)),
  );
  if (
    rowCount * (columnCount + 8) > MAX_TREE_CELLS ||
    columnCount - meanStoredCellCount >= MIN_SCANNED_ZEROS ||
    columnCount > rowCount
  )
    return true;
  const dimensionality = estimateDimensionality(features);
  return (
    dimensionality >= MIN_SCANNED_DIMENSIONS &&
    rowCount <= Math.min(64 * 2 ** dimensionality, SCANNED_ROWS_PER_DIMENSION * dimensionality)
  );
}

export function createSearchIndex(
  kernel: Kernel,
  training: Training,
  batch: Batch,
  settings: KnnSettings,
): SearchIndex {
  const features = getFeatures(training, batch.base, settings);
  return batch.subsets.length === 1 && shouldScan(training, features)
    ? new ScanIndex(kernel, training, features)
    : new TreeIndex(kernel, training, batch, settings);
}
