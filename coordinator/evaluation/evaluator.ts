// Returns results from the cache, and sends cache misses to the farm.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Blob } from '../../shared/data/pack.ts';
import { FeatfarmError } from '../../shared/errors.ts';
import type { Candidate } from '../../shared/learners/candidate.ts';
import { findLearner } from '../../shared/learners/index.ts';
import { getFingerprint, type LearnerSpec } from '../../shared/learners/spec.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import { TASK_CODECS } from '../../shared/tasks/codecs.ts';
import type {
  EncodedResult,
  Failure,
  Outcome,
  Task,
  TaskRequest,
  TaskResults,
  TaskType,
} from '../../shared/tasks/task.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import type { Dispatcher, Work } from '../farm/dispatcher.ts';
import type { FoldKey, ScoreCache } from '../store/score-cache.ts';
import { computeCacheKey } from './cache-key.ts';
import type { Fold } from './fold.ts';
import type { WorkMeter } from './meter.ts';

/** The resources that the evaluators of one run share. */
export interface EvaluationResources {
  readonly runId: string;
  readonly cache: ScoreCache;
  readonly dispatcher: Dispatcher;
  readonly meter: WorkMeter;
  readonly signal: AbortSignal;
  /** The user's learners that the caller named. */
  readonly userLearners?: readonly LearnerSpec[];
}

export interface EvaluationOptions {
  /** How many fits count as one evaluation in the run's totals. The default is the number of folds. */
  readonly fitsPerEvaluation?: number;
  /** Aborts the computation. A request that is entirely cached is not affected. */
  readonly deadline?: AbortSignal;
  /** Further input bytes for the task, such as residuals. */
  readonly attachment?: Blob;
}

/** Excludes auxiliary fits from the run's count of evaluations. */
export const UNCOUNTED_OPTIONS: EvaluationOptions = { fitsPerEvaluation: Infinity };

/** A candidate failed deterministically, not because of a machine fault. */
export class EvaluationError extends FeatfarmError {}

/** A candidate to fit on one fold. */
export interface Fit {
  readonly candidate: Candidate;
  readonly fold: Fold;
}

export type FoldTaskResult<Type extends TaskType> = TaskResults[Type] & { readonly fold: Fold };

interface KeyedFit extends Fit, FoldKey {
  /** The key of the `score` task, if this fit's score is to be cached under it too. */
  readonly scoreKey?: string;
}

const SCORE_TASK: Task = { type: 'score' };

export class Evaluator {
  readonly metric: MetricSpec;
  private readonly resources: EvaluationResources;
  private readonly classWeight: TaskRequest['classWeight'];

  constructor(resources: EvaluationResources, metric: MetricSpec, classWeight?: TaskRequest['classWeight']) {
    this.resources = resources;
    this.metric = metric;
    this.classWeight = classWeight;
  }

  /** An evaluator for the metric `name`, with the same positive class and class weights. */
  withMetric(name: string): Evaluator {
    return new Evaluator(this.resources, findMetric(name, this.metric.parameters.positive), this.classWeight);
  }

  findLearner(name: string): LearnerSpec {
    return findLearner(name, this.resources.userLearners);
  }

  /** Per candidate, its score on each fold, or its first failure. */
  async scoreCandidates(
    candidates: readonly Candidate[],
    folds: readonly Fold[],
    options: EvaluationOptions = {},
  ): Promise<(number[] | Failure)[]> {
    const fits = await this.assignKeys(
      candidates.flatMap((candidate) => folds.map((fold) => ({ candidate, fold }))),
      SCORE_TASK,
    );
    const keys = [...new Set(fits.map(({ key }) => key))];
    const scoresByKey = new Map(
      (await this.resources.cache.getScores(keys)).map((scores, index) => [keys[index], scores]),
    );
    const cached = fits.map(({ key, split }) =>
      mapOptional(scoresByKey.get(key)!.get(split), (score) => ({ score })),
    );
    const outcomes = await this.computeMissing(fits, cached, SCORE_TASK, {
      fitsPerEvaluation: folds.length,
      ...options,
    });
    return candidates.map((_, index) => {
      const foldOutcomes = outcomes.slice(index * folds.length, (index + 1) * folds.length);
      return (
        foldOutcomes.find((outcome) => 'error' in outcome) ??
        (foldOutcomes as EncodedResult[]).map(({ score }) => score!)
      );
    });
  }

  /** The result of `task` for `candidate` on each fold. Throws an EvaluationError if a fit fails. */
  runOnFolds<Type extends TaskType>(
    task: Task & { readonly type: Type },
    candidate: Candidate,
    folds: readonly Fold[],
    options?: EvaluationOptions,
  ): Promise<FoldTaskResult<Type>[]> {
    return this.runFits<Type>(
      task,
      folds.map((fold) => ({ candidate, fold })),
      options,
    );
  }

  /** As `runOnFolds`, with a candidate per fit. */
  async runFits<Type extends TaskType>(
    task: Task & { readonly type: Type },
    fits: readonly Fit[],
    options: EvaluationOptions = {},
  ): Promise<FoldTaskResult<Type>[]> {
    const type: Type = task.type;
    const keyedFits = await this.assignKeys(fits, task, options.attachment);
    const cached = await this.resources.cache.getResults(keyedFits);
    const outcomes = await this.computeMissing(keyedFits, cached, task, {
      fitsPerEvaluation: fits.length,
      ...options,
    });
    return outcomes.map((outcome, index) => {
      if ('error' in outcome) throw new EvaluationError(`The evaluation failed: ${outcome.error}`);
      const { fold } = fits[index];
      return { ...TASK_CODECS[type].decode(outcome, fold.data, fold.split.bytes), fold };
    });
  }

  private createRequest(task: Task, { threshold }: Fold): TaskRequest {
    return { ...task, metric: this.metric, classWeight: this.classWeight, threshold };
  }

  private async assignKeys(fits: readonly Fit[], task: Task, attachment?: Blob): Promise<KeyedFit[]> {
    // A fully cached replay would otherwise block signals and heartbeats.
    await yieldToEventLoop();
    this.resources.signal.throwIfAborted();
    const keys: string[] = [];
    let previous: KeyedFit | undefined;
    const keyedFits = fits.map(({ candidate, fold }) => {
      const { dataset, threshold, split } = fold;
      // The folds of one candidate are consecutive, and usually have the same key.
      if (
        previous?.candidate === candidate &&
        previous.fold.dataset === dataset &&
        previous.fold.threshold === threshold
      )
        return { ...previous, fold, split: split.hash };
      const learner = this.findLearner(candidate.learner);
      const computeKey = (keyedTask: Task): string =>
        computeCacheKey(
          learner,
          this.createRequest(keyedTask, fold),
          dataset.manifest,
          candidate,
          attachment?.hash,
        );
      const key = computeKey(task);
      const scoreKey =
        task.type !== 'score' && TASK_CODECS[task.type].alwaysHasScore ? computeKey(SCORE_TASK) : undefined;
      keys.push(key, ...(scoreKey ? [scoreKey] : []));
      return (previous = { candidate, fold, split: split.hash, key, scoreKey });
    });
    this.resources.cache.retainKeys(this.resources.runId, keys);
    return keyedFits;
  }

  /** Fills the undefined entries of `outcomes` with results from the farm, and caches those. */
  private async computeMissing(
    fits: readonly KeyedFit[],
    outcomes: (EncodedResult | Failure | undefined)[],
    task: Task,
    { fitsPerEvaluation, deadline, attachment }: EvaluationOptions & { fitsPerEvaluation: number },
  ): Promise<(EncodedResult | Failure)[]> {
    const { cache, dispatcher, meter, signal } = this.resources;
    const missing = fits.flatMap((_, index) => (outcomes[index] ? [] : index));
    meter.recordCacheHits((fits.length - missing.length) / fitsPerEvaluation);
    if (missing.length === 0) return outcomes as EncodedResult[];

    const saveOutcome = (index: number, outcome: Outcome): void => {
      const { key, scoreKey, split } = fits[index];
      outcomes[index] = outcome;
      meter.recordFit(1 / fitsPerEvaluation);
      if ('error' in outcome) return;
      cache.save({ key, split }, outcome);
      if (scoreKey) cache.save({ key: scoreKey, split }, { score: outcome.score, seconds: outcome.seconds });
    };
    const work = this.groupFits(missing, fits, task).map(({ indexes, sharesWork }): Work => {
      const { fold, candidate } = fits[indexes[0]];
      return {
        dataset: fold.dataset,
        split: fold.split,
        attachment,
        request: this.createRequest(task, fold),
        shared: sharesWork,
        learner: candidate.learner,
        fingerprint: getFingerprint(this.findLearner(candidate.learner)),
        outcomeBytes: TASK_CODECS[task.type].getMaxBytes(fold.data, candidate.features.length),
        candidates: indexes.map((index) => fits[index].candidate),
        onOutcome: (memberIndex, outcome) => saveOutcome(indexes[memberIndex], outcome),
      };
    });
    const abortSignal = deadline ? AbortSignal.any([signal, deadline]) : signal;
    abortSignal.throwIfAborted();
    await meter.trackBatch(missing.length, () => dispatcher.run(work, abortSignal));
    return outcomes as (EncodedResult | Failure)[];
  }

  /** Groups the `indexes` of `fits` by fold and learner: first each bundle that shares work, then the remainder. */
  private groupFits(
    indexes: readonly number[],
    fits: readonly Fit[],
    task: Task,
  ): { indexes: number[]; sharesWork: boolean }[] {
    const groups = [...Map.groupBy(indexes, (index) => fits[index].fold).values()].flatMap((foldIndexes) => [
      ...Map.groupBy(foldIndexes, (index) => fits[index].candidate.learner),
    ]);
    return groups.flatMap(([learner, members]) => {
      const candidates = members.map((index) => fits[index].candidate);
      const bundles = (
        (task.type === 'score' && this.findLearner(learner).bundleCandidates?.(candidates)) ||
        []
      )
        .filter(({ length }) => length > 1)
        .map((bundle) => bundle.map((memberIndex) => members[memberIndex]));
      const bundled = new Set(bundles.flat());
      const remainder = members.filter((index) => !bundled.has(index));
      return [
        ...bundles.map((bundle) => ({ indexes: bundle, sharesWork: true })),
        ...(remainder.length > 0 ? [{ indexes: remainder, sharesWork: false }] : []),
      ];
    });
  }
}
