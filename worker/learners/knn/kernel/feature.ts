import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { clamp, getExponent, computePowerOfTwo } from './scaling';

/** In the order of `KERNEL_METRICS` in ../kernel.ts. */
export enum Metric {
  Numeric,
  Overlap,
  Mvdm,
  Jeffrey,
  JensenShannon,
}

/** Numbers are clamped to within this many ranges of the training range. */
const MAX_RANGES_OUTSIDE: f64 = 4294967296;
/** Differs from every other coordinate by more than any weight. */
export const MISSING_COORDINATE: f32 = 1e30;
const MAX_COORDINATE: f64 = 1e28;
/** The scale of numbers that are compared by overlap. Nearly all unequal ones then differ by more than the weight. */
const OVERLAP_SCALE: f64 = 1048576;
const MAX_CACHE_BITS = 15;
/** A symbolic feature with fewer ids has all its terms precomputed. */
const MAX_TABULATED_IDS = 32;

@unmanaged
class CachedTerm {
  queryId: i32;
  id: i32;
  term: f64;
}

/**
 * One column of the search. Its values are ids. A numeric id is an index into `numbers`, and the last id is the missing
 * value, NaN. Symbolic ids are described in ../value-ids.ts; the last is the unseen value.
 */
@unmanaged
export class Feature {
  metric: Metric;
  weight: f64;
  lastId: i32;
  /** The query's id, or for a numeric feature its number. */
  queryId: i32;
  queryNumber: f64;
  /** All terms by query id and id, and the current query's slice of them. Null unless the feature has few ids. */
  terms: Span<f64> | null;
  queryTerms: Span<f64> | null;

  numbers: Span<f64>;
  /** The multiplier that `scaleNumber` applies. The next four fields are in the scaled unit. */
  unitFactor: f64;
  range: f64;
  centre: f64;
  minNumber: f64;
  maxNumber: f64;
  /** Converts a number to a coordinate. The difference of two coordinates is their term. */
  scale: f64;

  /** Ids below `profileCount` have a class distribution, in the entries from `starts[id]` to `starts[id + 1]`. */
  profileCount: i32;
  starts: Span<i32>;
  classes: Span<i32>;
  probabilities: Span<f64>;
  termCache: usize;
  termCacheMask: i32;

  static create(metric: Metric, weight: f64, lastId: i32): Feature {
    const feature = allocateZeroedObject<Feature>();
    feature.metric = metric;
    feature.weight = weight;
    feature.lastId = lastId;
    return feature;
  }

  /**
   * Chooses a unit in which no difference or quotient overflows. If `low` equals `high`, numbers are compared by
   * overlap.
   */
  setRange(low: f64, high: f64, centre: f64): void {
    const unitFactor = low < high ? computePowerOfTwo(-getExponent(max(abs(low), abs(high)))) : 1;
    this.unitFactor = unitFactor;
    this.centre = centre * unitFactor;
    this.range = high * unitFactor - low * unitFactor;
    const margin = low < high ? MAX_RANGES_OUTSIDE * this.range : Infinity;
    this.minNumber = low * unitFactor - margin;
    this.maxNumber = high * unitFactor + margin;
    this.scale = low < high ? this.weight / this.range : this.weight * OVERLAP_SCALE;
  }

  @inline
  scaleNumber(number: f64): f64 {
    return clamp(number * this.unitFactor, this.minNumber, this.maxNumber);
  }

  /** This method and `computeNumericTerm` take results of `scaleNumber`. */
  @inline
  computeCoordinate(number: f64): f32 {
    return isNaN(number)
      ? MISSING_COORDINATE
      : <f32>clamp((number - this.centre) * this.scale, -MAX_COORDINATE, MAX_COORDINATE);
  }

  @inline
  computeNumericTerm(first: f64, second: f64): f64 {
    const difference = abs((first - second) / this.range);
    if (difference < Infinity) return difference * this.weight;
    return first === second || (isNaN(first) && isNaN(second)) ? 0 : this.weight;
  }

  setProfiles(profileCount: i32, starts: Span<i32>, classes: Span<i32>, probabilities: Span<f64>): void {
    this.profileCount = profileCount;
    this.starts = starts;
    this.classes = classes;
    this.probabilities = probabilities;
    const slotCount = 1 << min(MAX_CACHE_BITS, 2 * (32 - clz(profileCount)));
    this.termCacheMask = slotCount - 1;
    this.termCache = Span.allocateZeroed<v128>(slotCount).getAddress(0);
    if (this.lastId < MAX_TABULATED_IDS) this.precomputeTerms();
  }

  precomputeTerms(): void {
    const idCount = this.lastId;
    const terms = Span.allocate<f64>((idCount + 1) * idCount);
    for (let queryId = 0; queryId <= idCount; queryId++) {
      for (let id = 0; id < idCount; id++)
        terms[queryId * idCount + id] = this.computeSymbolicTerm(queryId, id);
    }
    this.terms = terms;
  }

  @inline
  setQuery(value: f64): void {
    const terms = this.terms;
    if (this.metric === Metric.Numeric) this.queryNumber = this.scaleNumber(value);
    else this.queryId = <i32>value;
    if (terms) this.queryTerms = terms.sliceFrom(this.queryId * this.lastId);
  }

  /** This feature's contribution to the distance between the query and a training row with `id`. */
  @inline
  computeTerm(id: i32): f64 {
    const queryTerms = this.queryTerms;
    if (queryTerms) return queryTerms[id];
    if (this.metric !== Metric.Numeric) return this.computeSymbolicTerm(this.queryId, id);
    return this.computeNumericTerm(this.queryNumber, this.numbers[id]);
  }

  @inline
  computeSymbolicTerm(queryId: i32, id: i32): f64 {
    if (max(id, queryId) >= this.profileCount) return <f64>(id !== queryId) * this.weight;
    // Similar values have close ids, so one query's cached terms tend to share CPU cache lines.
    const slot = (((queryId * 0x9e3779b1) >>> 16) + id) & this.termCacheMask;
    const cachedTerm = changetype<CachedTerm>(this.termCache + slot * offsetof<CachedTerm>());
    if (cachedTerm.queryId !== queryId || cachedTerm.id !== id) {
      cachedTerm.queryId = queryId;
      cachedTerm.id = id;
      cachedTerm.term = this.computeProfileDistance(queryId, id) * this.weight;
    }
    return cachedTerm.term;
  }

  /** Sums in class order and in TiMBL's grouping, because rounding decides which distances are equal. */
  computeProfileDistance(firstId: i32, secondId: i32): f64 {
    const metric = this.metric;
    const firstEnd = this.starts[firstId + 1];
    const secondEnd = this.starts[secondId + 1];
    let forwardSum: f64 = 0;
    let backwardSum: f64 = 0;
    for (let a = this.starts[firstId], b = this.starts[secondId]; a < firstEnd || b < secondEnd;) {
      const firstClass = a < firstEnd ? this.classes[a] : i32.MAX_VALUE;
      const secondClass = b < secondEnd ? this.classes[b] : i32.MAX_VALUE;
      const p = firstClass <= secondClass ? this.probabilities[a++] : 0;
      const q = secondClass <= firstClass ? this.probabilities[b++] : 0;
      if (metric === Metric.Mvdm) {
        forwardSum += abs(p - q);
      } else if (p === 0 || q === 0) {
        forwardSum += p;
        backwardSum += q;
      } else {
        forwardSum += p * Math.log2(metric === Metric.Jeffrey ? p / q : (2 * p) / (p + q));
        backwardSum += q * Math.log2(metric === Metric.Jeffrey ? q / p : (2 * q) / (p + q));
      }
    }
    return (forwardSum + backwardSum) / 2;
  }
}
