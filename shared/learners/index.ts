import { createUnknownNameError } from '../text/names.ts';
import { crf } from './crf.ts';
import { withDecoding } from './decoding.ts';
import { knn } from './knn/index.ts';
import { linear } from './linear.ts';
import { maxent } from './maxent.ts';
import type { LearnerSpec } from './spec.ts';
import { isUserLearner, createLearnerNotNamedError } from './user/reference.ts';

/** Every built-in learner, by name. Its code is in the directory of that name in worker/learners. */
export const LEARNERS = { maxent: withDecoding(maxent), knn: withDecoding(knn), linear, crf };

export type LearnerName = keyof typeof LEARNERS;

/** `userLearners` are the learners that this process's own command line or caller named. */
export function findLearner(name: string, userLearners: readonly LearnerSpec[] = []): LearnerSpec {
  const userLearner = userLearners.find((learner) => learner.name === name);
  if (userLearner) return userLearner;
  if (Object.hasOwn(LEARNERS, name)) return LEARNERS[name as LearnerName];
  if (isUserLearner(name)) throw createLearnerNotNamedError(name);
  throw createUnknownNameError('learner', name, Object.keys(LEARNERS));
}
