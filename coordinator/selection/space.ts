import { InputError } from '../../shared/errors.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import type { SearchPlan } from './search-plan.ts';

/** The subsets that a search may choose from. Every list of features is ascending. */
export interface SearchSpace {
  /** The features that are in every subset. */
  readonly fixed: readonly number[];
  /** A unit is a feature, or a group that is added and removed together. Units and `fixed` are disjoint. */
  readonly units: readonly (readonly number[])[];
  /** The size of a subset. The cost of a union is at most the sum of its parts' costs. */
  readonly getCost: (features: readonly number[]) => number;
  /** The limit on the cost of the selected subset, including the fixed features. */
  readonly maxCost: number;
  /** The initial subset. A unit is in it if any of its features is listed. */
  readonly start?: readonly number[];
}

/** The default cost of a subset. */
export function countFeatures(features: readonly number[]): number {
  return features.length;
}

/** The space of `plan` over the features named in `pool`, as indexes into `columnNames`. */
export function createSearchSpace(
  plan: SearchPlan,
  pool: readonly string[],
  columnNames: readonly string[],
): SearchSpace {
  const indexByName = new Map(columnNames.map((name, index) => [name, index]));
  const toIndexes = (names: readonly string[]): number[] => names.map((name) => indexByName.get(name)!);
  const fixedOrGrouped = new Set([...plan.fixed, ...plan.groups.flat()]);
  const singletons = pool.filter((name) => !fixedOrGrouped.has(name)).map((name) => [name]);
  return {
    fixed: toIndexes(plan.fixed),
    units: [...plan.groups, ...singletons].map(toIndexes).sort((a, b) => a[0] - b[0]),
    getCost: countFeatures,
    maxCost: plan.maxFeatures,
    start: mapOptional(plan.start, toIndexes),
  };
}

/** The fixed features and those of `units`, ascending. */
export function toSubset(space: SearchSpace, units: Iterable<number>): number[] {
  return [...space.fixed, ...[...units].flatMap((unit) => space.units[unit])].sort((a, b) => a - b);
}

/** The units that have at least one of `features`. */
export function findUnits(space: SearchSpace, features: readonly number[]): number[] {
  const featureSet = new Set(features);
  return space.units.flatMap((unit, index) =>
    unit.some((feature) => featureSet.has(feature)) ? [index] : [],
  );
}

/** The fixed features and the units of `space.start`. */
export function getStartSubset(space: SearchSpace): number[] {
  return toSubset(space, findUnits(space, space.start ?? []));
}

export function isWithinLimit(space: SearchSpace, features: readonly number[]): boolean {
  return space.getCost(features) <= space.maxCost;
}

/** Throws an InputError if the initial subset exceeds the cost limit. */
export function checkStartCost(space: SearchSpace): void {
  if (!isWithinLimit(space, getStartSubset(space)))
    throw new InputError(`--start and the fixed features together exceed --max-features ${space.maxCost}`);
}
