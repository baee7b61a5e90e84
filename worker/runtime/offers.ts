// The release and the learners that a worker advertises to the coordinator.
import { LEARNERS } from '../../shared/learners/index.ts';
import { VERSION } from '../../shared/util/package-files.ts';

/** The release identifier, which must be equal on a coordinator and its workers. */
export const BUILD: string = `featfarm ${VERSION}`;

export interface LearnerOffer {
  readonly name: string;
  readonly fingerprint: string;
}

/** A learner from this process's command line or API options. It is cloned into each thread with all its fields. */
export interface UserLearner extends LearnerOffer {
  /** The flags that specify this learner to a worker that this process starts. */
  readonly workerFlags?: readonly string[];
}

export function listLearnerOffers(userLearners: readonly UserLearner[]): LearnerOffer[] {
  const builtInOffers = Object.values(LEARNERS).map(({ name, version }) => ({
    name,
    fingerprint: String(version),
  }));
  return [...builtInOffers, ...userLearners.map(({ name, fingerprint }) => ({ name, fingerprint }))];
}
