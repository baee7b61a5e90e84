import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { scorePrediction } from '../../shared/metrics/metrics.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import { generatePermutedPredictions } from '../ranking/permutation.ts';
import { applyRequestThreshold, scoreNeedsProbabilities, type TaskContext } from './context.ts';

export async function* handleAblation(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['ablation']> {
  const { learner, request, split, weightedSplit } = context;
  const withProbabilities = scoreNeedsProbabilities(request);
  for (const candidate of candidates) {
    const predictions =
      learner.ablate?.(weightedSplit, candidate, withProbabilities) ??
      generatePermutedPredictions(learner, weightedSplit, candidate, withProbabilities);
    const scores: number[] = [];
    for await (const prediction of predictions)
      scores.push(
        scorePrediction(request.metric, split.data, split.test, applyRequestThreshold(context, prediction)),
      );
    // The permutation fallback first yields the prediction with no feature permuted.
    yield { scores: Float64Array.from(scores.slice(-candidate.features.length)) };
  }
}
