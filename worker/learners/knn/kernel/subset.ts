import { Span } from '../../../kernels/simd/span';
import { Axis } from './axis';
import { MIXED_LABEL } from './tree';

/** Distances that differ by less than this are one group. */
const EPSILON = f64.EPSILON;
/** Rounding a limit to single precision must not lower it. */
const ROUND_UP_FACTOR = 1 + 1e-6;
const MAX_INSERTIONS_PER_GROUP = 16;

/** Training rows of one class at one distance. ../distance-groups.ts reads this layout. */
@unmanaged
class Neighbour {
  distance: f64;
  label: i32;
  aggregate: v128;
}

/** One candidate of a search, which adds a feature to the base or removes one, and its neighbours so far. */
@unmanaged
export class Subset {
  /** Null for the base itself. */
  axis: Axis | null;
  /** 1 if the axis is added, −1 if it is removed, 0 without one. */
  sign: f32;
  /** The number of the base's terms that precede this axis's term in the sum. */
  termIndex: i32;

  /** The number of distance groups to find. */
  groupCount: i32;
  /** The part of `groupCount` that is dropped if the groups prove large: when `remainingInsertionCount` reaches 0. */
  extraGroupCount: i32;
  remainingInsertionCount: i32;
  /** Sorted by distance, then class. A group starts at its nearest row, regardless of insertion order. */
  neighbours: Span<v128>;
  length: i32;
  capacity: i32;
  /** The distance of the last group; infinite until there are `groupCount` groups. */
  radius: f64;
  /** A row whose bound exceeds this is not a neighbour. */
  limit: f32;
  /** The class of all neighbours, or MIXED_LABEL. */
  unanimousLabel: i32;

  /** `axis` as a one-element array. */
  @inline
  get axes(): Span<Axis> {
    return changetype<Span<Axis>>(changetype<usize>(this) + offsetof<Subset>('axis'));
  }

  @inline
  getNeighbour(index: i32): Neighbour {
    return changetype<Neighbour>(this.neighbours.getAddress(2 * index));
  }

  @inline
  clear(groupCount: i32, extraGroupCount: i32 = 0): void {
    this.groupCount = groupCount + extraGroupCount;
    this.extraGroupCount = extraGroupCount;
    this.remainingInsertionCount = extraGroupCount > 0 ? MAX_INSERTIONS_PER_GROUP * this.groupCount : -1;
    this.length = 0;
    this.radius = Infinity;
    this.limit = f32.MAX_VALUE;
    this.unanimousLabel = MIXED_LABEL;
  }

  @inline
  isWithinRadius(distance: f64): bool {
    return distance - this.radius < EPSILON;
  }

  /** Inserts rows for which `isWithinRadius` holds, and drops the groups that are no longer among the nearest. */
  addNeighbour(distance: f64, label: i32, aggregate: v128): void {
    if (--this.remainingInsertionCount === 0) {
      this.groupCount -= this.extraGroupCount;
      this.trimGroups(this.groupCount);
      if (!this.isWithinRadius(distance)) return;
    }
    const insertionIndex = this.findInsertionIndex(distance, label);
    if (
      insertionIndex > 0 &&
      this.getNeighbour(insertionIndex - 1).distance === distance &&
      this.getNeighbour(insertionIndex - 1).label === label
    ) {
      this.getNeighbour(insertionIndex - 1).aggregate = i64x2.add(
        this.getNeighbour(insertionIndex - 1).aggregate,
        aggregate,
      );
      return;
    }
    if (this.length === this.capacity) this.growCapacity();
    const neighbours = this.neighbours;
    for (
      let destinationIndex = 2 * this.length++;
      destinationIndex > 2 * insertionIndex;
      destinationIndex -= 2
    ) {
      neighbours.setVector(destinationIndex, neighbours.getVector(destinationIndex - 2));
      neighbours.setVector(destinationIndex + 1, neighbours.getVector(destinationIndex - 1));
    }
    this.getNeighbour(insertionIndex).distance = distance;
    this.getNeighbour(insertionIndex).label = label;
    this.getNeighbour(insertionIndex).aggregate = aggregate;
    if (this.length >= this.groupCount) this.trimGroups(this.groupCount);
  }

  /** Lowers `limit` to `radius`. `tolerance` is the maximum amount by which a bound may exceed a distance. */
  @inline
  tightenLimit(tolerance: f64): void {
    const limit = (this.radius + tolerance) * ROUND_UP_FACTOR;
    if (limit < f32.MAX_VALUE) this.limit = <f32>limit;
  }

  /** Returns the number of neighbours that sort at or before `distance` and `label`. */
  @inline
  findInsertionIndex(distance: f64, label: i32): i32 {
    let index = this.length;
    if (index === 0 || this.getNeighbour(index - 1).distance < distance) return index;
    // A branchless binary search, because its branches would be mispredicted.
    let length = index + 1;
    for (index = 0; length > 1; length -= length >> 1) {
      const neighbour = this.getNeighbour(index + (length >> 1) - 1);
      const isBefore =
        (<i32>(neighbour.distance < distance)) |
        ((<i32>(neighbour.distance === distance)) & (<i32>(neighbour.label <= label)));
      index += (length >> 1) & -isBefore;
    }
    return index;
  }

  growCapacity(): void {
    this.capacity = 2 * this.capacity + 16;
    const neighbours = Span.allocate<v128>(2 * this.capacity);
    neighbours.copy(this.neighbours, 2 * this.length);
    this.neighbours = neighbours;
  }

  trimGroups(groupCount: i32): void {
    const label = this.getNeighbour(0).label;
    let radius = this.getNeighbour(0).distance;
    let differingLabelBits = 0;
    let retainedCount = 1;
    for (groupCount--; retainedCount < this.length; retainedCount++) {
      const neighbour = this.getNeighbour(retainedCount);
      if (neighbour.distance - radius >= EPSILON) {
        if (groupCount === 0) break;
        groupCount--;
        radius = neighbour.distance;
      }
      differingLabelBits |= neighbour.label ^ label;
    }
    if (groupCount > 0) return;
    this.length = retainedCount;
    this.radius = radius;
    this.unanimousLabel = differingLabelBits === 0 ? label : MIXED_LABEL;
  }
}
