import { DEFAULTS } from '../../../shared/learners/knn/settings.ts';
import { createRandom, shuffleArray } from '../../../shared/statistics/random.ts';
import { getOrCompute } from './cache.ts';
import { getRanks } from './codes.ts';
import { getFeatures, type Feature } from './features.ts';
import { scratchKernel, type Pointer } from './kernel.ts';
import { getTargets, invertRowIndices, type Training } from './training.ts';

/** Limits on the sample of rows in which neighbours are sought. `minRowCount` takes precedence over `maxCellCount`. */
const SAMPLE_LIMITS = { minRowCount: 128, maxRowCount: 2048, maxCellCount: 8e6 };
/** Limits on the anchors, the sampled rows whose neighbours are sought. `maxCellCount` counts the cells compared. */
const ANCHOR_LIMITS = { minRowCount: 64, maxRowCount: 512, maxCellCount: 3e8 };
/** The number of hits, and of misses, that each anchor is compared with. */
const NEIGHBOUR_COUNT = 10;
/** The number of quantisation steps in a column's range. */
const STEPS_PER_RANGE = 4095;
/** The distance of unequal symbols, about that of two typical numbers. At a full range, symbols would dominate. */
const SYMBOL_STEPS = Math.round(0.3 * STEPS_PER_RANGE);
/** Below the importance of any column that varies. */
const CONSTANT_IMPORTANCE = -100;

function chooseRowCount(
  { minRowCount, maxRowCount, maxCellCount }: typeof SAMPLE_LIMITS,
  cellsPerRow: number,
): number {
  return Math.min(Math.max(Math.floor(maxCellCount / cellsPerRow), minRowCount), maxRowCount);
}

/** Returns training rows ordered so that every prefix is a random sample, with classes as balanced as possible. */
function getSampleOrder(training: Training): Uint32Array {
  return getOrCompute(training, 'sample', () => {
    const { rows, starts } = getTargets(training);
    const random = createRandom(1);
    let rowsByClass = Array.from(starts.subarray(1), (end, classIndex) =>
      shuffleArray(rows.slice(starts[classIndex], end), random),
    );
    const order: number[] = [];
    for (let round = 0; rowsByClass.length > 0 && order.length < SAMPLE_LIMITS.maxRowCount; round++) {
      for (const classRows of rowsByClass) order.push(classRows[round]);
      rowsByClass = rowsByClass.filter((classRows) => classRows.length > round + 1);
    }
    return Uint32Array.from(order);
  });
}

/** Converts `number` to steps of its column's range. A missing value is more than a range from all numbers. */
function quantiseNumber(number: number, min: number, max: number): number {
  if (Number.isNaN(number)) return 3 * STEPS_PER_RANGE;
  // Halving prevents overflow.
  return min < max ? Math.round(((number / 2 - min / 2) / (max / 2 - min / 2)) * STEPS_PER_RANGE) : 0;
}

/** Writes the sample to the kernel, as kernel/relief.ts lays it out. */
function loadSample(
  training: Training,
  features: readonly Feature[],
  sample: Uint32Array,
  stride: number,
): Pointer {
  const pointer = scratchKernel.allocate(2 * stride * (sample.length + 3));
  const cells = new Int16Array(scratchKernel.memory.buffer, pointer >>> 0, stride * sample.length).fill(0);
  const sampleIndices = invertRowIndices(sample, training.data.rows);
  features.forEach(({ source, min, max }, column) => {
    const setCell = (sampleIndex: number, steps: number): number =>
      (cells[sampleIndex * stride + column] = steps);
    if (source.kind === 'symbolic') {
      const { codes } = source;
      for (let index = 0; index < sample.length; index++) setCell(index, codes[sample[index]]);
    } else if (source.kind === 'numeric') {
      const { numbers } = source;
      for (let index = 0; index < sample.length; index++)
        setCell(index, quantiseNumber(numbers[sample[index]], min, max));
    } else {
      const [{ rows, numbers }, quantisedZero] = [source, quantiseNumber(0, min, max)];
      for (let index = 0; quantisedZero !== 0 && index < sample.length; index++)
        setCell(index, quantisedZero);
      for (let index = 0; index < rows.length; index++)
        if (sampleIndices[rows[index]] >= 0)
          setCell(sampleIndices[rows[index]], quantiseNumber(numbers[index], min, max));
    }
  });
  return pointer;
}

function getSampleTargets(training: Training, sample: Uint32Array): Float32Array {
  const { target } = training.data;
  const cells = target.kind === 'symbolic' ? getTargets(training).classByRow : getRanks(target).codes;
  return Float32Array.from(sample, (row) => cells[row]);
}

/** Per feature, its ReliefF weight in standard errors. */
function computeReliefScores(training: Training, features: readonly Feature[]): number[] {
  const { isNumeric, weights, classByRow, sizes, starts } = getTargets(training);
  const stride = 8 * Math.ceil(features.length / 8);
  const sample = getSampleOrder(training).subarray(0, chooseRowCount(SAMPLE_LIMITS, stride));
  const createColumnArray = (symbolicValue: number, numericValue: number): Pointer => {
    const cells = new Int16Array(stride);
    features.forEach(
      ({ source }, index) => (cells[index] = source.kind === 'symbolic' ? symbolicValue : numericValue),
    );
    return scratchKernel.copyToMemory(cells);
  };
  scratchKernel.reset();
  const cells = loadSample(training, features, sample, stride);
  const [maxDifferences, factors] = [
    createColumnArray(1, STEPS_PER_RANGE),
    createColumnArray(SYMBOL_STEPS, 1),
  ];
  const targets = scratchKernel.copyToMemory(getSampleTargets(training, sample));
  const relief = scratchKernel.createRelief(
    cells,
    sample.length,
    stride,
    maxDifferences,
    factors,
    targets,
    isNumeric,
    NEIGHBOUR_COUNT,
  );
  const totals = scratchKernel.copyToMemory(new Float32Array(2 * stride));
  sample.subarray(0, chooseRowCount(ANCHOR_LIMITS, stride * sample.length)).forEach((row, index) => {
    // The sample balances the classes, so a row's weight is normalised within its class.
    const classIndex = classByRow[row];
    const weight = weights
      ? (weights[row] * (starts[classIndex + 1] - starts[classIndex])) / sizes[classIndex]
      : 1;
    scratchKernel.addMargins(relief, index, weight, totals, totals + 4 * stride);
  });
  const sums = new Float32Array(scratchKernel.memory.buffer, totals >>> 0, 2 * stride);
  return features.map((_, index) =>
    sums[stride + index] > 0 ? sums[index] / Math.sqrt(sums[stride + index]) : 0,
  );
}

/** Converts chi-squared to a standard normal score, by Wilson and Hilferty's approximation. */
function computeZScore(chiSquared: number, degreesOfFreedom: number): number {
  const variance = 2 / (9 * degreesOfFreedom);
  return (Math.cbrt(chiSquared / degreesOfFreedom) - 1 + variance) / Math.sqrt(variance);
}

/**
 * The importance of each column, independent of the settings. ReliefF detects interactions between columns, but uses a
 * sample. Chi-squared uses all rows, and so detects rare values; it grows with the row count, and is damped so that it
 * does not dominate ReliefF.
 */
export function computeImportances(training: Training, columns: readonly number[]): Float32Array {
  const features = getFeatures(training, columns, { ...DEFAULTS, weighting: 'chi-squared' });
  const { sizes } = getTargets(training);
  const meanWeight = sizes.reduce((sum, size) => sum + size) / training.train.length;
  const reliefScores = computeReliefScores(training, features);
  return Float32Array.from(features, ({ source, distinctValueCount, weight }, index) => {
    if (distinctValueCount <= 1) return CONSTANT_IMPORTANCE;
    const levelCount =
      source.kind === 'symbolic' ? distinctValueCount : Math.min(distinctValueCount, DEFAULTS.bins);
    const univariateScore = computeZScore(
      weight / meanWeight,
      (levelCount - 1) * Math.max(1, sizes.length - 1),
    );
    return reliefScores[index] + 3 * Math.asinh(univariateScore / 6);
  });
}
