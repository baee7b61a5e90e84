import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import type { TaskContext } from './context.ts';

export function* handleEffects(
  { learner, request, weightedSplit }: TaskContext,
  candidates: readonly LearnerCandidate[],
): Generator<TaskResults['effects']> {
  for (const candidate of candidates)
    yield {
      effects: learner.computeEffects?.(weightedSplit, candidate, request.metric.parameters.positive) ?? [],
    };
}
