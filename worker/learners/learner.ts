import type { Dataset } from '../../shared/data/dataset.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import type { LearnerCandidate, Settings } from '../../shared/learners/candidate.ts';
import type { Effect } from '../../shared/learners/effect.ts';

/**
 * Training and test row indexes, both ascending and in complete sentences. A thread passes the same object
 * to every task on the same dataset and split, so a WeakMap keyed by it can cache shared work.
 */
export interface TrainTestSplit {
  readonly data: Dataset;
  readonly train: Uint32Array;
  /** A learner never reads the labels of these rows. */
  readonly test: Uint32Array;
}

/** A trained model as named arrays, which a model file stores unchanged. */
export type ModelState = Readonly<
  Record<
    string,
    Uint8Array | Uint16Array | Uint32Array | Int16Array | Int32Array | Float32Array | Float64Array
  >
>;

export type Awaitable<Value> = Value | Promise<Value>;

/** A prediction of a split's test rows, with the model's feature importances. */
export interface PredictionWithImportances {
  readonly prediction: Prediction;
  /** Per feature of the candidate, in order: higher is more important. Computed from the training rows alone. */
  readonly importances: Float32Array;
}

/**
 * A prediction is a pure function of the candidate and of the split's rows in the candidate's columns.
 * Values and classes that the training rows lack are unseen, whatever the dictionaries hold. A training row
 * counts `data.weights[row]` times, if there are weights.
 */
export interface Learner {
  fit(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): Awaitable<ModelState>;
  /**
   * Predicts every row of `data`, whose columns are the candidate's features in order. Its dictionaries,
   * the target's too, begin with those that `fit` saw; later codes are unseen values.
   */
  predict(
    model: ModelState,
    settings: Settings,
    data: Dataset,
    withProbabilities: boolean,
  ): Awaitable<Prediction>;
  /**
   * A fast path for candidates that share work: per candidate in order, what `fit` and `predict` would
   * give on the test rows. Each prediction may be overwritten by the next.
   */
  evaluate?(
    split: TrainTestSplit,
    candidates: readonly LearnerCandidate[],
    withProbabilities: boolean,
  ): Iterable<Prediction> | AsyncIterable<Prediction>;
  /** A fast path for ranking features, with the prediction that `evaluate` gives. If it returns nothing, permutation importance is used. */
  explain?(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    withProbabilities: boolean,
  ): Awaitable<PredictionWithImportances | undefined>;
  /**
   * A fast path for regression: per candidate, the weighted sum of its squared errors in the test rows. It
   * agrees with `evaluate` only to rounding, so a metric that uses it must always do so.
   */
  computeSquaredErrors?(split: TrainTestSplit, candidates: readonly LearnerCandidate[]): Iterable<number>;
  /** For a linear model: the direction of each feature's effect on the prediction. */
  computeEffects?(split: TrainTestSplit, candidate: LearnerCandidate, positive?: string): Effect[];
  /** A fast path: per feature in order, an approximation of the prediction of a refit without it. The fallback permutes the feature. */
  ablate?(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    withProbabilities: boolean,
  ): Iterable<Prediction>;
}

/** A learner that computes synchronously in the calling thread. */
export interface KernelLearner<Output extends Prediction = Prediction> extends Learner {
  fit(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): ModelState;
  predict(model: ModelState, settings: Settings, data: Dataset, withProbabilities: boolean): Output;
  evaluate(
    split: TrainTestSplit,
    candidates: readonly LearnerCandidate[],
    withProbabilities: boolean,
  ): Iterable<Output>;
  explain?(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    withProbabilities: boolean,
  ): PredictionWithImportances | undefined;
}
