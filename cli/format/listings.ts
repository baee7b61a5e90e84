import prettyBytes from 'pretty-bytes';
import type { CachedResult, RunSize, RunSummary } from '../../api/types.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { formatCountedNoun, formatCount, formatDuration, formatMinute } from '../../shared/text/format.ts';
import {
  describeCandidates,
  escapeNames,
  formatListToWidth,
  intersectLists,
  formatNote,
  excludeNames,
} from './candidates.ts';
import { formatMetricName } from './stages.ts';
import { formatColumns, getRemainingWidth, getColumnWidth, type Column } from './table.ts';

type Run = RunSummary & Partial<RunSize>;

/** Output to a pipe lists all runs. */
const MAX_TERMINAL_RUNS = 20;
/** Dropped in this order on a narrow terminal, until the data path fits. */
const OPTIONAL_COLUMNS = ['subsets', 'time', 'started (UTC)', 'command', 'learner'];
const MIN_PATH_WIDTH = 16;
/** Up to this many features that all rows have are repeated in each row, if they fit. */
const MAX_REPEATED_FEATURES = 3;
/** With more common features the subsets are nearly equal, so each is shown as its difference from another row. */
const MAX_COMMON_FEATURES = 20;

export function formatRuns(allRuns: readonly Run[]): string {
  if (allRuns.length === 0) return 'The store has no runs.';
  const runs = process.stdout.isTTY ? allRuns.slice(0, MAX_TERMINAL_RUNS) : allRuns;
  const createColumn = (header: string, formatCell: (run: Run) => string): Column => ({
    header,
    cells: runs.map(formatCell),
  });
  const sizeColumns = [
    createColumn('size', ({ bytes = 0 }) => prettyBytes(Math.round(bytes))),
    createColumn('not shared', ({ ownBytes = 0 }) => prettyBytes(Math.round(ownBytes))),
  ];
  let columns = [
    createColumn('run', ({ id }) => id),
    ...(['status', 'command', 'learner'] as const).map((field) => createColumn(field, (run) => run[field])),
    createColumn('metric', formatMetricName),
    createColumn('score', ({ metric, score }) => (score === null ? '' : formatScore(metric, score))),
    createColumn('subsets', ({ evaluations }) => formatCount(evaluations)),
    createColumn('time', ({ seconds }) => formatDuration(seconds)),
    ...(runs[0].bytes === undefined ? [] : sizeColumns),
    createColumn('started (UTC)', ({ startedAt }) => formatMinute(startedAt)),
  ];
  const minPathWidth = Math.min(getColumnWidth(createColumn('data', ({ source }) => source)), MIN_PATH_WIDTH);
  for (const optionalHeader of OPTIONAL_COLUMNS)
    if (getRemainingWidth(columns) < minPathWidth)
      columns = columns.filter(({ header }) => header !== optionalHeader);
  const pathWidth = Math.max(getRemainingWidth(columns), minPathWidth);
  const pathColumn = createColumn('data', ({ source }) =>
    source.length > pathWidth ? `…${source.slice(1 - pathWidth)}` : source,
  );
  const table = formatColumns([...columns, pathColumn]);
  const omittedCount = allRuns.length - runs.length;
  return omittedCount > 0
    ? `${table}\n\n${formatCountedNoun(omittedCount, 'earlier run')}: featfarm runs | less`
    : table;
}

/** Complete lists if they fit in `width`; else without the common features; else as differences from another row. */
function describeFeatures(
  subsets: readonly string[][],
  width: number,
  isSeries: boolean,
): [Column, ...notes: string[]] {
  const common = subsets.length > 1 ? intersectLists(subsets) : [];
  const fullColumn = { header: 'features', cells: subsets.map((names) => names.join()) };
  if (common.length <= MAX_REPEATED_FEATURES && getColumnWidth(fullColumn) <= width) return [fullColumn];
  const otherFeaturesColumn = {
    header: 'other features',
    cells: subsets.map((names) => excludeNames(names, common).join()),
  };
  if (
    common.length > 0 &&
    common.length <= MAX_COMMON_FEATURES &&
    getColumnWidth(otherFeaturesColumn) <= width
  )
    return [otherFeaturesColumn, formatNote('In all of these', common)];
  const cells = subsets.map((names, row) => {
    const reference = subsets[isSeries ? row - 1 : 0];
    if (row === 0) return formatListToWidth(names, width);
    const [added, removed] = [excludeNames(names, reference), excludeNames(reference, names)];
    return formatListToWidth(
      [...added.map((name) => `+${name}`), ...removed.map((name) => `-${name}`)],
      width,
      ' ',
    );
  });
  const hint = '--json and --csv list all features of each subset.';
  if (subsets.length === 1) return [{ header: 'features', cells }, hint];
  return [
    { header: 'features', cells },
    `+ and - are changes from the ${isSeries ? 'row above' : 'first row'}.`,
    hint,
  ];
}

/** With `isSeries`, as for the best subset of each size, differences are from the previous row instead of the first. */
export function formatResults(results: readonly CachedResult[], isSeries = false): string {
  if (results.length === 0) return 'No cached subset matches.';
  const { columns, notes } = describeCandidates(results);
  const subsets = results.map(({ features }) => escapeNames(features));
  const [features, ...featureNotes] = describeFeatures(subsets, getRemainingWidth(columns), isSeries);
  return [formatColumns([...columns, features]), '', ...notes, ...featureNotes].join('\n');
}
