// Formats tasks, rule effects and the error analysis as text.
import type { Confusion, RunResult, WordCounts } from '../../api/types.ts';
import { formatDifference, formatScore } from '../../shared/metrics/format.ts';
import { formatCountedNoun, formatSigned } from '../../shared/text/format.ts';
import { escapeControlCharacters } from './output.ts';
import { formatTable } from './table.ts';

export const CEILING_LABEL = '(ceiling)';

export const TASK_LABELS = {
  regression: 'regression (--task classification treats the numbers as classes)',
  chunking: 'chunking only: where entities are, without their types',
  'predicted-chunks': 'classification with predicted chunks',
  'perfect-chunks':
    'classification with perfect chunks: a ceiling (upper bound), as new text has no gold chunks',
};

const PARTITION_LABELS = { training: 'cross-validation', development: 'development set', test: 'test rows' };

export function formatMetricName({ metric, ceiling }: { metric: string; ceiling?: boolean }): string {
  return ceiling ? `${metric} ${CEILING_LABEL}` : metric;
}

/** Reference values to show beside the computed ones: per rule, its effects on the training and development sets. */
export interface RuleReference {
  readonly name: string;
  readonly effects: Readonly<Record<string, readonly number[] | undefined>>;
}

function formatReferenceCells({ effects }: RuleReference, rule: string): string[] {
  return (
    effects[rule]?.map((effect) => formatSigned(effect, (magnitude) => magnitude.toFixed(2))) ?? ['-', '-']
  );
}

export function formatRules({ rules, metric, ceiling }: RunResult, reference?: RuleReference): string {
  if (!rules) return '';
  const { verdicts: ruleEffects, before } = rules;
  const partitions =
    before.development === undefined
      ? (['training'] as const)
      : (['training', 'development', 'sum'] as const);
  const table = formatTable(
    ['rule', ...partitions, 'decision', ...(reference ? [`${reference.name}: training`, 'development'] : [])],
    ruleEffects.map((ruleEffect) => [
      ruleEffect.name,
      ...partitions.map((partition) => formatDifference(metric, ruleEffect[partition]!)),
      ruleEffect.kept ? 'kept' : 'dropped',
      ...(reference ? formatReferenceCells(reference, ruleEffect.name) : []),
    ]),
  );
  const scores = (['training', 'development', 'test'] as const).flatMap((partition) =>
    before[partition] === undefined
      ? []
      : `${formatScore(metric, before[partition])} (${PARTITION_LABELS[partition]})`,
  );
  return `The effect of each rule alone on ${metric}\n${table}\nWithout rules${ceiling ? ` ${CEILING_LABEL}` : ''}: ${scores.join(', ')}`;
}

function formatConfusion({ gold, predicted, tokens, words, before, after, examples }: Confusion): string {
  const formatWordCounts = (counts: WordCounts): string =>
    counts.map(([word, count]) => `${word} ×${count}`).join('  ');
  return [
    `${gold} tagged as ${predicted}: ${formatCountedNoun(tokens, 'token')}`,
    `  words    ${formatWordCounts(words)}`,
    `  before   ${formatWordCounts(before)}`,
    `  after    ${formatWordCounts(after)}`,
    ...examples.map(({ left, word, right }) => `  example  ${[...left, `[${word}]`, ...right].join(' ')}`),
  ]
    .map((line) => escapeControlCharacters(line).trimEnd())
    .join('\n');
}

export function formatErrors({ errors }: RunResult): string {
  if (!errors) return '';
  const { on, confusions } = errors;
  if (confusions.length === 0) return `No errors (${PARTITION_LABELS[on]})`;
  return [`The most frequent errors (${PARTITION_LABELS[on]})`, ...confusions.map(formatConfusion)].join(
    '\n',
  );
}
