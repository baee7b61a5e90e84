import { LANE_COUNT } from './axis';
import { Lanes } from './lanes';
import { Block } from './tree';
import { Subset } from './subset';

/** One subset's bounds for the lanes of a visited block. */
@unmanaged
export class SubsetBounds {
  subset: Subset;

  @inline
  get lanes(): Lanes {
    return changetype<Lanes>(changetype<usize>(this) + 16);
  }
}
export const ENTRY_BYTES: usize = 16 + 4 * LANE_COUNT;

/** A visited block, followed by an entry for each of the subsets that may have neighbours in it. */
@unmanaged
export class Visit {
  block: Block;
  entryCount: i32;

  @inline
  getEntry(index: i32): SubsetBounds {
    return changetype<SubsetBounds>(changetype<usize>(this) + VISIT_BYTES + <usize>index * ENTRY_BYTES);
  }

  /**
   * Returns a mask of the lanes that are within any subset's limit. Sets `minLanes` to the minimum bounds over the
   * subsets.
   */
  maskWithinLimits(minLanes: Lanes): i32 {
    let laneMask = 0;
    minLanes.fill(Infinity);
    for (let index = 0; index < this.entryCount; index++) {
      const entry = this.getEntry(index);
      laneMask |= entry.lanes.maskWithinLimit(entry.subset.limit);
      minLanes.takeMinimum(entry.lanes);
    }
    return laneMask & this.block.laneMask;
  }
}
/** Visits are aligned to 16 bytes, so a visit's address plus a lane index identifies one child. */
export const VISIT_BYTES: usize = 16;
