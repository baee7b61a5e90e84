import { stringify } from 'csv-stringify/sync';
import type { CachedResult } from '../../api/types.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { formatList } from '../../shared/text/format.ts';

const COLUMNS = ['run', 'learner', 'metric', 'score', 'standardError', 'size', 'features', 'settings'];

/** A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export function formatResultsCsv(results: readonly CachedResult[]): string {
  const escapeFormula = (cell: string): string => cell.replace(/^[=+\-@\t\r]/, "'$&");
  const records = results.map((result) => ({
    ...result,
    features: escapeFormula(formatList(result.features)),
    settings: escapeFormula(formatSettings(result.settings)),
  }));
  // Quoting keeps a cell intact in spreadsheets that split at semicolons or tabs.
  return stringify(records, { columns: COLUMNS, header: true, quoted_match: /[;\t]/ }).trimEnd();
}
