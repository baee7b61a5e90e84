import { requireKnownName } from '../../shared/text/names.ts';
import * as registry from './registry.ts';
import type { Strategy } from './strategy.ts';

export type SearchName = keyof typeof registry;

export const SEARCH_NAMES = Object.keys(registry).sort() as SearchName[];

/** Throws an InputError if no strategy has that `name`. */
export function findStrategy(name: string): Strategy {
  return registry[requireKnownName('search', name, SEARCH_NAMES)];
}
