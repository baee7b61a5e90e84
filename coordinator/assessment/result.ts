// A run's result, as the library returns it and `--json` prints it. Scores are fractions, not percentages.
import type { EvaluationCounts, FailedEvaluation, StepRecord } from '../../shared/diagnostics/progress.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import type { Effect } from '../../shared/learners/effect.ts';
import type { ClassScore } from '../../shared/metrics/counts.ts';
import type { Stages } from '../../shared/stages/stages.ts';
import type { Figures } from '../../shared/tasks/summary.ts';
import type { SubsetScore } from '../evaluation/cross-validator.ts';
import type { HeldOutSplit } from '../evaluation/partition.ts';
import type { Command } from '../planning/plan.ts';
import type { StopReason } from '../selection/budget.ts';
import type { ErrorReport, RuleReport } from './post-processing.ts';

export type { SubsetScore };

/**
 * `selection`: the cross-validation that chose this candidate among many, which makes it optimistic.
 * `cross-validation`: of a candidate that the user named. `test`, `holdout`: on rows that were not used for
 * any choice.
 */
export type ScoreKind = 'selection' | 'cross-validation' | HeldOutScore['kind'];

/** Pooled over folds. Regression has no classes and no confusion. */
export interface Breakdown {
  /** The secondary metrics, such as accuracy, each averaged over folds. */
  readonly figures?: Figures;
  /** With a positive class: its ROC and precision-recall curves, from the highest threshold down. */
  readonly curve?: readonly (readonly [
    threshold: number,
    recall: number,
    falsePositiveRate: number,
    precision: number,
  ])[];
  /** For regression: a sample of the rows. */
  readonly scatter?: readonly (readonly [actual: number, predicted: number])[];
  readonly classes: readonly ClassScore[];
  /** The non-zero cells of the confusion matrix of rows, the largest first. */
  readonly confusion: readonly (readonly [gold: string, predicted: string, rows: number])[];
}

export interface HeldOutScore extends Breakdown {
  readonly kind: HeldOutSplit['kind'];
  readonly score: number;
  /** The 95% confidence interval, for the sampling error of these rows. */
  readonly interval?: readonly [low: number, high: number];
  readonly rows: number;
  /** With a fold column: its values in the held-out rows. */
  readonly folds?: readonly string[];
}

export interface FoldScores {
  readonly score: number;
  readonly standardError: number;
  readonly foldScores: readonly number[];
  readonly figures?: Figures;
}

/** Its `score` is on the same folds or rows as the result's. */
export interface Baseline extends FoldScores {
  readonly test?: Pick<HeldOutScore, 'score' | 'figures'>;
}

export interface Baselines {
  /** Every feature, under the result's settings. Absent if that could not be fitted, or would cost far more than the run. */
  readonly all?: Baseline;
  /** The no-skill predictor: the training rows' mean, or their majority class and class frequencies. */
  readonly guess: Baseline;
  /** For `tune`: the initial settings. */
  readonly defaults?: Baseline;
}

/** The loss from removing one selected feature. It is positive if the score gets worse, in either direction of metric. */
export interface Importance {
  readonly feature: string;
  readonly loss: number;
  /** The 95% interval of `loss`, over the folds. */
  readonly low: number;
  readonly high: number;
  readonly effect?: Effect;
}

/** The unbiased score of eliminating down to `size` features: each fold chose its subset without its test rows. */
export interface EliminationScore extends FoldScores {
  readonly size: number;
  /** The features, the last to be eliminated first. The subset of each `eliminate` step is the first `size` of them. */
  readonly order: readonly string[];
}

/** The score of the whole procedure: searching on all but one outer fold, then testing the selected candidate on it. */
export interface NestedScore extends FoldScores {
  readonly winners: readonly { readonly features: readonly string[]; readonly settings: Settings }[];
  /** The fraction of outer folds that chose each feature, the highest first. */
  readonly stability: readonly { readonly feature: string; readonly share: number }[];
}

/** The fields of a result that follow from the plan and the data. */
export interface RunMetadata {
  readonly run: string;
  readonly command: Command;
  /** The target column's name. */
  readonly target: string;
  /** The positive class, if there is one. */
  readonly positive?: string;
  /** Present if `--target` was not given. */
  readonly guessedTarget?: true;
  readonly metric: string;
  /** The dataset's row count. */
  readonly rows: number;
}

/** The fields of a result that follow from the scores. */
export interface Findings extends SubsetScore, Breakdown {
  readonly learner: string;
  /** The settings in another tool's syntax, such as TiMBL's options. */
  readonly spelling?: string;
  /** The decision threshold, if it is not the default of 0.5. */
  readonly threshold?: number;
  readonly scoreKind: ScoreKind;
  readonly warnings: readonly Warning[];
  /** Absent for the one-step task and for a table's classes. */
  readonly task?: Stages['task'] | 'regression';
  /** Present if the learner was given the gold chunks of the test rows, which makes the scores an upper bound. */
  readonly ceiling?: true;
  readonly development?: HeldOutScore;
  readonly test?: HeldOutScore;
  readonly rules?: RuleReport;
  readonly errors?: ErrorReport;
  readonly nested?: NestedScore;
  readonly elimination?: EliminationScore;
  /** Absent from a result of store format 1, which did not compute any. */
  readonly baselines?: Baselines;
  /** For `select`, by descending loss. */
  readonly importance?: readonly Importance[];
  /** `refitted` without each feature or, for a large subset, `estimated` from one fit per fold. */
  readonly importanceKind?: 'refitted' | 'estimated';
  /** Present if a budget ended the search, or the user accepted its best candidate so far. */
  readonly stoppedBy?: StopReason;
  readonly bestPerSize?: readonly SubsetScore[];
}

export interface RunResult extends RunMetadata, Findings {
  readonly evaluations: EvaluationCounts;
  /** Wall time over all attempts. */
  readonly seconds: number;
  readonly steps: readonly StepRecord[];
  /** The number of failed evaluations, and the first few. */
  readonly failures: { readonly count: number; readonly first: readonly FailedEvaluation[] };
}
