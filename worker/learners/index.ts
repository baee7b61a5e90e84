import type { LearnerName } from '../../shared/learners/index.ts';
import type { DescribedLearner } from '../../shared/learners/user/reference.ts';
import { requireKnownName } from '../../shared/text/names.ts';
import type { Learner } from './learner.ts';
import { addViterbiDecoding } from './sequence/decoding.ts';

/** A thread loads only the learners that its tasks need. The type requires an entry for each spec. */
const LOADERS: Record<LearnerName, () => Promise<Learner>> = {
  maxent: async () => addViterbiDecoding(new (await import('./maxent/learner.ts')).MaxEnt()),
  knn: async () => addViterbiDecoding((await import('./knn/learner.ts')).learner),
  linear: async () => new (await import('./linear/learner.ts')).Ridge(),
  crf: async () => (await import('./crf/learner.ts')).crfLearner,
};

/** `userLearners` are the learners that this process's own command line or caller named. No other code is loaded. */
export async function loadLearner(
  name: string,
  userLearners: readonly DescribedLearner[] = [],
): Promise<Learner> {
  const userLearner = userLearners.find((learner) => learner.name === name);
  if (userLearner) return (await import('./user.ts')).loadUserLearner(userLearner);
  return LOADERS[requireKnownName('learner', name, Object.keys(LOADERS) as LearnerName[])]();
}
