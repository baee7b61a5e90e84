import type { Weighting } from '../../../shared/learners/knn/settings.ts';
import type { ContingencyTable } from './counts.ts';
import { scratchKernel } from './kernel.ts';

// Rounding decides which distances are equal, so these formulas keep TiMBL's order of operations.

export type Weights = Readonly<Record<Weighting, number>>;

function computeEntropy(counts: Float64Array, total: number, start = 0, end = counts.length): number {
  let sum = 0;
  for (let index = start; index < end; index++) {
    const probability = counts[index] / total;
    if (probability < 1) sum += probability * scratchKernel.computeLog2(probability);
  }
  return -sum;
}

function computeInformationGain(
  { totals, starts, counts }: ContingencyTable,
  classSizes: Float64Array,
  rowCount: number,
): number {
  let conditionalEntropy = 0;
  for (let value = 0; value < totals.length; value++) {
    conditionalEntropy +=
      (computeEntropy(counts, totals[value], starts[value], starts[value + 1]) * totals[value]) / rowCount;
  }
  return Math.max(0, computeEntropy(classSizes, rowCount) - conditionalEntropy);
}

function computeChiSquared(
  { totals, starts, classes, counts }: ContingencyTable,
  classSizes: Float64Array,
  rowCount: number,
): number {
  let sum = 0;
  for (let value = 0; value < totals.length; value++) {
    for (let classIndex = 0, entryIndex = starts[value]; classIndex < classSizes.length; classIndex++) {
      const expected = (classSizes[classIndex] * totals[value]) / rowCount;
      const residual =
        entryIndex < starts[value + 1] && classes[entryIndex] === classIndex
          ? expected - counts[entryIndex++]
          : undefined;
      sum += residual === undefined ? expected : (residual * residual) / expected;
    }
  }
  return sum;
}

/** A feature's weight under each weighting, given the number of training rows in each class. */
export function computeWeights(table: ContingencyTable, classSizes: Float64Array): Weights {
  let rowCount = 0;
  for (let classIndex = 0; classIndex < classSizes.length; classIndex++) rowCount += classSizes[classIndex];
  const gain = computeInformationGain(table, classSizes, rowCount);
  const splitInformation = computeEntropy(table.totals, rowCount);
  const chiSquared = computeChiSquared(table, classSizes, rowCount);
  const degreesOfFreedom = Math.min(classSizes.length, table.totals.length) - 1;
  return {
    none: 1,
    'gain-ratio': splitInformation < Number.EPSILON ? 0 : gain / splitInformation,
    'information-gain': gain,
    'chi-squared': chiSquared,
    'shared-variance': degreesOfFreedom > 0 ? chiSquared / (rowCount * degreesOfFreedom) : 0,
  };
}
