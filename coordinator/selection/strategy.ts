// The contract between a selection strategy and the run that executes it.
import type { Candidate, LearnerConfig, Settings } from '../../shared/learners/candidate.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import type { Figures, ScoreSummary } from '../../shared/tasks/summary.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';
import type { StopReason } from './budget.ts';
import type { MoveEstimator, RankFeatures } from './estimators.ts';
import type { Frontier } from './frontier.ts';
import type { SearchPlan } from './search-plan.ts';
import type { Searcher } from './searcher.ts';
import type { SearchSpace } from './space.ts';

export interface Strategy {
  readonly name: string;
  /** Part of the run id: increment it with any change that can alter the result. */
  readonly version: number;
  /** It takes `--shortlist`. */
  readonly usesShortlist?: true;
  /** It searches the settings grid itself, so `--joint` does not apply. */
  readonly searchesGrid?: true;
  /** The kinds of data on which it also chooses the learner's settings, if the user gave none. */
  readonly tunesByDefault?: readonly ('table' | 'corpus')[];
  readonly defaultPatience?: number;
  /** Throws an InputError if it cannot search `space`. This runs before any fit. */
  checkSpace(space: SearchSpace): void;
  run(context: SelectionContext): Promise<SelectionResult>;
}

/** All that a strategy may use. run-selection.ts implements it with the farm, and tests with a table of scores. */
export interface SelectionContext extends Searcher {
  readonly plan: SearchPlan;
  readonly space: SearchSpace;
  readonly metric: MetricSpec;
  /** The initial learner and settings. */
  readonly config: LearnerConfig;
  /** The learner's `fitCost` is `high`. */
  readonly isFitExpensive: boolean;
  readonly grid: readonly Settings[];
  readonly seed: number;
  readonly dataShape: DataShape;
  /** Holds every candidate that this context has cross-validated. */
  readonly frontier: Omit<Frontier, 'add'>;
  readonly moveEstimator: MoveEstimator;
  readonly rankFeatures: RankFeatures;
  /** Cross-validates a candidate that is to be selected, whatever is left of the budgets. */
  evaluateFinal(candidate: Candidate): Promise<ScoredCandidate>;
  /** Tunes the settings of `candidate` on the grid, and cross-validates the result. */
  tuneSettings(candidate: Candidate): Promise<ScoredCandidate | undefined>;
  /** The no-skill baseline on the first fold. */
  scoreNoSkill(): Pick<ScoreSummary, 'score' | 'figures'>;
  /** Reports `level` as a step and counts it as one evaluation. Throws a BudgetExhaustedError if it was the last. */
  reportLevel(level: EliminationLevel, config: LearnerConfig): void;
}

export interface DataShape {
  readonly isCorpus: boolean;
  readonly foldCount: number;
  /** Including held-out rows. */
  readonly datasetRowCount: number;
  readonly trainingRowCount: number;
  /** The training rows outside the largest class; for regression, all of them. */
  readonly minorityRowCount: number;
}

/** One size of a recursive elimination. Each fold has its own subset, chosen without its test rows. */
export interface EliminationLevel {
  /** The feature count and the cost of the last subset. */
  readonly size: number;
  readonly cost: number;
  /** One subset per fold, and last the one that was chosen on all training rows. */
  readonly subsets: readonly (readonly number[])[];
  readonly foldUtilities: readonly number[];
  /** Per fold, the secondary metrics. */
  readonly foldFigures: readonly Figures[];
}

export interface Elimination {
  /** From all features down. */
  readonly levels: readonly EliminationLevel[];
  /** Absent if no level is within the cost limit. */
  readonly chosen?: EliminationLevel;
  /** The utility that the chosen level could lose and still be within the tolerance. */
  readonly slack?: number;
  /** The learner and settings with which the levels were scored. */
  readonly config: LearnerConfig;
}

export interface SelectionResult {
  /** Absent if no candidate within the cost limit got a score. */
  readonly selected?: ScoredCandidate;
  /** Present if a budget ended the search. */
  readonly stoppedBy?: StopReason;
  readonly elimination?: Elimination;
}
