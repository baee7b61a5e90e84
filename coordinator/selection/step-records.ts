// Converts a strategy's steps into the records that the store and the progress events hold.
import { createCandidate, type LearnerConfig } from '../../shared/learners/candidate.ts';
import { toScore } from '../../shared/metrics/spec.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import type { TriedMoves } from '../store/records.ts';
import type { Step } from './searcher.ts';
import type { EliminationLevel } from './strategy.ts';

/** An elimination step names its features only up to this count. The run's result has the complete order. */
const MAX_NAMED_FEATURES = 100;

export function recordStep(validator: CrossValidator, { action, chosen, moved, triedMoves }: Step): void {
  const { metric, recorder } = validator;
  const { features, settings, score, standardError } = validator.describeCandidate(chosen);
  const moves: TriedMoves | undefined = triedMoves?.map(({ features, utility, estimatedUtility }) =>
    estimatedUtility === undefined
      ? [validator.toNames(features), utility === undefined ? null : toScore(metric, utility)]
      : [validator.toNames(features), null, toScore(metric, estimatedUtility)],
  );
  recorder?.recordStep(
    { action, moved: moved && validator.toNames(moved), features, settings, score, standardError },
    moves,
  );
}

export function recordLevel(
  validator: CrossValidator,
  { size, subsets, foldUtilities }: EliminationLevel,
  config: LearnerConfig,
): void {
  const candidate = createCandidate(config, size <= MAX_NAMED_FEATURES ? subsets.at(-1)! : []);
  const { features, settings, score, standardError } = validator.describeCandidate({
    ...candidate,
    foldUtilities,
  });
  validator.recorder?.recordStep({ action: 'eliminate', size, features, settings, score, standardError });
}
