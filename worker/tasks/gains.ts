import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import { estimateGains } from '../ranking/gains.ts';
import type { TaskContext } from './context.ts';

export function* handleGains(
  { request, split, attachment }: TaskContext<'gains'>,
  candidates: readonly LearnerCandidate[],
): Generator<TaskResults['gains']> {
  for (const { features } of candidates)
    yield { gains: estimateGains(split.data, attachment!, features, request.linear) };
}
