// Dispatches a task to its handler. shared/tasks/task.ts lists the task types and their results.
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { withBalancedClasses } from '../../shared/targets/class-weights.ts';
import { TASK_CODECS } from '../../shared/tasks/codecs.ts';
import type { EncodedResult, TaskRequest, TaskType } from '../../shared/tasks/task.ts';
import { memoizeByObject } from '../../shared/util/memoize.ts';
import type { Learner, TrainTestSplit } from '../learners/learner.ts';
import { handleAblation } from './ablation.ts';
import type { TaskHandler } from './context.ts';
import { handleEffects } from './effects.ts';
import { handleGains } from './gains.ts';
import { handleImportances } from './importances.ts';
import { handlePredictions, handleProbabilities, handleResiduals, handleSummary } from './predictions.ts';
import { handleScore } from './score.ts';

const HANDLERS: { readonly [Type in TaskType]: TaskHandler<Type> } = {
  score: handleScore,
  summary: handleSummary,
  predictions: handlePredictions,
  probabilities: handleProbabilities,
  residuals: handleResiduals,
  importances: handleImportances,
  ablation: handleAblation,
  effects: handleEffects,
  gains: handleGains,
};

/** Memoized, because learners key their caches by the split object. */
const balanceClasses = memoizeByObject((split: TrainTestSplit): TrainTestSplit => ({
  ...split,
  data: withBalancedClasses(split.data, split.train),
}));

/** Yields one encoded result per candidate, in order. */
export async function* performTask<Type extends TaskType>(
  learner: Learner,
  split: TrainTestSplit,
  candidates: readonly LearnerCandidate[],
  request: TaskRequest<Type>,
  attachment?: Uint8Array,
): AsyncGenerator<EncodedResult, void> {
  const type: Type = request.type;
  const weightedSplit = request.classWeight ? balanceClasses(split) : split;
  for await (const result of HANDLERS[type](
    { learner, request, split, weightedSplit, attachment },
    candidates,
  ))
    yield TASK_CODECS[type].encode(result, split.data, split.test.length);
}
