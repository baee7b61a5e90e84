import type { StepRecord } from '../../api/types.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { formatCountedNoun, formatCount, formatList } from '../../shared/text/format.ts';
import { escapeControlCharacters } from './output.ts';

/** Formats a search step or a tuning round as one line. */
export function formatStep(metric: string, step: StepRecord): string {
  if (step.action === 'round') {
    const sample = `train ${formatCount(step.trainRows)}, test ${formatCount(step.testRows)} rows`;
    const leader = `${formatSettings(step.leader)} leads with ${formatScore(metric, step.sampleScore)}`;
    return escapeControlCharacters(
      `${sample}: ${step.survivors} of ${step.entrants} settings survive; ${leader}`,
    );
  }
  if (step.action === 'eliminate')
    return `${metric} ${formatScore(metric, step.score)}  ${formatCountedNoun(step.size, 'feature')}  after elimination in each fold`;
  const moved = formatList(step.moved ?? []);
  const description = {
    start: 'start',
    add: `+ ${moved}`,
    remove: `- ${moved}`,
    retune: `tuned to ${formatSettings(step.settings)}`,
    size: 'best of this size',
    generation: 'best of the population',
  }[step.action];
  return escapeControlCharacters(
    `${metric} ${formatScore(metric, step.score)}  ${formatCountedNoun(step.features.length, 'feature')}  ${description}`,
  );
}
