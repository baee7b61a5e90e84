// A run's scores by kind, and the baselines to compare them with.
import { formatDifference } from '../../shared/metrics/format.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import type { Figures } from '../../shared/tasks/summary.ts';
import { formatCountedNoun } from '../../shared/text/format.ts';
import type { ScoreKind, SubsetScore } from '../assessment/result.ts';
import type { ReportData } from './report-data.ts';
import { roundForEmbedding } from './rounding.ts';

export interface Estimate {
  readonly score: number;
  readonly standardError?: number;
  readonly foldScores?: readonly number[];
  readonly interval?: readonly [low: number, high: number];
  readonly figures?: Figures;
}

export interface Score extends Estimate {
  readonly kind: ScoreKind | 'nested' | 'elimination';
  readonly rows?: number;
}

export interface NamedBaseline extends Estimate {
  readonly kind: 'defaults' | 'all' | 'guess';
  readonly label: string;
}

/** The headline score comes first. The order is held-out, nested, elimination, then cross-validation. */
export function listScores({ plan, result }: ReportData, selected: SubsetScore): Score[] {
  const kind = result?.scoreKind ?? (plan.command === 'evaluate' ? 'cross-validation' : 'selection');
  const { development, test, nested, elimination } = result ?? {};
  const scores: (Score | false | undefined)[] = [
    test,
    nested && { ...nested, kind: 'nested' },
    elimination && { ...elimination, kind: 'elimination' },
    kind !== test?.kind && { ...selected, kind },
    development,
  ];
  return scores.filter((score) => !!score);
}

/** The baselines on the same rows as the headline score. `all` is omitted if the result has all features. */
export function listBaselines({ plan, result }: ReportData): NamedBaseline[] {
  if (!result?.baselines) return [];
  const { length: featureCount } = plan.allFeatures ?? plan.features;
  const labels = {
    defaults: 'Default settings',
    all: featureCount > result.features.length && `All ${formatCountedNoun(featureCount, 'feature')}`,
    guess: 'Guessing',
  };
  return (['defaults', 'all', 'guess'] as const).flatMap((kind) => {
    const [label, baseline] = [labels[kind], result.baselines![kind]];
    const estimate = result.test ? baseline?.test : baseline;
    return label && estimate ? { ...estimate, kind, label } : [];
  });
}

/** Positive if `after` is better than `before`, also for a loss. A difference within rounding error is 0. */
export function computeGain(metric: string, before: number, after: number): number {
  const isEqual = Math.abs(after - before) <= 1e-12 * Math.abs(before);
  return isEqual ? 0 : roundForEmbedding(toUtility(findMetric(metric), after - before));
}

export function formatGain(metric: string, before: number, after: number): string {
  return formatDifference(metric, computeGain(metric, before, after));
}
