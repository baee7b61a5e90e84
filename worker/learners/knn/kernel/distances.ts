import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { BoundingBox } from './bounding-box';
import { Feature, Metric } from './feature';
import { Rows } from './rows';
import { Subset } from './subset';

/** Computes the exact distance of each subset to one training row at a time. */
@unmanaged
export class ExactDistances {
  rows: Rows;
  /** The base's features in summation order, which is also their order in a row. */
  features: Span<Feature>;
  baseCount: i32;
  /** The maximum amount by which a bound may exceed a neighbour's distance. */
  tolerance: f64;

  /** The current row's ids, class and aggregate, then the base's terms and their prefix sums. */
  ids: Span<i32>;
  label: i32;
  aggregate: Span<v128>;
  terms: Span<f64>;
  prefixSums: Span<f64>;

  static create(rows: Rows, features: Span<Feature>, baseCount: i32): ExactDistances {
    const distances = allocateZeroedObject<ExactDistances>();
    distances.rows = rows;
    distances.features = features;
    distances.baseCount = baseCount;
    distances.terms = Span.allocate<f64>(baseCount);
    distances.prefixSums = Span.allocate<f64>(baseCount + 1);
    return distances;
  }

  /** Whether all of the base's features use the overlap metric. */
  get isOverlap(): bool {
    for (let column = 0; column < this.baseCount; column++)
      if (this.features[column].metric !== Metric.Overlap) return false;
    return true;
  }

  /** Makes `row` the current row, and returns its distance under the base. */
  loadRow(row: i32): f64 {
    const ids = this.rows.getRow(row);
    const features = this.features;
    const terms = this.terms;
    const prefixSums = this.prefixSums;
    this.ids = ids;
    this.label = this.rows.getLabel(row);
    this.aggregate = this.rows.aggregates.sliceFrom(row);
    let sum: f64 = 0;
    for (let column = 0, end = this.baseCount; column < end; column++) {
      const term = features[column].computeTerm(ids[column]);
      terms[column] = term;
      prefixSums[column + 1] = sum += term;
    }
    prefixSums[0] = 0;
    return sum;
  }

  /** Adds the current row to the neighbours of `subset`, if it is within the radius. */
  @inline
  addRowIfWithinRadius(subset: Subset): void {
    const distance = this.computeDistance(subset);
    if (!subset.isWithinRadius(distance)) return;
    subset.addNeighbour(distance, this.label, this.aggregate.getVector(0));
    subset.tightenLimit(this.tolerance);
  }

  /** Offers all rows of `box` at once if they are equidistant from the query, and returns whether they were. */
  offerBox(box: BoundingBox, subset: Subset): bool {
    if (!box.isEquidistant(this.features)) return false;
    const aggregates = box.getAggregates(this.rows);
    this.loadRow(box.start);
    for (this.label = box.minLabel; this.label <= box.maxLabel; this.label++) {
      this.aggregate = aggregates.sliceFrom(this.label - box.minLabel);
      if (v128.any_true(this.aggregate.getVector(0))) this.addRowIfWithinRadius(subset);
    }
    return true;
  }

  /** Sums in the same order as a search for `subset` alone, so that the rounding is identical. */
  @inline
  computeDistance(subset: Subset): f64 {
    const axis = subset.axis;
    const term = axis ? axis.feature.computeTerm(this.ids[axis.column]) : 0;
    if (term === 0) return this.prefixSums[this.baseCount];
    let column = subset.termIndex;
    let sum = this.prefixSums[column];
    if (subset.sign > 0) sum += term;
    else column++;
    for (const terms = this.terms, end = this.baseCount; column < end; column++) sum += terms[column];
    return sum;
  }
}
