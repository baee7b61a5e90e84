// Translates a query's conditions on features into SQL. A selective filter scans all of a run's evaluations, so
// rejecting a row must be cheap.
import type { Database } from './database.ts';
import type { EvaluationReader } from './evaluations.ts';
import type { ResultQuery } from './records.ts';
import { formatColumnIndex, computeSubsetHash } from './subsets.ts';

/** Up to this many constraints are tested by substring search, which is faster than decoding the subset. */
const MAX_TEXT_SEARCHES = 32;
const SAMPLE_SIZE = 64;

/** A column that a subset must contain, or must not. */
type Constraint = readonly [columnIndex: number, isRequired: boolean];

/** Sorts `constraints` by how many of the run's best subsets satisfy each, ascending. */
function sortBySelectivity(reader: EvaluationReader, constraints: Constraint[]): Constraint[] {
  if (constraints.length < 2) return constraints;
  const counts = new Map<number, number>();
  for (const { columns } of reader.readBest(reader.listSizes(), SAMPLE_SIZE))
    for (const columnIndex of columns) counts.set(columnIndex, (counts.get(columnIndex) ?? 0) + 1);
  const countMatches = ([columnIndex, isRequired]: Constraint): number =>
    isRequired ? (counts.get(columnIndex) ?? 0) : SAMPLE_SIZE - (counts.get(columnIndex) ?? 0);
  return constraints.sort((a, b) => countMatches(a) - countMatches(b));
}

function buildConditions(
  db: Database,
  reader: EvaluationReader,
  constraints: Constraint[],
  columnCount: number,
): string[] {
  const selectBasesContaining = db
    .prepare('SELECT id FROM shared_json WHERE run = ? AND instr(json, ?)')
    .pluck();
  const textConditions = sortBySelectivity(reader, constraints)
    .slice(0, MAX_TEXT_SEARCHES)
    .map(([columnIndex, isRequired]) => {
      const cell = formatColumnIndex(columnIndex, columnCount);
      const baseIds = selectBasesContaining.all(reader.runNumber, cell);
      const isToggledSql = `instr(toggled, '${cell}')`;
      if (baseIds.length === 0) return isRequired ? isToggledSql : `NOT ${isToggledSql}`;
      return `(${isToggledSql} > 0) ${isRequired ? '<>' : '='} (base IN (${baseIds.join()}))`;
    });
  if (constraints.length <= MAX_TEXT_SEARCHES) return textConditions;
  db.function('satisfies_constraints', (base, toggled) => {
    const columns = new Set(reader.decodeColumns(base as number, toggled as string));
    return Number(constraints.every(([columnIndex, isRequired]) => columns.has(columnIndex) === isRequired));
  });
  // As a subquery it is evaluated last.
  return [...textConditions, '(SELECT satisfies_constraints(base, toggled))'];
}

/**
 * The subset sizes that can match `query`, and the SQL conditions on their rows. No size matches if the run lacks a
 * required feature.
 */
export function buildFilter(
  db: Database,
  reader: EvaluationReader,
  names: readonly string[],
  query: ResultQuery,
): { sizes: number[]; conditions: string[] } {
  const { with: required = [], without = [], features = [] } = query;
  const indexByName = new Map(names.map((name, columnIndex) => [name, columnIndex]));
  if (![...required, ...features].every((name) => indexByName.has(name)))
    return { sizes: [], conditions: [] };
  const [requiredColumns, excludedColumns, exactColumns] = [required, without, features].map((list) =>
    list.flatMap((name) => indexByName.get(name) ?? []).sort((a, b) => a - b),
  );
  const constraints = [
    ...requiredColumns.map((columnIndex): Constraint => [columnIndex, true]),
    ...excludedColumns.map((columnIndex): Constraint => [columnIndex, false]),
  ];
  const conditions = buildConditions(db, reader, constraints, names.length);
  if (exactColumns.length > 0) conditions.unshift(`subset = ${computeSubsetHash(exactColumns)}`);
  const isFeasibleSize = (size: number): boolean =>
    size === (query.size ?? size) &&
    size === (exactColumns.length || size) &&
    size >= requiredColumns.length &&
    size <= names.length - excludedColumns.length;
  return { sizes: reader.listSizes().filter(isFeasibleSize), conditions };
}
