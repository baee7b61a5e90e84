import type { Column } from '../../../shared/data/dataset.ts';
import type { Effect } from '../../../shared/learners/effect.ts';
import type { Coding } from './coding.ts';

/** The effect of a column whose slots increase the prediction by `slopes`. It is empty if the column has no effect. */
export function computeEffect(column: Column, coding: Coding, slopes: ArrayLike<number>): Effect {
  if (column.kind !== 'symbolic')
    return slopes[0] === 0 ? {} : { direction: slopes[0] > 0 ? 'raises' : 'lowers' };
  let [highestSlot, lowestSlot] = [1, 1];
  for (let slot = 2; slot < slopes.length; slot++) {
    if (slopes[slot] > slopes[highestSlot]) highestSlot = slot;
    if (slopes[slot] < slopes[lowestSlot]) lowestSlot = slot;
  }
  if (highestSlot === lowestSlot) return {};
  return { highest: column.values[coding[highestSlot - 1]], lowest: column.values[coding[lowestSlot - 1]] };
}
