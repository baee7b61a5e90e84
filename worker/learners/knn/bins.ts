import type { NumericColumn, SparseColumn } from '../../../shared/data/dataset.ts';
import { getRanks, type RankedColumn } from './codes.ts';
import { binRanks, type Classes, type ContingencyTable } from './counts.ts';
import { computeWeights, type Weights } from './weights.ts';

/** The statistics of a numeric column over the training rows. */
export interface NumberStatistics {
  readonly weights: Weights;
  /** The missing value counts as one. */
  readonly distinctValueCount: number;
  readonly min: number;
  readonly max: number;
  readonly median: number;
}

/**
 * Computes the weights of numeric columns from their bins. A table may have very many columns, so the buffers are
 * reused.
 */
export class Binner {
  private frequencies = new Float64Array();
  private binByRank = new Int32Array();
  /** Per bin and class, the number of rows. Missing values have the bin after the last in use. */
  private readonly binClassCounts: Float64Array;
  private readonly table: ContingencyTable;
  private readonly classes: Classes;
  private readonly maxBinCount: number;

  constructor(classes: Classes, maxBinCount: number) {
    this.classes = classes;
    this.maxBinCount = maxBinCount;
    const tableRowCount = Math.min(maxBinCount, classes.rows.length) + 1;
    this.binClassCounts = new Float64Array(tableRowCount * classes.sizes.length);
    this.table = {
      totals: new Float64Array(tableRowCount),
      starts: new Int32Array(tableRowCount + 1),
      classes: new Int32Array(this.binClassCounts.length),
      counts: new Float64Array(this.binClassCounts.length),
    };
  }

  computeStatistics(column: NumericColumn | SparseColumn): NumberStatistics {
    const ranks = getRanks(column);
    const storedRows = column.kind === 'sparse' ? column.rows : undefined;
    const missingRank = ranks.size - 1;
    if (this.frequencies.length < ranks.size) {
      this.frequencies = new Float64Array(2 * ranks.size);
      this.binByRank = new Int32Array(2 * ranks.size);
    }
    const totalWeight = this.countRanks(ranks, storedRows);
    const presentRankCount = binRanks(this.frequencies, missingRank, this.maxBinCount, this.binByRank);
    const missingBinCount = +(this.frequencies[missingRank] > 0);
    const usedBinCount =
      (this.binByRank[missingRank] = Math.min(presentRankCount, this.maxBinCount)) + missingBinCount;
    this.countClassesPerBin(ranks, storedRows, usedBinCount);
    const weights = computeWeights(this.toContingencyTable(usedBinCount), this.classes.sizes);
    if (presentRankCount === 0)
      return { weights, distinctValueCount: missingBinCount, min: 0, max: 0, median: 0 };
    const { frequencies } = this;
    let [minRank, maxRank] = [0, missingRank - 1];
    while (frequencies[minRank] === 0) minRank++;
    while (frequencies[maxRank] === 0) maxRank--;
    let medianRank = minRank;
    for (
      let remainingWeight = (totalWeight - frequencies[missingRank]) / 2;
      remainingWeight > frequencies[medianRank];
    )
      remainingWeight -= frequencies[medianRank++];
    const { numbers } = ranks;
    return {
      weights,
      distinctValueCount: presentRankCount + missingBinCount,
      min: numbers[minRank],
      max: numbers[maxRank],
      median: numbers[medianRank],
    };
  }

  /** Fills `frequencies`, and returns their total. `storedRows` are the rows that a sparse column stores. */
  private countRanks({ codes, size }: RankedColumn, storedRows?: Uint32Array): number {
    const { classByRow, weights, sizes } = this.classes;
    const frequencies = this.frequencies.fill(0, 0, size);
    const storedCount = (storedRows ?? codes).length;
    let [storedWeight, totalWeight] = [0, 0];
    for (let index = 0; index < storedCount; index++) {
      const row = storedRows ? storedRows[index] : index;
      if (classByRow[row] < 0) continue;
      const weight = weights ? weights[row] : 1;
      frequencies[codes[index]] += weight;
      storedWeight += weight;
    }
    for (let classIndex = 0; classIndex < sizes.length; classIndex++) totalWeight += sizes[classIndex];
    if (storedRows) frequencies[codes[storedCount]] += totalWeight - storedWeight;
    return totalWeight;
  }

  /** The implicit zeros of a sparse column are counted as each class's size minus its stored rows. */
  private countClassesPerBin(
    { codes }: RankedColumn,
    storedRows: Uint32Array | undefined,
    usedBinCount: number,
  ): void {
    const { classByRow, weights, sizes } = this.classes;
    const { binByRank } = this;
    const binClassCounts = this.binClassCounts.fill(0, 0, usedBinCount * sizes.length);
    const storedCount = (storedRows ?? codes).length;
    for (let index = 0; index < storedCount; index++) {
      const row = storedRows ? storedRows[index] : index;
      if (classByRow[row] >= 0)
        binClassCounts[binByRank[codes[index]] * sizes.length + classByRow[row]] += weights
          ? weights[row]
          : 1;
    }
    if (!storedRows || this.frequencies[codes[storedCount]] === 0) return;
    for (let classIndex = 0; classIndex < sizes.length; classIndex++) {
      let zeroCount = sizes[classIndex];
      for (let bin = 0; bin < usedBinCount; bin++)
        zeroCount -= binClassCounts[bin * sizes.length + classIndex];
      binClassCounts[binByRank[codes[storedCount]] * sizes.length + classIndex] += zeroCount;
    }
  }

  private toContingencyTable(usedBinCount: number): ContingencyTable {
    const { totals, starts, classes, counts } = this.table;
    const classCount = this.classes.sizes.length;
    for (let bin = 0, end = 0; bin < usedBinCount; starts[++bin] = end) {
      totals[bin] = 0;
      for (let classIndex = 0; classIndex < classCount; classIndex++) {
        const count = this.binClassCounts[bin * classCount + classIndex];
        if (count === 0) continue;
        totals[bin] += counts[end] = count;
        classes[end++] = classIndex;
      }
    }
    return { totals: totals.subarray(0, usedBinCount), starts, classes, counts };
  }
}
