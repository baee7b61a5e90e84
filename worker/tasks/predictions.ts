// The tasks that return a score with its summary, and optionally the prediction or its residuals.
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { encodeResiduals } from '../../shared/tasks/residuals.ts';
import { summarizePrediction, summaryNeedsProbabilities } from '../../shared/tasks/summary.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import { predictCandidates } from '../learners/evaluate.ts';
import { applyRequestThreshold, scoreNeedsProbabilities, type TaskContext } from './context.ts';
import { tryComputeSquaredErrors } from './score.ts';

async function* predictAndSummarize(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
  returnsProbabilities: boolean,
): AsyncGenerator<TaskResults['predictions']> {
  const { learner, request, split, weightedSplit } = context;
  const withProbabilities =
    returnsProbabilities ||
    scoreNeedsProbabilities(request) ||
    summaryNeedsProbabilities(request.metric, split.data);
  const withJackknife = 'interval' in request && request.interval;
  // The fast path agrees with the prediction only up to rounding, and the score must equal that of a `score` task.
  const errorSums = [...(tryComputeSquaredErrors(context, candidates) ?? [])];
  for await (const rawPrediction of predictCandidates(
    learner,
    weightedSplit,
    candidates,
    withProbabilities,
  )) {
    const prediction = applyRequestThreshold(context, rawPrediction);
    const options = { withJackknife, squaredErrors: errorSums.shift() };
    yield { ...summarizePrediction(request.metric, split.data, split.test, prediction, options), prediction };
  }
}

export function handleSummary(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['summary']> {
  return predictAndSummarize(context, candidates, false);
}

export async function* handlePredictions(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['predictions']> {
  for await (const result of predictAndSummarize(context, candidates, false))
    yield 'labels' in result.prediction
      ? { ...result, prediction: { labels: result.prediction.labels } }
      : result;
}

export function handleProbabilities(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['probabilities']> {
  return predictAndSummarize(context, candidates, true);
}

export async function* handleResiduals(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['residuals']> {
  const { data, test } = context.split;
  for await (const { prediction, ...summary } of predictAndSummarize(context, candidates, true))
    yield { ...summary, residuals: encodeResiduals(data, test, prediction) };
}
