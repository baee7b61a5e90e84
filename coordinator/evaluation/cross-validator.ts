import { getFeatureNames } from '../../shared/data/dataset.ts';
import type { StepRecord } from '../../shared/diagnostics/progress.ts';
import { FeatfarmError } from '../../shared/errors.ts';
import { TRAIN, type Split } from '../../shared/folds/split.ts';
import type { Candidate, Settings } from '../../shared/learners/candidate.ts';
import { toScore, toUtility, type MetricSpec } from '../../shared/metrics/spec.ts';
import { mean, standardError } from '../../shared/statistics/descriptive.ts';
import type { Journal } from '../store/journal.ts';
import type { TriedMoves } from '../store/records.ts';
import type { Fold } from './fold.ts';
import type { TrainingRows } from './partition.ts';
import { prepareFolds, type RunContext } from './run-context.ts';
import { createScoredCandidate, type ScoredCandidate } from './scored-candidate.ts';

/** Receives the evaluations and steps of a run's main search. Searches inside outer folds have none. */
export interface Recorder {
  readonly recordEvaluation: Journal['recordEvaluation'];
  readonly recordStep: (step: StepRecord, triedMoves?: TriedMoves) => void;
}

/** A scored candidate as results show it: with feature names and the metric's own scores. */
export interface SubsetScore {
  readonly features: readonly string[];
  readonly settings: Settings;
  readonly score: number;
  readonly standardError: number;
  readonly foldScores: readonly number[];
}

/** Cross-validates the candidates of one search on fixed folds of its training rows. */
export class CrossValidator {
  readonly context: RunContext;
  readonly metric: MetricSpec;
  readonly rows: Uint32Array;
  readonly folds: readonly Fold[];
  readonly recorder?: Recorder;
  readonly featureNames: readonly string[];
  /** The split that trains on all of `rows` and tests on none. */
  readonly fullSplit: Split;
  private hasScore = false;
  private lastError = 'there was nothing to evaluate';

  private constructor(context: RunContext, rows: Uint32Array, folds: readonly Fold[], recorder?: Recorder) {
    this.context = context;
    this.metric = context.evaluator.metric;
    this.rows = rows;
    this.folds = folds;
    this.recorder = recorder;
    this.featureNames = getFeatureNames(context.data);
    this.fullSplit = new Uint8Array(context.data.rows);
    for (const row of rows) this.fullSplit[row] = TRAIN;
  }

  static async create(
    context: RunContext,
    training: TrainingRows,
    recorder?: Recorder,
  ): Promise<CrossValidator> {
    return new CrossValidator(
      context,
      training.rows,
      await prepareFolds(context, training.getSplits()),
      recorder,
    );
  }

  /** The run's deadline, which applies only once a candidate has been recorded, so that there is always a result. */
  get deadline(): AbortSignal | undefined {
    return this.hasScore ? this.context.deadline : undefined;
  }

  toNames(features: readonly number[]): string[] {
    return features.map((feature) => this.featureNames[feature]);
  }

  /** Per candidate, its utilities on `folds`, which may be any folds or samples; undefined if it failed. */
  async computeUtilities(
    candidates: readonly Candidate[],
    folds: readonly Fold[],
    fitsPerEvaluation = folds.length,
  ): Promise<(number[] | undefined)[]> {
    const { evaluator, onFailure } = this.context;
    const outcomes = await evaluator.scoreCandidates(candidates, folds, {
      fitsPerEvaluation,
      deadline: this.deadline,
    });
    return outcomes.map((outcome, index) => {
      if (Array.isArray(outcome)) return outcome.map((score) => toUtility(this.metric, score));
      const { features, settings } = candidates[index];
      this.lastError = outcome.error;
      this.recorder?.recordEvaluation(candidates[index], outcome.error);
      onFailure?.({ features: this.toNames(features), settings, error: outcome.error });
      return undefined;
    });
  }

  /** Scores each candidate on all folds; undefined if it failed. Pass the scores to `recordCandidate`. */
  async crossValidate(candidates: readonly Candidate[]): Promise<(ScoredCandidate | undefined)[]> {
    const utilities = await this.computeUtilities(candidates, this.folds);
    return utilities.map(
      (foldUtilities, index) => foldUtilities && createScoredCandidate(candidates[index], foldUtilities),
    );
  }

  /** The scored candidate for results on all folds. */
  toScoredCandidate(candidate: Candidate, results: readonly { readonly score: number }[]): ScoredCandidate {
    return createScoredCandidate(
      candidate,
      results.map(({ score }) => toUtility(this.metric, score)),
    );
  }

  /** Adds a complete cross-validation to the run's stored evaluations. */
  recordCandidate(candidate: ScoredCandidate): void {
    this.hasScore = true;
    const foldScores = candidate.foldUtilities.map((utility) => toScore(this.metric, utility));
    this.recorder?.recordEvaluation(candidate, { utility: candidate.utility, foldScores });
  }

  describeCandidate({ features, settings, foldUtilities }: Omit<ScoredCandidate, 'utility'>): SubsetScore {
    const foldScores = foldUtilities.map((utility) => toScore(this.metric, utility));
    return {
      features: this.toNames(features),
      settings,
      score: mean(foldScores),
      standardError: standardError(foldScores),
      foldScores,
    };
  }

  /** The error for a search in which no candidate got a score. */
  createNoScoreError(): FeatfarmError {
    return new FeatfarmError(`No candidate could be scored: ${this.lastError}`);
  }
}
