import type { ClassCounts } from './matches.ts';

/** The 64-bit words of a `Neighbour` in kernel/subset.ts: distance, class, weight and sum. */
const NEIGHBOUR_WORD_COUNT = 4;

function readInt64(integers: Int32Array, wordIndex: number): number {
  return (integers[2 * wordIndex] >>> 0) + integers[2 * wordIndex + 1] * 2 ** 32;
}

/** A query's neighbours, nearest first. A group is one distance, with a count for each class at it. */
export class DistanceGroups {
  length = 0;
  readonly distances: number[] = [];
  /** Group `g` has the entries from `starts[g]` to `starts[g + 1]`. Under a numeric target it has exactly one. */
  readonly starts: number[] = [0];
  readonly classes: number[] = [];
  readonly counts: number[] = [];
  /** Per entry, the weighted sum of a numeric target, in the units of `Targets`. */
  readonly sums: number[] = [];
  private readonly weightUnit: number;

  constructor(weightUnit: number) {
    this.weightUnit = weightUnit;
  }

  /** Reads `neighbourCount` of the kernel's neighbours, starting at `floats[firstIndex]`. */
  read(floats: Float64Array, integers: Int32Array, firstIndex: number, neighbourCount: number): void {
    this.length = 0;
    for (
      let wordIndex = firstIndex;
      wordIndex < firstIndex + NEIGHBOUR_WORD_COUNT * neighbourCount;
      wordIndex += NEIGHBOUR_WORD_COUNT
    ) {
      if (this.length === 0 || floats[wordIndex] - this.distances[this.length - 1] >= Number.EPSILON)
        this.startGroup(floats[wordIndex]);
      this.addToLastGroup(
        integers[2 * wordIndex + 2],
        readInt64(integers, wordIndex + 2) * this.weightUnit,
        readInt64(integers, wordIndex + 3),
      );
    }
  }

  /** Replaces the groups with one that has `classCounts` at distance 0. */
  assign(classCounts: ClassCounts): void {
    this.length = 0;
    this.startGroup(0);
    for (const [classIndex, count] of classCounts) this.addToLastGroup(classIndex, count, 0);
  }

  /** Does nothing if `source` has fewer than two groups. */
  appendSecondGroup(source: DistanceGroups): void {
    if (source.length < 2) return;
    this.startGroup(source.distances[1]);
    for (let entryIndex = source.starts[1]; entryIndex < source.starts[2]; entryIndex++)
      this.addToLastGroup(source.classes[entryIndex], source.counts[entryIndex], source.sums[entryIndex]);
  }

  private startGroup(distance: number): void {
    this.distances[this.length++] = distance;
    this.starts[this.length] = this.starts[this.length - 1];
  }

  private addToLastGroup(classIndex: number, count: number, sum: number): void {
    const end = this.starts[this.length];
    let entryIndex = this.starts[this.length - 1];
    while (entryIndex < end && this.classes[entryIndex] !== classIndex) entryIndex++;
    this.classes[entryIndex] = classIndex;
    this.counts[entryIndex] = entryIndex < end ? this.counts[entryIndex] + count : count;
    this.sums[entryIndex] = entryIndex < end ? this.sums[entryIndex] + sum : sum;
    if (entryIndex === end) this.starts[this.length]++;
  }
}
