import type { Dataset, SymbolicColumn } from '../../data/dataset.ts';
import type { Settings } from '../candidate.ts';
import { VOTINGS, type Weighting } from './settings.ts';

const GRID_WEIGHTINGS: readonly Weighting[] = ['gain-ratio', 'information-gain', 'none'];

const NEIGHBOURHOODS: readonly Settings[] = [
  { k: 1, voting: 'majority' },
  ...[3, 5, 7, 9, 11, 15, 19, 25, 35].flatMap((k) => Object.keys(VOTINGS).map((voting) => ({ k, voting }))),
];

function hasSingleton({ codes, size }: SymbolicColumn): boolean {
  const counts = new Uint32Array(size);
  for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  return counts.includes(1);
}

function listGridMetrics(symbolicColumns: readonly SymbolicColumn[]): Settings[] {
  // `metric` applies to symbolic columns only.
  if (symbolicColumns.length === 0) return [{ metric: 'overlap' }];
  const thresholds = symbolicColumns.some(hasSingleton) ? [1, 2] : [1];
  const expandThresholds = (metric: string): Settings[] =>
    thresholds.map((threshold) => ({ metric, threshold }));
  return [{ metric: 'overlap' }, ...['mvdm', 'jeffrey'].flatMap(expandThresholds)];
}

/** The settings of paramsearch, the default first: 555, or 333 if no value is unique, or 111 on numbers. */
export function createGrid(data: Dataset, features: readonly number[]): Settings[] {
  const symbolicColumns = features
    .map((feature) => data.columns[feature])
    .filter((column) => column.kind === 'symbolic');
  return listGridMetrics(symbolicColumns).flatMap((metric) =>
    GRID_WEIGHTINGS.flatMap((weighting) =>
      NEIGHBOURHOODS.map((neighbourhood) => ({ ...metric, weighting, ...neighbourhood })),
    ),
  );
}

/** With more columns than this, symbols are compared by overlap, which the brute-force scan supports. */
const MAX_MVDM_COLUMNS = 200;
/** Without a threshold, MVDM would use the class distribution of a value that occurs only once. */
const TABLE_MVDM_THRESHOLD = 5;

/**
 * Twelve settings for tables, which need two or three neighbour searches. The first is the starting point: it has no
 * feature weights, which would hide columns that matter only in interaction.
 */
export function listTableSettings({ rows: rowCount, columns }: Dataset): Settings[] {
  const k = Math.min(Math.round(1.2 * Math.cbrt(rowCount)), 30);
  const listNeighbourhoods = (voting: string, ...factors: number[]): Settings[] =>
    factors.map((factor) => ({ k: Math.ceil(factor * k), voting }));
  const shouldUseMvdm = columns.length <= MAX_MVDM_COLUMNS && columns.some(({ kind }) => kind === 'symbolic');
  const symbolSettings: Settings = shouldUseMvdm ? { metric: 'mvdm', threshold: TABLE_MVDM_THRESHOLD } : {};
  const distances = [
    ...['none', 'gain-ratio'].map((weighting) => ({ ...symbolSettings, weighting })),
    ...(shouldUseMvdm ? [{ weighting: 'none' }] : []),
  ];
  const neighbourhoods = shouldUseMvdm
    ? [...listNeighbourhoods('inverse-distance', 1, 0.5, 3), ...listNeighbourhoods('inverse-linear', 1.5)]
    : [
        ...listNeighbourhoods('inverse-distance', 1, 0.5, 3),
        ...listNeighbourhoods('inverse-linear', 0.5, 1, 2),
      ];
  return distances.flatMap((distance) =>
    neighbourhoods.map((neighbourhood) => ({ ...distance, ...neighbourhood })),
  );
}
