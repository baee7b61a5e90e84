import type { LearnerSpec } from '../../shared/learners/spec.ts';
import type { CommandOptions } from '../../shared/options/index.ts';

/** Plans and results name their learner and metric in plain strings, which planning checks. */
export type RunOptions = Omit<CommandOptions<'select'>, 'learner' | 'metric'> & {
  learner?: string;
  metric?: string;
  threshold?: CommandOptions<'evaluate'>['threshold'];
  /** The run is a stage of an experiment, whose stages serve as each other's baselines. */
  comparesRuns?: boolean;
  /** The user's own learners that the caller named. */
  learners?: readonly LearnerSpec[];
};

export type LearnerOptions = Pick<RunOptions, 'learner' | 'settings' | 'timbl' | 'features' | 'learners'>;
