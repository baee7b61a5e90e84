import type { Column } from '../../../shared/data/dataset.ts';
import { InputError } from '../../../shared/errors.ts';
import {
  createMetricResolver,
  isVectorMetric,
  type KnnSettings,
  type Metric,
} from '../../../shared/learners/knn/settings.ts';
import { Binner, type NumberStatistics } from './bins.ts';
import { getOrCompute } from './cache.ts';
import { getCodes } from './codes.ts';
import {
  buildContingencyTable,
  numberByAppearance,
  type ContingencyTable,
  type ValueNumbering,
} from './counts.ts';
import { getTargets, type Training } from './training.ts';
import { computeWeights, type Weights } from './weights.ts';

/** A column with its metric, weight and statistics, for one set of training rows and settings. */
export interface Feature {
  readonly column: number;
  readonly source: Column;
  readonly metric: Metric;
  readonly weight: number;
  /** TiMBL sums a distance's terms by descending priority. */
  readonly priority: number;
  /** Counted over the training rows. */
  readonly distinctValueCount: number;
  /** Over the training rows. All three are 0 under a symbolic metric. */
  readonly min: number;
  readonly max: number;
  readonly median: number;
}

export function getSymbolStatistics(
  training: Training,
  column: number,
): { table: ContingencyTable & ValueNumbering; weights: Weights } {
  return getOrCompute(training, `symbols ${column}`, () => {
    const codedColumn = getCodes(training.data.columns[column]);
    const classes = getTargets(training);
    const table = buildContingencyTable(
      codedColumn.codes,
      numberByAppearance(codedColumn, training.train, classes.weights),
      classes,
    );
    return { table, weights: computeWeights(table, classes.sizes) };
  });
}

function createSymbolicFeature(
  training: Training,
  column: number,
  metric: Metric,
  settings: KnnSettings,
): Feature {
  const { table, weights } = getSymbolStatistics(training, column);
  const source = training.data.columns[column];
  const priority = weights['gain-ratio'] / table.totals.length;
  return {
    column,
    source,
    metric,
    weight: weights[settings.weighting],
    priority,
    distinctValueCount: table.totals.length,
    min: 0,
    max: 0,
    median: 0,
  };
}

/** A numeric column's statistics are cached as a record of `length` numbers: four statistics, then the weights. */
const STATISTICS_FIELDS = {
  distinctValueCount: 0,
  min: 1,
  max: 2,
  median: 3,
  'gain-ratio': 4,
  'information-gain': 5,
  'chi-squared': 6,
  'shared-variance': 7,
  none: 8,
  length: 9,
} as const;

function flattenStatistics({ distinctValueCount, min, max, median, weights }: NumberStatistics): number[] {
  const {
    'gain-ratio': gainRatio,
    'information-gain': informationGain,
    'chi-squared': chiSquared,
    'shared-variance': sharedVariance,
    none,
  } = weights;
  return [distinctValueCount, min, max, median, gainRatio, informationGain, chiSquared, sharedVariance, none];
}

/** Each column's statistics are computed once, and again only after eviction from the thread's cache. */
export function getFeatures(
  training: Training,
  columns: readonly number[],
  settings: KnnSettings,
): Feature[] {
  const allColumns = training.data.columns;
  const getMetric = createMetricResolver(settings);
  const cachedStatistics = getOrCompute(
    training,
    `numbers ${settings.bins}`,
    () => new Float64Array(STATISTICS_FIELDS.length * allColumns.length),
  );
  let binner: Binner | undefined;
  return columns.map((column) => {
    const source = allColumns[column];
    let metric = getMetric(source);
    if (metric !== 'numeric' && !isVectorMetric(metric))
      return createSymbolicFeature(training, column, metric, settings);
    if (source.kind === 'symbolic') {
      throw new InputError(`The ${metric} metric needs numeric columns, and "${source.name}" is symbolic`);
    }
    const offset = STATISTICS_FIELDS.length * column;
    if (cachedStatistics[offset + STATISTICS_FIELDS.distinctValueCount] === 0) {
      cachedStatistics.set(
        flattenStatistics(
          (binner ??= new Binner(getTargets(training), settings.bins)).computeStatistics(source),
        ),
        offset,
      );
    }
    const distinctValueCount = cachedStatistics[offset + STATISTICS_FIELDS.distinctValueCount];
    let [min, max, median] = [
      cachedStatistics[offset + STATISTICS_FIELDS.min],
      cachedStatistics[offset + STATISTICS_FIELDS.max],
      cachedStatistics[offset + STATISTICS_FIELDS.median],
    ];
    // A constant column has no range to divide by, so it is treated as symbolic.
    if (min === max && metric === 'numeric') {
      if (distinctValueCount > 1) return createSymbolicFeature(training, column, 'overlap', settings);
      [metric, min, max, median] = ['overlap', 0, 0, 0];
    }
    const priority = cachedStatistics[offset + STATISTICS_FIELDS['gain-ratio']] / distinctValueCount;
    return {
      column,
      source,
      metric,
      weight: cachedStatistics[offset + STATISTICS_FIELDS[settings.weighting]],
      priority,
      distinctValueCount,
      min,
      max,
      median,
    };
  });
}

/** Orders features as their terms are summed. */
export function compareSummationOrder(first: Feature, second: Feature): number {
  return second.priority - first.priority || first.column - second.column;
}

/** Whether the feature's single-precision bound equals its term up to rounding. */
export function isNumericOrOverlap({ metric }: Feature): boolean {
  return metric === 'numeric' || metric === 'overlap';
}
