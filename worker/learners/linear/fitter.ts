import type { Column } from '../../../shared/data/dataset.ts';
import type { LearnerCandidate } from '../../../shared/learners/candidate.ts';
import { range, sum } from '../../../shared/statistics/descriptive.ts';
import { LruCache } from '../../../shared/util/lru-cache.ts';
import { countColumnSlots, isSparse, learnCoding } from '../design/coding.ts';
import { RowSet } from '../design/rows.ts';
import type { TrainTestSplit } from '../learner.ts';
import { CrossProducts } from './cross-products.ts';
import { countSlots, type Kernel, type Problem, type Term } from './kernel.ts';
import type { Model } from './model.ts';
import { clampAlpha, computeStoppingCriteria, selectSolver, type CountedTerm } from './solver-selection.ts';

/** A dataset with at most this many slots caches all cross-products: 2 MB each for the training and test rows. */
const MAX_CACHED_SLOTS = 512;
/**
 * In a wider dataset, a pass includes up to this many slots of later candidates. At that size, multiplying costs as
 * much as reading the columns.
 */
const LOOKAHEAD_SLOTS = 64;
const MAX_CACHED_TERMS = 8192;

export interface Fit extends Model {
  readonly alpha: number;
  /** Set if the primal solver was used. */
  readonly products?: CrossProducts;
}

/** Fits candidates on one split, and caches the codings and cross-products that they share. */
export class Fitter {
  readonly train: RowSet;
  readonly test: RowSet;
  private readonly target: Term & { coding: Float64Array };
  private readonly termCache = new LruCache<number, CountedTerm>(MAX_CACHED_TERMS);
  private cachedProducts?: CrossProducts;
  private readonly kernel: Kernel;
  private readonly split: TrainTestSplit;

  constructor(kernel: Kernel, split: TrainTestSplit) {
    this.kernel = kernel;
    this.split = split;
    const { data } = split;
    this.train = new RowSet(data, split.train);
    this.test = new RowSet(data, split.test);
    this.target = { column: data.target, coding: learnCoding(data.target, this.train) as Float64Array };
  }

  /** Fits `candidates[index]`. The later candidates determine which other cross-products are precomputed. */
  fit(candidates: readonly LearnerCandidate[], index = 0): Fit {
    const { kernel, train, target } = this;
    const { features, settings } = candidates[index];
    const terms = features.map((feature) =>
      features.length > MAX_CACHED_TERMS ? this.createTerm(feature) : this.getTerm(feature),
    );
    const alpha = clampAlpha(Number(settings.alpha), train);
    const fit = { terms, alpha, targetCoding: target.coding };
    const problem: Problem = { rowSet: train, terms, target };
    const solver = selectSolver(terms, train.rows.length);
    if (solver === 'dual') return { ...fit, coefficients: kernel.solveDual(problem, alpha) };
    if (solver === 'iterative')
      return {
        ...fit,
        coefficients: kernel.solveIteratively(problem, alpha, ...computeStoppingCriteria(terms)),
      };
    const products = this.getCrossProducts(candidates, index);
    return { ...fit, products, coefficients: kernel.solvePrimal(products.getMatrix(features, train), alpha) };
  }

  /** Returns cross-products that include the features of `candidates[index]`. */
  getCrossProducts(candidates: readonly LearnerCandidate[], index = 0): CrossProducts {
    if (this.cachedProducts?.hasFeatures(candidates[index].features)) return this.cachedProducts;
    const { columns } = this.split.data;
    const getMaxSlotCount = (column: Column): number => (column.kind === 'symbolic' ? column.size + 1 : 1);
    const isNarrow =
      columns.length <= MAX_CACHED_SLOTS && sum(columns.map(getMaxSlotCount)) <= MAX_CACHED_SLOTS;
    const terms = new Map(candidates[index].features.map((feature) => [feature, this.getTerm(feature)]));
    let remainingSlotCount = isNarrow ? Infinity : LOOKAHEAD_SLOTS;
    const tryAddFeature = (feature: number): boolean => {
      if (terms.has(feature)) return true;
      if ((remainingSlotCount -= countColumnSlots(this.getTerm(feature).coding)) >= 0)
        terms.set(feature, this.getTerm(feature));
      return remainingSlotCount >= 0;
    };
    // A second pass indicates a search, which will eventually need every column.
    if (isNarrow && this.cachedProducts) range(columns.length).every(tryAddFeature);
    for (let next = index + 1; next < candidates.length && candidates[next].features.every(tryAddFeature);)
      next++;
    const products = new CrossProducts(this.kernel, terms, this.target);
    this.cachedProducts = countSlots([...terms.values()]) <= 2 * MAX_CACHED_SLOTS ? products : undefined;
    return products;
  }

  private getTerm(feature: number): CountedTerm {
    return this.termCache.getOrInsertComputed(feature, () => this.createTerm(feature));
  }

  private createTerm(feature: number): CountedTerm {
    const column = this.split.data.columns[feature];
    const coding = learnCoding(column, this.train);
    const hasSparseCoding = column.kind !== 'symbolic' && isSparse(coding as Float64Array);
    return {
      column,
      coding,
      cellCount: hasSparseCoding ? this.train.findNonZeros(column).count : this.train.rows.length,
    };
  }
}
