import { SEARCH_NAMES } from '../coordinator/selection/find-strategy.ts';

/** By option name, the values that a registry defines, for the help to list. Planning validates them. */
export const REGISTERED_CHOICES: Readonly<Record<string, readonly string[] | undefined>> = {
  search: SEARCH_NAMES,
};
