import type { Prediction } from '../../shared/data/prediction.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { Learner, TrainTestSplit } from './learner.ts';

/** One prediction of the split's test rows per candidate, by the learner's fast path if it has one. */
export async function* predictCandidates(
  learner: Learner,
  split: TrainTestSplit,
  candidates: readonly LearnerCandidate[],
  withProbabilities: boolean,
): AsyncGenerator<Prediction, void> {
  if (learner.evaluate) {
    yield* learner.evaluate(split, candidates, withProbabilities);
    return;
  }
  const { data, train, test } = split;
  for (const candidate of candidates) {
    const model = await learner.fit(data, train, candidate);
    yield await learner.predict(
      model,
      candidate.settings,
      selectRows(data, candidate.features, test),
      withProbabilities,
    );
  }
}
