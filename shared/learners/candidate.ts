import { formatList } from '../text/format.ts';

/** A learner's hyperparameters. They are flat, so that they can be written as `name=value,name=value`. */
export type Settings = Readonly<Record<string, string | number | boolean>>;

/** A learner with its hyperparameters. */
export interface LearnerConfig {
  /** The name of a `LearnerSpec`. */
  readonly learner: string;
  /** Complete and canonical, as `LearnerSpec.resolveSettings` returns them. */
  readonly settings: Settings;
}

/** What a search evaluates: a learner, its settings and a feature subset. One run may compare several learners. */
export interface Candidate extends LearnerConfig {
  /** Column indexes in the dataset, ascending. Never empty. */
  readonly features: readonly number[];
}

/** A candidate as its own learner receives it. */
export type LearnerCandidate = Omit<Candidate, 'learner'>;

export function createCandidate(
  { learner, settings }: LearnerConfig,
  features: readonly number[],
): Candidate {
  return { learner, features, settings };
}

export function hasSameConfig(a: LearnerConfig, b: LearnerConfig): boolean {
  return a.learner === b.learner && JSON.stringify(a.settings) === JSON.stringify(b.settings);
}

/** In the syntax of `--set`. */
export function formatSettings(settings: Settings): string {
  return formatList(Object.entries(settings).map(([name, value]) => `${name}=${value}`));
}
