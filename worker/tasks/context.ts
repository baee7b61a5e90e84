import { getLabels } from '../../shared/data/dataset.ts';
import { requireClassPrediction, type Prediction } from '../../shared/data/prediction.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { applyThreshold } from '../../shared/metrics/threshold.ts';
import type { TaskRequest, TaskResults, TaskType } from '../../shared/tasks/task.ts';
import type { Learner, TrainTestSplit } from '../learners/learner.ts';

/** The inputs of one task. */
export interface TaskContext<Type extends TaskType = TaskType> {
  readonly learner: Learner;
  readonly request: TaskRequest<Type>;
  /** The split for scoring, with the rows' own weights. */
  readonly split: TrainTestSplit;
  /** The split for fitting, with the request's class weights applied. */
  readonly weightedSplit: TrainTestSplit;
  /** Further input bytes, such as residuals. */
  readonly attachment?: Uint8Array;
}

/** Yields one result per candidate, in order. A result is valid only until the next one is requested. */
export type TaskHandler<Type extends TaskType> = (
  context: TaskContext<Type>,
  candidates: readonly LearnerCandidate[],
) => Iterable<TaskResults[Type]> | AsyncIterable<TaskResults[Type]>;

/** Whether the request's metric or threshold needs class probabilities. */
export function scoreNeedsProbabilities({ metric, threshold }: TaskRequest): boolean {
  return threshold !== undefined || metric.needs === 'probabilities';
}

/** `prediction` with the request's decision threshold applied, if it has one. */
export function applyRequestThreshold({ request, split }: TaskContext, prediction: Prediction): Prediction {
  if (request.threshold === undefined) return prediction;
  const positive = getLabels(split.data).values.indexOf(request.metric.parameters.positive!);
  return applyThreshold(requireClassPrediction(prediction), positive, request.threshold);
}
