// Formats the candidates of `results` and `compare`. A value that all rows share is printed once, below the table.
import type { CachedResult, Settings } from '../../api/types.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { formatCount, formatList } from '../../shared/text/format.ts';
import { escapeControlCharacters } from './output.ts';
import { formatMetricName } from './stages.ts';
import { getRemainingWidth, getTerminalWidth, type Column } from './table.ts';

/** A list is never truncated to fewer characters than this, however narrow the terminal. */
const MIN_LIST_WIDTH = 24;

/** Joins as many complete `items` as fit in `width`, and at least one, followed by the number omitted. */
export function formatListToWidth(items: readonly string[], width: number, separator = ','): string {
  const fullText = items.join(separator);
  const maxWidth = Math.max(width, MIN_LIST_WIDTH);
  if (fullText.length <= maxWidth || items.length === 1) return fullText;
  const formatRemainder = (shownCount: number): string =>
    ` and ${formatCount(items.length - shownCount)} more`;
  let [shownCount, length] = [1, items[0].length];
  while (
    (length += separator.length + items[shownCount].length) + formatRemainder(shownCount + 1).length <=
    maxWidth
  )
    shownCount++;
  return items.slice(0, shownCount).join(separator) + formatRemainder(shownCount);
}

/** Escapes each name as `--features` requires. */
export function escapeNames(names: readonly string[]): string[] {
  return names.map((name) => formatList([name]));
}

export function excludeNames(names: readonly string[], excludedNames: readonly string[]): string[] {
  const excluded = new Set(excludedNames);
  return names.filter((name) => !excluded.has(name));
}

/** A line below a table. */
export function formatNote(label: string, items: readonly string[]): string {
  return escapeControlCharacters(
    `${label}: ${formatListToWidth(items, getTerminalWidth() - label.length - 2)}`,
  );
}

function formatAssignments(settings: Settings): string[] {
  return Object.entries(settings).map(([name, value]) => formatSettings({ [name]: value }));
}

/** The items that every list has. */
export function intersectLists([first, ...others]: readonly (readonly string[])[]): string[] {
  return others.reduce<string[]>(
    (common, list) => excludeNames(common, excludeNames(common, list)),
    [...first],
  );
}

/** The table columns that precede the features, and notes with the values that they omit. */
export function describeCandidates(results: readonly CachedResult[]): { columns: Column[]; notes: string[] } {
  const createColumn = (header: string, formatCell: (result: CachedResult) => string): Column => ({
    header,
    cells: results.map(formatCell),
  });
  const columns = [
    createColumn(formatMetricName(results[0]), ({ metric, score }) => formatScore(metric, score)),
    createColumn('±', ({ metric, standardError }) => formatScore(metric, standardError)),
    createColumn('size', ({ size }) => String(size)),
  ];
  const notes: string[] = [];
  for (const [header, field] of [
    ['Run', 'run'],
    ['Data', 'source'],
    ['Learner', 'learner'],
  ] as const) {
    const values = [...new Set(results.map((result) => result[field]))];
    if (values.length === 1) notes.push(formatNote(header, values));
    else if (field !== 'source') columns.push(createColumn(field, (result) => result[field]));
    else
      for (const source of values)
        notes.push(
          formatNote(`On ${source}`, [
            ...new Set(results.flatMap((result) => (result.source === source ? result.run : []))),
          ]),
        );
  }
  const learners = [...new Set(results.map(({ learner }) => learner))];
  const commonSettings = new Map(
    learners.map((name) => [
      name,
      intersectLists(
        results.flatMap(({ learner, settings }) => (learner === name ? [formatAssignments(settings)] : [])),
      ),
    ]),
  );
  for (const [learner, common] of commonSettings)
    if (common.length > 0)
      notes.push(formatNote(learners.length > 1 ? `Settings of ${learner}` : 'Settings', common));
  const settingsWidth = (getRemainingWidth(columns) * 2) / 3;
  const settingsColumn = createColumn('settings', ({ learner, settings }) =>
    formatListToWidth(excludeNames(formatAssignments(settings), commonSettings.get(learner)!), settingsWidth),
  );
  return {
    columns: settingsColumn.cells.some((cell) => cell) ? [...columns, settingsColumn] : columns,
    notes,
  };
}
