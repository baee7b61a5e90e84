// The tasks that a worker performs, and their results. codecs.ts encodes each result for the farm and the store.
import type { Prediction } from '../data/prediction.ts';
import type { Effect } from '../learners/effect.ts';
import type { MetricSpec } from '../metrics/spec.ts';
import type { ScoreSummary } from './summary.ts';

/** What to compute for each candidate on one split. Every field is part of the cache key. */
export type Task =
  | { readonly type: 'score' }
  | {
      readonly type: 'summary' | 'predictions' | 'probabilities';
      /** Adds the jackknife scores from which a confidence interval is computed. */
      readonly interval?: true;
    }
  | { readonly type: 'residuals' }
  | { readonly type: 'importances' }
  | { readonly type: 'ablation' }
  | { readonly type: 'effects' }
  | {
      readonly type: 'gains';
      /** The learner is linear in each numeric column. */
      readonly linear?: true;
    };

export type TaskType = Task['type'];

/** Per task type, the result for one candidate. */
export interface TaskResults {
  score: { readonly score: number };
  summary: ScoreSummary;
  /** Labels or numbers for the test rows. */
  predictions: ScoreSummary & { readonly prediction: Prediction };
  /** Labels and class probabilities for the test rows. */
  probabilities: ScoreSummary & { readonly prediction: Prediction };
  /** The test rows' residuals, in the encoding of residuals.ts. */
  residuals: ScoreSummary & { readonly residuals: Uint8Array };
  /** Per feature, its importance in the model of the training rows. `test` is absent if the split has no test rows. */
  importances: { readonly importances: Float32Array; readonly test?: ScoreSummary };
  /** Per feature, the score without it, estimated from one fit. */
  ablation: { readonly scores: Float64Array };
  /** Per feature, the direction of its effect in a linear model. */
  effects: { readonly effects: readonly Effect[] };
  /** Per feature, the fraction of the loss that adding it may remove, estimated from attached residuals without a fit. */
  gains: { readonly gains: Float64Array };
}

/** A task with its scoring options. It is sent as JSON, which the farm does not parse. */
export type TaskRequest<Type extends TaskType = TaskType> = Task & {
  readonly type: Type;
  readonly metric: MetricSpec;
  /** Gives each class the same total weight in the training rows. */
  readonly classWeight?: 'balanced';
  /** The minimum probability at which a row is predicted as the positive class. */
  readonly threshold?: number;
};

/** A result as the farm and the store handle it. */
export interface EncodedResult {
  /** Absent if the task computes no score. */
  readonly score?: number;
  /** JSON. */
  readonly summary?: string;
  /** The bytes may start at any offset of their buffer. */
  readonly payload?: Uint8Array;
}

/** One candidate's result on one split. */
export interface FoldResult extends EncodedResult {
  /** Thread time. The candidates of a task are each charged an equal part of its time. */
  readonly seconds: number;
}

/** A candidate's error. It is reported and never cached, and the candidate is never selected. */
export interface Failure {
  readonly error: string;
}

export type Outcome = FoldResult | Failure;
