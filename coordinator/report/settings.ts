import type { Settings } from '../../shared/learners/candidate.ts';

/**
 * Formats each entry of `settingsList`, omitting the settings that are constant across `grid`, unless all are constant.
 */
export function formatSettingsList(
  settingsList: readonly Settings[],
  grid: readonly Settings[] = settingsList,
): string[] {
  const names = new Set(grid.flatMap((settings) => Object.keys(settings)));
  const varyingNames = [...names].filter((name) => grid.some((settings) => settings[name] !== grid[0][name]));
  return settingsList.map((settings) =>
    Object.entries(settings)
      .filter(([name]) => varyingNames.length === 0 || varyingNames.includes(name))
      .map(([name, value]) => `${name}=${value}`)
      .join(', '),
  );
}
