import type { NumericColumn } from '../../../shared/data/dataset.ts';
import type { TrainTestSplit } from '../learner.ts';
import { getOrCompute } from './cache.ts';
import { getRanks, type CodedColumn } from './codes.ts';
import { binRanks, computeStartOffsets, numberByAppearance, type Classes } from './counts.ts';

/** The training rows. Derived statistics are cached by the identity of this object. */
export type Training = Pick<TrainTestSplit, 'data' | 'train'>;
/** The rows to predict, from the training rows' dataset or one with the same columns. */
export type Queries = Pick<TrainTestSplit, 'data' | 'test'>;

/** For feature statistics, a numeric target is discretised into this many classes. */
const TARGET_BIN_COUNT = 10;

/**
 * The training rows' classes, weights and numeric targets. Weights and targets are rounded to integer multiples of a
 * unit, so that their sums are exact, and no result depends on the order in which rows are found.
 */
export interface Targets extends Classes {
  readonly isNumeric: boolean;
  /** Per training row, its weight in `weightUnit`s and its weighted target in `sumUnit`s. Absent if (1, 0) for all. */
  readonly aggregates?: Float64Array;
  readonly weightUnit: number;
  /** A mean target is `centre` + `sumUnit` · sum / weight, all times `magnitude`. */
  readonly centre: number;
  readonly sumUnit: number;
  readonly magnitude: number;
}

/** Returns the largest power of two that is at most `value`, clamped to the normal range. */
function floorToPowerOfTwo(value: number): number {
  return 2 ** Math.min(Math.max(Math.floor(Math.log2(value)), -1022), 1023);
}

/** Returns a weight per row of the dataset. The training rows' total is under 2⁵³ units. */
function roundWeights({ data, train }: Training): { weights?: Float64Array; weightUnit: number } {
  const rawWeights = data.weights;
  if (!rawWeights) return { weightUnit: 1 };
  const maxWeight = train.reduce((max, row) => Math.max(max, rawWeights[row]), 0);
  // Votes tie within 2⁻⁵² and counts are squared, so very small or large weights are rescaled to about 1.
  const scale = maxWeight < 2 ** -10 || maxWeight > 2 ** 40 ? floorToPowerOfTwo(maxWeight) : 1;
  const weightUnit =
    floorToPowerOfTwo(train.reduce((total, row) => total + rawWeights[row] / scale, 0)) * 2 ** -50;
  const weights = rawWeights.map(
    (weight) => Math.max(1, Math.round(weight / scale / weightUnit)) * weightUnit,
  );
  return { weights, weightUnit };
}

function binTarget(target: NumericColumn, train: Uint32Array): CodedColumn {
  const { codes, size } = getRanks(target);
  const frequencies = new Float64Array(size);
  for (let index = 0; index < train.length; index++) frequencies[codes[train[index]]]++;
  const binByRank = new Int32Array(size);
  binRanks(frequencies, size, TARGET_BIN_COUNT, binByRank);
  return {
    codes: new Uint8Array(codes.length).map((_, row) => binByRank[codes[row]]),
    size: TARGET_BIN_COUNT,
  };
}

function computeClasses(codedColumn: CodedColumn, train: Uint32Array, weights?: Float64Array): Classes {
  const { valueByCode: classByCode, totals: sizes } = numberByAppearance(codedColumn, train, weights);
  const labels = new Int32Array(sizes.length);
  classByCode.forEach((classIndex, label) => classIndex >= 0 && (labels[classIndex] = label));
  const classByRow = new Int32Array(codedColumn.codes.length).fill(-1);
  const lengths = new Int32Array(sizes.length);
  for (let index = 0; index < train.length; index++)
    lengths[(classByRow[train[index]] = classByCode[codedColumn.codes[train[index]]])]++;
  const starts = computeStartOffsets(lengths);
  const nextIndices = starts.slice();
  const rows = new Uint32Array(train.length);
  for (let index = 0; index < train.length; index++)
    rows[nextIndices[classByRow[train[index]]]++] = train[index];
  return { labels, sizes, classByRow, rows, starts, weights };
}

/** Fills in the target sums of `aggregates`. Their total is under 2⁶² units. */
function sumTargets(
  numbers: Float64Array,
  train: Uint32Array,
  aggregates: Float64Array,
): Pick<Targets, 'centre' | 'sumUnit' | 'magnitude'> {
  const magnitude = floorToPowerOfTwo(train.reduce((max, row) => Math.max(max, Math.abs(numbers[row])), 0));
  const values = Float64Array.from(train, (row) => numbers[row] / magnitude);
  const median = values.toSorted()[values.length >> 1];
  const absoluteDeviation = values.reduce(
    (total, value, index) => total + aggregates[2 * index] * Math.abs(value - median),
    0,
  );
  const sumUnit = absoluteDeviation > 0 ? floorToPowerOfTwo(absoluteDeviation) * 2 ** -60 : 2 ** -60;
  // Without weights, a centre that is a multiple of `sumUnit` keeps targets such as 0 and 3 exact.
  const centre =
    absoluteDeviation > 0 && aggregates[0] === 1 ? Math.round(median / sumUnit) * sumUnit : median;
  values.forEach(
    (value, index) =>
      (aggregates[2 * index + 1] = Math.round((aggregates[2 * index] * (value - centre)) / sumUnit)),
  );
  return { centre, sumUnit, magnitude };
}

export function getTargets(training: Training): Targets {
  return getOrCompute(training, 'targets', () => {
    const {
      data: { target },
      train,
    } = training;
    const { weights, weightUnit } = roundWeights(training);
    const isNumeric = target.kind === 'numeric';
    const classes = computeClasses(isNumeric ? binTarget(target, train) : target, train, weights);
    const baseTargets = { ...classes, isNumeric, weightUnit, centre: 0, sumUnit: 1, magnitude: 1 };
    if (!isNumeric && !weights) return baseTargets;
    const aggregates = new Float64Array(2 * train.length);
    train.forEach((row, index) => (aggregates[2 * index] = weights ? weights[row] / weightUnit : 1));
    return { ...baseTargets, aggregates, ...(isNumeric && sumTargets(target.numbers, train, aggregates)) };
  });
}

/** Returns a training row's class in the kernel. Under a numeric target it is −1, so no vote is unanimous. */
export function getKernelLabel({ isNumeric, classByRow }: Targets, row: number): number {
  return isNumeric ? -1 : classByRow[row];
}

/** Returns, per row of a dataset of `rowCount` rows, its index in `rows`, or −1. */
export function invertRowIndices(rows: Uint32Array, rowCount: number): Int32Array {
  const indices = new Int32Array(rowCount).fill(-1);
  for (let index = 0; index < rows.length; index++) indices[rows[index]] = index;
  return indices;
}
