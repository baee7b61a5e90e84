import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** A source of numbers in [0, 1). */
export type Random = () => number;

/** The same seed gives the same numbers on every machine. */
export function createRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  // The first outputs for consecutive seeds are correlated; a jump decorrelates the streams.
  generator.jump();
  return () => uniformFloat64(generator);
}

/** Shuffles `items` in place and returns them. */
export function shuffleArray<Items extends { length: number; [index: number]: unknown }>(
  items: Items,
  random: Random,
): Items {
  for (let index = items.length - 1; index > 0; index--) {
    const swapIndex = Math.floor(random() * (index + 1));
    const item = items[index];
    items[index] = items[swapIndex];
    items[swapIndex] = item;
  }
  return items;
}
