import { standardError } from '../../shared/statistics/descriptive.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';

/** A search stops after `patience` steps that together gain no more than `minGain`. */
export interface StoppingRule {
  readonly minGain: number;
  readonly patience: number;
}

/**
 * In a forward search, a step is an improvement if it gains more than `minGain` over the last improvement. In a
 * backward search a smaller subset is itself a gain, so a step is an improvement unless it loses more than both
 * `minGain` and one standard error against the best.
 */
export class EarlyStopping {
  shouldStop = false;
  private best?: ScoredCandidate;
  private lastImprovementStep = 0;
  private readonly rule: StoppingRule;
  private readonly isForward: boolean;

  constructor(rule: StoppingRule, isForward = true) {
    this.rule = rule;
    this.isForward = isForward;
  }

  /** `step` measures the search's progress: its number of units, which falls in a backward search, or its generation. */
  update(candidate: ScoredCandidate, step: number): void {
    if (this.isImprovement(candidate)) {
      this.lastImprovementStep = step;
      if (!this.best || candidate.utility > this.best.utility) this.best = candidate;
    }
    this.shouldStop = (step - this.lastImprovementStep) * (this.isForward ? 1 : -1) >= this.rule.patience;
  }

  private isImprovement({ utility }: ScoredCandidate): boolean {
    if (!this.best) return true;
    const { minGain } = this.rule;
    const gain = utility - this.best.utility;
    return this.isForward
      ? gain > minGain
      : -gain <= Math.max(minGain, standardError(this.best.foldUtilities));
  }
}
