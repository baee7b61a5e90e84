import { getFeatureNames, type Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { findLearner } from '../../shared/learners/index.ts';
import { parseTimblOptions } from '../../shared/learners/knn/timbl-options.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { getTargetType } from '../../shared/targets/index.ts';
import { matchNames } from '../../shared/text/names.ts';
import type { LearnerOptions } from './options.ts';
import { checkTargetKind } from './target.ts';

/** The learner, the settings that the user gave it, and the features named. */
export interface LearnerChoice {
  readonly learner: LearnerSpec;
  readonly userSettings: Settings;
  readonly features: readonly number[];
}

/** `options` override `base`. The settings of `base` are inherited only if its learner is. */
export function mergeLearnerOptions(base: LearnerOptions, options: LearnerOptions): LearnerOptions {
  const { timbl, features = base.features } = options;
  const learner = options.learner ?? (timbl === undefined ? base.learner : 'knn');
  const inheritsSettings = learner === base.learner && timbl === undefined;
  return {
    learner,
    learners: options.learners,
    timbl,
    features,
    settings: { ...(inheritsSettings && base.settings), ...options.settings },
  };
}

/** The learner, settings and features that the options name. */
export function chooseLearner(data: Dataset, options: LearnerOptions): LearnerChoice {
  const { timbl, settings = {} } = options;
  const { kind } = getTargetType(data);
  const learner = findLearner(
    options.learner ?? (timbl !== undefined ? 'knn' : kind === 'numbers' ? 'linear' : 'maxent'),
    options.learners,
  );
  checkTargetKind(`The learner ${learner.name}`, learner.targets ?? ['classes', 'tags'], data);
  const names = getFeatureNames(data);
  let features = options.features ? matchNames('feature', options.features, names) : range(names.length);
  let userSettings = settings;
  if (timbl !== undefined) {
    if (learner.name !== 'knn') throw new InputError(`--timbl sets options of knn, not of ${learner.name}`);
    const parsed = parseTimblOptions(
      timbl,
      features.map((feature) => names[feature]),
    );
    features = features.filter((feature) => !parsed.ignored.includes(names[feature]));
    userSettings = { ...parsed.settings, ...settings };
  }
  if (features.length === 0) throw new InputError('No features are left to learn from');
  return { learner, userSettings, features };
}
