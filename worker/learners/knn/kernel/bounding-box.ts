import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature, Metric } from './feature';
import { Rows } from './rows';

/** A range of the tree's rows, with the minimum and maximum id in each column. */
@unmanaged
export class BoundingBox {
  start: i32;
  end: i32;
  columnCount: i32;
  minIds: Span<i32>;
  maxIds: Span<i32>;
  /** The aggregate of each class from `minLabel` to `maxLabel`. Computed on first use. */
  aggregates: Span<v128> | null;

  static create(columnCount: i32): BoundingBox {
    const box = allocateZeroedObject<BoundingBox>();
    box.columnCount = columnCount;
    box.minIds = Span.allocate<i32>(columnCount + 4);
    box.maxIds = Span.allocate<i32>(columnCount + 4);
    return box;
  }

  @inline
  get minLabel(): i32 {
    return this.minIds[this.columnCount - 1];
  }

  @inline
  get maxLabel(): i32 {
    return this.maxIds[this.columnCount - 1];
  }

  /** Sets the row range and empties the box. The caller then passes the rows' ids to `expand`. */
  reset(start: i32, end: i32): void {
    this.start = start;
    this.end = end;
    for (let column = 0; column < this.columnCount; column += 4) {
      this.minIds.setVector(column, i32x4.splat(i32.MAX_VALUE));
      this.maxIds.setVector(column, i32x4.splat(i32.MIN_VALUE));
    }
  }

  expand(minIds: Span<i32>, maxIds: Span<i32>): void {
    for (let column = 0; column < this.columnCount; column += 4) {
      this.minIds.setVector(column, i32x4.min_s(this.minIds.getVector(column), minIds.getVector(column)));
      this.maxIds.setVector(column, i32x4.max_s(this.maxIds.getVector(column), maxIds.getVector(column)));
    }
  }

  countVaryingColumns(): i32 {
    let count = 0;
    for (let column = 0; column < this.columnCount; column++)
      count += <i32>(this.minIds[column] < this.maxIds[column]);
    return count;
  }

  /** Whether each feature's term is the same for all rows, as under overlap when no row has the query's id. */
  isEquidistant(features: Span<Feature>): bool {
    for (let column = this.columnCount - 2; column >= 0; column--) {
      const minId = this.minIds[column];
      const maxId = this.maxIds[column];
      if (minId === maxId) continue;
      const feature = features[column];
      const queryId = feature.queryId;
      const usesOverlap = feature.metric !== Metric.Numeric && max(minId, queryId) >= feature.profileCount;
      if (!usesOverlap || (queryId >= minId && queryId <= maxId)) return false;
    }
    return true;
  }

  getAggregates(rows: Rows): Span<v128> {
    let aggregates = this.aggregates;
    if (aggregates) return aggregates;
    this.aggregates = aggregates = Span.allocateZeroed<v128>(this.maxLabel - this.minLabel + 1);
    for (let row = this.start; row < this.end; row++)
      Rows.addAggregate(aggregates, rows.getLabel(row) - this.minLabel, rows.aggregates.getVector(row));
    return aggregates;
  }
}
