import type { Dataset } from '../data/dataset.ts';
import type { TargetKind } from '../targets/target-type.ts';
import type { LearnerCandidate, Settings } from './candidate.ts';

/** The coordinator's description of a learner. The training code runs in worker threads only. */
export interface LearnerSpec {
  readonly name: string;
  /** Part of every cache key: increment it with any change that can alter a prediction. */
  readonly version: number;
  /** For a user's learner: a hash of its code and dependencies, which replaces `version`. */
  readonly fingerprint?: string;
  /** `high` if a fit is slow even on few rows, so that searches should skip optional fits. The default is `low`. */
  readonly fitCost?: 'low' | 'high';
  /** The kinds of target that it can learn; by default classes and tags. */
  readonly targets?: readonly TargetKind[];
  /** The model is linear in each numeric column. */
  readonly isLinear?: true;
  /** The short list of settings that the guided search tries on a table. It starts with the first. */
  listTableSettings?(data: Dataset): Settings[];
  /**
   * Checks the user's settings, whose values may be unparsed strings, and returns them complete and
   * canonical: the same keys in the same order for equal behaviour, and unchanged when resolved again.
   * Throws an InputError that names the invalid setting.
   */
  resolveSettings(userSettings: Settings, data: Dataset): Settings;
  /** The settings that `tune` tries by default, in the order that breaks ties. They need not be resolved. */
  createGrid(data: Dataset, features: readonly number[]): Settings[];
  /**
   * Groups the indexes of candidates that cost far less in one task than in separate ones. Without it, candidates
   * share no work. Grouping changes time only: a score never depends on the task's other candidates.
   */
  bundleCandidates?(candidates: readonly LearnerCandidate[]): number[][];
  /** The settings in another tool's syntax, such as TiMBL's options. */
  formatSettings?(candidate: LearnerCandidate, data: Dataset): string;
}

/** Identifies the learner's code. Two processes or runs with the same fingerprint compute the same scores. */
export function getFingerprint({
  version,
  fingerprint,
}: Pick<LearnerSpec, 'version' | 'fingerprint'>): string {
  return fingerprint ?? String(version);
}
