// The interface that a user's JavaScript learner implements. See examples/naive-bayes.mjs.
import type { Arguments } from '../../../shared/learners/user/arguments.ts';

/** One value per feature: a string for a category, `?` if missing, or a number, NaN if missing. */
export type LearnerRow = readonly (string | number)[];

/** The training rows of one fold. `Target` is `string` for classes and tags, and `number` for regression. */
export interface TrainingSet<Target extends string | number = string | number> {
  readonly features: readonly { readonly name: string; readonly kind: 'category' | 'number' }[];
  readonly x: readonly LearnerRow[];
  readonly y: readonly Target[];
  /** The weight of each row. All are 1 unless the run has weights. */
  readonly weights: readonly number[];
  /** The settings from `--set` and `--grid`. */
  readonly settings: Arguments;
}

export interface FittedModel<Target extends string | number = string | number> {
  /** One class, or one number, per row. */
  predict(x: readonly LearnerRow[]): ArrayLike<Target> | Promise<ArrayLike<Target>>;
  /** Each class's probability, per row. If omitted, the predicted class gets probability 1. */
  probabilities?(
    x: readonly LearnerRow[],
  ): readonly Readonly<Record<string, number>>[] | Promise<readonly Readonly<Record<string, number>>[]>;
  /** One per feature; higher is more important. If omitted, the guided search uses permutation importance. */
  readonly importances?: ArrayLike<number>;
}

/** The function that the module exports as `fit`. The same training set must give the same model. */
export type Fit<Target extends string | number = string | number> = (
  training: TrainingSet<Target>,
) => FittedModel<Target> | Promise<FittedModel<Target>>;
