import type { Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import type { Grid } from '../../shared/options/kinds.ts';

const MAX_GRID_SETTINGS = 10_000;

function checkGridSize(size: number): void {
  if (size === 0) throw new InputError('The grid holds no settings');
  if (size > MAX_GRID_SETTINGS)
    throw new InputError(`The grid has ${size} settings, and the limit is ${MAX_GRID_SETTINGS}`);
}

function expandGrid(grid: Grid): readonly Settings[] {
  if (Array.isArray(grid)) return grid as readonly Settings[];
  const axes = Object.entries(grid).map(
    ([name, values]) => [name, [values].flat() as Settings[string][]] as const,
  );
  checkGridSize(axes.reduce((size, [, values]) => size * values.length, 1));
  return axes
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .reduce<Settings[]>(
      (list, [name, values]) =>
        list.flatMap((settings) => values.map((value) => ({ ...settings, [name]: value }))),
      [{}],
    );
}

/**
 * The distinct settings to try, in tie-breaking order, with the initial settings first if they are among them.
 * `userSettings` override the entries of the learner's grid, and are defaults for those of the user's `grid`.
 */
export function resolveGrid(
  learner: LearnerSpec,
  data: Dataset,
  features: readonly number[],
  userSettings: Settings,
  grid?: Grid,
): Settings[] {
  const entries = grid
    ? expandGrid(grid).map((entry) => ({ ...userSettings, ...entry }))
    : learner.createGrid(data, features).map((entry) => ({ ...entry, ...userSettings }));
  checkGridSize(entries.length);
  const uniqueEntries = [
    ...new Set(entries.map((entry) => JSON.stringify(learner.resolveSettings(entry, data)))),
  ];
  const initialSettings = JSON.stringify(learner.resolveSettings(userSettings, data));
  return uniqueEntries
    .sort((a, b) => Number(b === initialSettings) - Number(a === initialSettings))
    .map((json) => JSON.parse(json) as Settings);
}
