import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { MetricInput } from '../../shared/metrics/metric-input.ts';
import { computeScore, scorePrediction } from '../../shared/metrics/metrics.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import { predictCandidates } from '../learners/evaluate.ts';
import { applyRequestThreshold, scoreNeedsProbabilities, type TaskContext } from './context.ts';

const NO_PREDICTION = { numbers: new Float64Array() };

/** Per candidate, the sum of squared errors, if the metric needs only that and the learner has a fast path to it. */
export function tryComputeSquaredErrors(
  { learner, request, weightedSplit }: TaskContext,
  candidates: readonly LearnerCandidate[],
): Iterable<number> | undefined {
  return request.metric.needs === 'squared errors'
    ? learner.computeSquaredErrors?.(weightedSplit, candidates)
    : undefined;
}

export async function* handleScore(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['score']> {
  const { learner, request, split, weightedSplit } = context;
  const [{ metric }, { data, test }] = [request, split];
  const errorSums = tryComputeSquaredErrors(context, candidates);
  if (errorSums) {
    for (const squaredErrors of errorSums)
      yield {
        score: computeScore(
          metric,
          new MetricInput(data, test, NO_PREDICTION, metric.parameters, squaredErrors),
        ),
      };
    return;
  }
  for await (const prediction of predictCandidates(
    learner,
    weightedSplit,
    candidates,
    scoreNeedsProbabilities(request),
  ))
    yield { score: scorePrediction(metric, data, test, applyRequestThreshold(context, prediction)) };
}
