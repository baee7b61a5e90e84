import type { Prediction } from '../../shared/data/prediction.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { summarizePrediction, summaryNeedsProbabilities } from '../../shared/tasks/summary.ts';
import type { TaskResults } from '../../shared/tasks/task.ts';
import { memoizeByObject } from '../../shared/util/memoize.ts';
import { predictCandidates } from '../learners/evaluate.ts';
import type { TrainTestSplit } from '../learners/learner.ts';
import { computePermutationImportances } from '../ranking/permutation.ts';
import { applyRequestThreshold, scoreNeedsProbabilities, type TaskContext } from './context.ts';

/** Learners require at least one test row. */
const withOneTestRow = memoizeByObject((split: TrainTestSplit): TrainTestSplit => ({
  ...split,
  test: split.train.subarray(0, 1),
}));

async function computeImportances(
  context: TaskContext,
  candidate: LearnerCandidate,
): Promise<TaskResults['importances']> {
  const { learner, request, split, weightedSplit } = context;
  const withProbabilities =
    scoreNeedsProbabilities(request) || summaryNeedsProbabilities(request.metric, split.data);
  const hasTestRows = split.test.length > 0;
  const explanation = await learner.explain?.(
    hasTestRows ? weightedSplit : withOneTestRow(weightedSplit),
    candidate,
    withProbabilities,
  );
  const importances =
    explanation?.importances ?? (await computePermutationImportances(learner, weightedSplit, candidate));
  if (!hasTestRows) return { importances };
  const rawPrediction =
    explanation?.prediction ??
    ((await predictCandidates(learner, weightedSplit, [candidate], withProbabilities).next())
      .value as Prediction);
  const prediction = applyRequestThreshold(context, rawPrediction);
  return {
    importances,
    test: summarizePrediction(request.metric, split.data, split.test, prediction, { withCounts: false }),
  };
}

export async function* handleImportances(
  context: TaskContext,
  candidates: readonly LearnerCandidate[],
): AsyncGenerator<TaskResults['importances']> {
  for (const candidate of candidates) yield await computeImportances(context, candidate);
}
