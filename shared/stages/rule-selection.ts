// Selects post-processing rules, following section 4.7 of the thesis.
import { scorePrediction } from '../metrics/metrics.ts';
import type { MetricSpec } from '../metrics/spec.ts';
import { mean } from '../statistics/descriptive.ts';
import { applyRules, type Rule, type Tagging } from './rules.ts';

/** The change in score that one rule causes when applied alone. Its fields appear in results. */
export interface RuleEffect {
  readonly name: string;
  /** On the cross-validated predictions of the training rows. */
  readonly training: number;
  readonly development?: number;
  readonly sum: number;
  readonly kept: boolean;
}

function scoreWithRules(rules: readonly Rule[], metric: MetricSpec, taggings: readonly Tagging[]): number {
  const scoreTagging = (tagging: Tagging): number =>
    scorePrediction(metric, tagging.data, tagging.rows, { labels: applyRules(rules, tagging) });
  return mean(taggings.map(scoreTagging));
}

function computeEffects(rules: readonly Rule[], metric: MetricSpec, taggings: readonly Tagging[]): number[] {
  const baselineScore = scoreWithRules([], metric, taggings);
  return rules.map((rule) => scoreWithRules([rule], metric, taggings) - baselineScore);
}

/** A rule is selected (`kept`) if the sum of its effects is positive, and no rule of its group has a larger sum. */
export function evaluateRules(
  rules: readonly Rule[],
  metric: MetricSpec,
  folds: readonly Tagging[],
  developmentSet?: Tagging,
): RuleEffect[] {
  const training = computeEffects(rules, metric, folds);
  const development = developmentSet && computeEffects(rules, metric, [developmentSet]);
  const sums = training.map((effect, index) => effect + (development?.[index] ?? 0));
  const hasBetterRuleInGroup = (index: number): boolean =>
    rules.some(
      ({ group }, otherIndex) =>
        group !== undefined &&
        group === rules[index].group &&
        (sums[otherIndex] > sums[index] || (sums[otherIndex] === sums[index] && otherIndex < index)),
    );
  return rules.map(({ name, always = false }, index) => ({
    name,
    training: training[index],
    development: development?.[index],
    sum: sums[index],
    kept: always || (sums[index] > 0 && !hasBetterRuleInGroup(index)),
  }));
}

export function filterSelectedRules(rules: readonly Rule[], effects: readonly RuleEffect[]): Rule[] {
  return rules.filter((_, index) => effects[index].kept);
}
