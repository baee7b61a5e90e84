import { computeHash, listColumnBlobs, type Manifest } from '../../shared/data/pack.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { TASK_CODECS } from '../../shared/tasks/codecs.ts';
import type { TaskRequest } from '../../shared/tasks/task.ts';

/**
 * A hash of everything that a result depends on, except the split. Columns outside the candidate do not enter it.
 * An option enters it only if it is set, so adding an option leaves existing keys valid.
 */
export function computeCacheKey(
  learner: Pick<LearnerSpec, 'name' | 'version' | 'fingerprint'>,
  { type, metric, ...requestOptions }: TaskRequest,
  { columns, labels, sentences, weights, groups }: Manifest,
  { features, settings }: LearnerCandidate,
  attachmentHash?: string,
): string {
  // Column names matter only to a per-feature setting, which is written `setting.FEATURE`, and to a user's code.
  const usesNames =
    learner.fingerprint !== undefined || Object.keys(settings).some((setting) => setting.includes('.'));
  const columnHashes = features.map((feature) => [
    ...listColumnBlobs(columns[feature]),
    usesNames ? columns[feature].name : '',
  ]);
  const usesPositive =
    type !== 'score' || metric.positiveClass !== undefined || requestOptions.threshold !== undefined;
  const options = Object.entries({
    positive: usesPositive ? metric.parameters.positive : undefined,
    weights,
    attachment: attachmentHash,
    ...requestOptions,
    ...(type !== 'score' && { detail: type, version: TASK_CODECS[type].version, groups }),
  }).filter(([, value]) => value !== undefined);
  return computeHash(
    JSON.stringify([
      learner.name,
      learner.fingerprint ?? learner.version,
      settings,
      metric.name,
      metric.version,
      listColumnBlobs(labels),
      sentences,
      columnHashes,
      ...options.sort(),
    ]),
  );
}
