import type { EvaluateBatch } from './searcher.ts';

export type StopReason = 'time' | 'evaluations' | 'user';

/** Unwinds a search whose budget has run out. The search then selects from the candidates so far. */
export class BudgetExhaustedError extends Error {
  readonly reason: StopReason;

  constructor(reason: StopReason) {
    super(`The ${reason} budget is exhausted`);
    this.reason = reason;
  }
}

/** Runs `search`, and returns the budget that ended it early, if one did. */
export async function runWithinBudget(search: () => Promise<unknown>): Promise<StopReason | undefined> {
  try {
    await search();
    return undefined;
  } catch (error) {
    if (error instanceof BudgetExhaustedError) return error.reason;
    throw error;
  }
}

/** Counts a search's candidates against `--max-evaluations`. */
export class EvaluationBudget {
  private remainingCount: number;

  constructor(maxEvaluations = Infinity) {
    this.remainingCount = maxEvaluations;
  }

  /** Counts a candidate that was scored outside `limitBatches`, and throws if it was the last. */
  countEvaluation(): void {
    if (--this.remainingCount <= 0) throw new BudgetExhaustedError('evaluations');
  }

  /** Wraps `evaluateBatch`. A batch that exceeds the budget is truncated and evaluated, and then the wrapper throws. */
  limitBatches(evaluateBatch: EvaluateBatch): EvaluateBatch {
    return async (candidates, hints) => {
      const allowed = candidates.slice(0, this.remainingCount);
      this.remainingCount -= allowed.length;
      const scores = await evaluateBatch(allowed, hints);
      if (allowed.length < candidates.length) throw new BudgetExhaustedError('evaluations');
      return scores;
    };
  }
}
