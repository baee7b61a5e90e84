// A candidate's errors by class, its curves and its scatter plot, pooled over folds.
import { getTargetNumbers } from '../../shared/data/dataset.ts';
import { requireNumbers } from '../../shared/data/prediction.ts';
import { findRows, TEST } from '../../shared/folds/split.ts';
import { countByClass, scoreClass, TallyMap } from '../../shared/metrics/counts.ts';
import type { CurvePoint } from '../../shared/metrics/probabilistic.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { computePooledCurve, findTestRows, type FoldEvaluation } from '../evaluation/fold.ts';
import type { HeldOutSplit } from '../evaluation/partition.ts';
import { averageFigures } from './fold-scores.ts';
import { computeHeldOutInterval } from './intervals.ts';
import type { Breakdown, HeldOutScore } from './result.ts';

/** Approximate limits. */
const MAX_CURVE_POINTS = 100;
const MAX_SCATTER_POINTS = 300;

function downsample<Item>(items: readonly Item[], maxCount: number): Item[] {
  const stride = Math.ceil(items.length / maxCount);
  return items.filter((_, index) => index % stride === 0 || index === items.length - 1);
}

function sampleCurve(evaluations: readonly FoldEvaluation[], positive: string): Breakdown['curve'] {
  const points = computePooledCurve(evaluations, positive);
  const totals = points.at(-1)!;
  if (totals.positives === 0 || totals.negatives === 0) return undefined;
  // Equal steps in recall plus false positive rate preserve the shape of both curves, however rare the class is.
  const getBin = ({ positives, negatives }: CurvePoint): number =>
    Math.floor((MAX_CURVE_POINTS / 2) * (positives / totals.positives + negatives / totals.negatives));
  const roundValue = (value: number): number => Number(value.toPrecision(4));
  return points
    .filter((point, index) => index === 0 || point === totals || getBin(point) !== getBin(points[index - 1]))
    .map(({ probability, positives, negatives }) => [
      roundValue(probability),
      roundValue(positives / totals.positives),
      roundValue(negatives / totals.negatives),
      roundValue(positives / (positives + negatives)),
    ]);
}

function sampleScatter(evaluations: readonly FoldEvaluation[]): Breakdown['scatter'] {
  return evaluations.flatMap(({ fold, prediction }) => {
    const [rows, actual, predicted] = [
      findTestRows(fold),
      getTargetNumbers(fold.data),
      requireNumbers(prediction!),
    ];
    return downsample(range(rows.length), MAX_SCATTER_POINTS / evaluations.length).map(
      (index) => [actual[rows[index]], predicted[index]] as const,
    );
  });
}

export function computeDetailedScores(evaluations: readonly FoldEvaluation[], positive?: string): Breakdown {
  const { target } = evaluations[0].fold.data;
  const figures = averageFigures(evaluations);
  if (target.kind === 'numeric')
    return { figures, classes: [], confusion: [], scatter: sampleScatter(evaluations) };
  const labels = target.values;
  const tallies = new TallyMap();
  const rowsByCell = new Map<number, number>();
  for (const { confusion, entities } of evaluations.map(({ counts }) => counts!)) {
    for (const tally of entities ?? countByClass(confusion, labels)) tallies.add(...tally);
    for (const [gold, predicted, rowCount] of confusion) {
      const cell = gold * labels.length + predicted;
      rowsByCell.set(cell, (rowsByCell.get(cell) ?? 0) + rowCount);
    }
  }
  return {
    figures,
    classes: tallies.toArray().map(scoreClass),
    confusion: [...rowsByCell]
      .sort((a, b) => b[1] - a[1] || a[0] - b[0])
      .map(([cell, rowCount]) => [
        labels[Math.floor(cell / labels.length)],
        labels[cell % labels.length],
        rowCount,
      ]),
    curve:
      positive !== undefined && evaluations[0].prediction ? sampleCurve(evaluations, positive) : undefined,
  };
}

/** `foldNames` are the values of `--fold-column`, by fold number. */
export function describeHeldOut(
  metric: MetricSpec,
  { kind, data, split }: HeldOutSplit,
  [evaluation]: readonly FoldEvaluation[],
  foldNames?: readonly string[],
): HeldOutScore {
  const rows = findRows(split, TEST);
  const foldNumbers = data.folds && [...new Set(rows.map((row) => data.folds![row]).sort())];
  return {
    kind,
    score: evaluation.score,
    interval: computeHeldOutInterval(metric, evaluation, rows.length),
    rows: rows.length,
    folds: foldNames && foldNumbers?.map((foldNumber) => foldNames[foldNumber]),
    ...computeDetailedScores([evaluation], metric.parameters.positive),
  };
}
