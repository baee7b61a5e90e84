// The built-in metrics. To add one, add an entry to METRICS.
import type { Dataset } from '../data/dataset.ts';
import type { Prediction } from '../data/prediction.ts';
import { mean } from '../statistics/descriptive.ts';
import { createUnknownNameError } from '../text/names.ts';
import {
  computeFScore,
  computeMatthewsCorrelation,
  computePrecision,
  computeRecall,
  sumTallies,
} from './counts.ts';
import { MetricInput } from './metric-input.ts';
import {
  computeAveragePrecision,
  computeBrierScore,
  computeLogLoss,
  computeRocAuc,
} from './probabilistic.ts';
import type { MetricSpec } from './spec.ts';

interface MetricDefinition extends Omit<MetricSpec, 'name' | 'parameters'> {
  readonly computeScore: (input: MetricInput) => number;
}

const LABEL_METRIC = {
  version: 1,
  targets: ['classes', 'tags'],
  needs: 'labels',
  direction: 'maximize',
  scale: 'fraction',
  bestScore: 1,
  worstScore: 0,
  baseline: 'prior',
} as const;
const RETRIEVAL_METRIC = { ...LABEL_METRIC, version: 2, positiveClass: 'required' } as const;
const RANKING_METRIC = { ...LABEL_METRIC, needs: 'probabilities', positiveClass: 'optional' } as const;

const LOSS = { version: 1, direction: 'minimize', bestScore: 0 } as const;
const PROBABILITY_LOSS = {
  ...LOSS,
  targets: ['classes', 'tags'],
  needs: 'probabilities',
  scale: 'plain',
  baseline: 'prior',
} as const;
const REGRESSION_LOSS = {
  ...LOSS,
  targets: ['numbers'],
  needs: 'squared errors',
  scale: 'target',
  baseline: 'mean',
} as const;

function defineFBeta(beta: number): MetricDefinition {
  return { ...RETRIEVAL_METRIC, computeScore: ({ positiveTally }) => computeFScore(positiveTally, beta) };
}

const METRICS = {
  f1: defineFBeta(1),
  precision: { ...RETRIEVAL_METRIC, computeScore: ({ positiveTally }) => computePrecision(positiveTally) },
  recall: { ...RETRIEVAL_METRIC, computeScore: ({ positiveTally }) => computeRecall(positiveTally) },
  accuracy: { ...LABEL_METRIC, computeScore: ({ classes }) => computeRecall(sumTallies(classes)) },
  'macro-f1': {
    ...LABEL_METRIC,
    computeScore: ({ classes }) => mean(classes.map((tally) => computeFScore(tally))),
  },
  'balanced-accuracy': {
    ...LABEL_METRIC,
    computeScore: ({ classes }) => mean(classes.filter(([, gold]) => gold > 0).map(computeRecall)),
  },
  mcc: {
    ...LABEL_METRIC,
    worstScore: undefined,
    computeScore: ({ classes }) => computeMatthewsCorrelation(classes),
  },
  'roc-auc': {
    ...RANKING_METRIC,
    version: 2,
    computeScore: ({ gold, probabilities, positive }) => computeRocAuc(gold, probabilities, positive),
  },
  'log-loss': {
    ...PROBABILITY_LOSS,
    computeScore: ({ gold, probabilities }) => computeLogLoss(gold, probabilities),
  },
  brier: {
    ...PROBABILITY_LOSS,
    positiveClass: 'optional',
    computeScore: ({ gold, probabilities, positive }) => computeBrierScore(gold, probabilities, positive),
  },
  'average-precision': {
    ...RANKING_METRIC,
    computeScore: ({ gold, probabilities, positive }) =>
      computeAveragePrecision(gold, probabilities, positive),
  },
  rmse: { ...REGRESSION_LOSS, computeScore: ({ meanSquaredError }) => Math.sqrt(meanSquaredError) },
  mae: { ...REGRESSION_LOSS, needs: 'numbers', computeScore: ({ meanAbsoluteError }) => meanAbsoluteError },
  r2: {
    ...REGRESSION_LOSS,
    direction: 'maximize',
    scale: 'plain',
    bestScore: 1,
    // With a constant target, the score is 1 for a perfect prediction and 0 otherwise, as in scikit-learn.
    computeScore: ({ meanSquaredError, variance }) =>
      variance > 0 ? 1 - meanSquaredError / variance : Number(meanSquaredError === 0),
  },
} satisfies Record<string, MetricDefinition>;

export const METRIC_NAMES: readonly string[] = Object.keys(METRICS);

/** `f0.5`, `f2` and so on are F-beta. */
export type MetricName = keyof typeof METRICS | `f${number}`;

function findDefinition(name: string): MetricDefinition {
  if (Object.hasOwn(METRICS, name)) return METRICS[name as keyof typeof METRICS];
  const beta = Number(/^f(\d+(?:\.\d+)?)$/.exec(name)?.[1]);
  if (beta > 0) return defineFBeta(beta);
  throw createUnknownNameError('metric', name, METRIC_NAMES);
}

/** The spec of the metric `name`, with `positive` as its positive class. Throws an InputError for an unknown name. */
export function findMetric(name: string, positive?: string): MetricSpec {
  const { computeScore: _, ...definition } = findDefinition(name);
  return { name, ...definition, parameters: { positive } };
}

export function computeScore({ name }: MetricSpec, input: MetricInput): number {
  const score = findDefinition(name).computeScore(input);
  if (!Number.isFinite(score)) throw new Error(`The ${name} is not a finite number`);
  return score;
}

/** Scores `prediction`, which is of the `test` rows of `data`. */
export function scorePrediction(
  metric: MetricSpec,
  data: Dataset,
  test: Uint32Array,
  prediction: Prediction,
): number {
  return computeScore(metric, new MetricInput(data, test, prediction, metric.parameters));
}
