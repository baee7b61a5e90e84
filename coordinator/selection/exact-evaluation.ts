// Evaluates a strategy's batches on all folds, and adds the results to the store and the frontier.
import type { Candidate } from '../../shared/learners/candidate.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import { chooseFinalTaskType } from '../evaluation/fold.ts';
import { findBest, type ScoredCandidate } from '../evaluation/scored-candidate.ts';
import type { Frontier } from './frontier.ts';

/** An expensive learner is first tried on this many candidates, so that one which always fails ends the run early. */
const PROBE_CANDIDATE_COUNT = 3;

export class ExactEvaluator {
  private readonly validator: CrossValidator;
  private readonly frontier: Frontier;
  private readonly tieBreakMetric?: string;

  constructor(validator: CrossValidator, frontier: Frontier, tieBreakMetric?: string) {
    this.validator = validator;
    this.frontier = frontier;
    this.tieBreakMetric = tieBreakMetric;
  }

  async evaluateBatch(candidates: readonly Candidate[]): Promise<(ScoredCandidate | undefined)[]> {
    const { validator, frontier } = this;
    const isProbe =
      frontier.isEmpty &&
      candidates.some(({ learner }) => validator.context.evaluator.findLearner(learner).fitCost === 'high');
    if (isProbe && candidates.length > PROBE_CANDIDATE_COUNT) {
      const probeResults = await this.evaluateBatch(candidates.slice(0, PROBE_CANDIDATE_COUNT));
      return [...probeResults, ...(await this.evaluateBatch(candidates.slice(PROBE_CANDIDATE_COUNT)))];
    }
    const results = await this.breakTies(await validator.crossValidate(candidates));
    for (const result of results) if (result) this.recordCandidate(result);
    if (isProbe && frontier.isEmpty) throw validator.createNoScoreError();
    return results;
  }

  /** Ignores the deadline, and uses the task type whose cached results the assessment reuses. */
  async evaluateFinal(candidate: Candidate): Promise<ScoredCandidate> {
    const { context, folds } = this.validator;
    const results = await context.evaluator.runOnFolds(
      { type: chooseFinalTaskType(context.data) },
      candidate,
      folds,
      UNCOUNTED_OPTIONS,
    );
    const scored = this.validator.toScoredCandidate(candidate, results);
    this.recordCandidate(scored);
    return scored;
  }

  private recordCandidate(candidate: ScoredCandidate): void {
    this.validator.recordCandidate(candidate);
    this.frontier.add(candidate);
  }

  /** Sets `tieBreakUtility` on the best of `results` if several are tied. Otherwise column order would decide. */
  private async breakTies(
    results: (ScoredCandidate | undefined)[],
  ): Promise<(ScoredCandidate | undefined)[]> {
    const { context, folds, deadline } = this.validator;
    const best = findBest(results);
    if (!this.tieBreakMetric || !best) return results;
    const tied = results.filter(
      (result): result is ScoredCandidate =>
        result?.utility === best.utility && result.features.length === best.features.length,
    );
    if (tied.length < 2) return results;
    const evaluator = context.evaluator.withMetric(this.tieBreakMetric);
    const outcomes = await evaluator.scoreCandidates(tied, folds, { ...UNCOUNTED_OPTIONS, deadline });
    const utilities = new Map(
      outcomes.map((outcome, index) => [
        tied[index],
        Array.isArray(outcome) ? toUtility(evaluator.metric, mean(outcome)) : -Infinity,
      ]),
    );
    return results.map((result) =>
      result && utilities.has(result) ? { ...result, tieBreakUtility: utilities.get(result) } : result,
    );
  }
}
