import type { Settings } from '../../shared/learners/candidate.ts';
import type { StoppingRule } from './early-stopping.ts';

/** The options of `select`, complete. Features are given by name, so the plan is independent of other columns. */
export interface SearchPlan extends StoppingRule {
  /** The strategy's name. */
  readonly name: string;
  readonly fixed: readonly string[];
  readonly groups: readonly (readonly string[])[];
  readonly start?: readonly string[];
  readonly maxFeatures: number;
  readonly maxSeconds?: number;
  readonly maxEvaluations?: number;
  readonly oneSe: boolean;
  readonly race: boolean;
  readonly joint: boolean;
  readonly population: number;
  readonly generations: number;
  /** Present if the strategy fits only this many candidates per step. */
  readonly shortlist?: number;
  /** The learner's settings to choose among on a table. The search starts with the first. */
  readonly settings?: readonly Settings[];
  /** The proper scoring rule that breaks ties under the metric. */
  readonly tieBreak?: string;
  /** Set by `resume --accept`, to the search time so far in milliseconds. Only cached results are then replayed. */
  readonly accepted?: number;
}
