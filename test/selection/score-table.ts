// A SelectionContext that reads utilities from a table of synthetic scores, so that strategies run without a farm.
import {
  createScoredCandidate,
  findBest,
  type ScoredCandidate,
} from '../../coordinator/evaluation/scored-candidate.ts';
import { EvaluationBudget } from '../../coordinator/selection/budget.ts';
import { findStrategy } from '../../coordinator/selection/find-strategy.ts';
import { Frontier } from '../../coordinator/selection/frontier.ts';
import type { SearchPlan } from '../../coordinator/selection/search-plan.ts';
import type { EvaluateBatch, Step } from '../../coordinator/selection/searcher.ts';
import { countFeatures, type SearchSpace } from '../../coordinator/selection/space.ts';
import type {
  EliminationLevel,
  SelectionContext,
  SelectionResult,
} from '../../coordinator/selection/strategy.ts';
import { createCandidate, type Candidate } from '../../shared/learners/candidate.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { mean, range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';

export const CONFIG = { learner: 'table', settings: {} };
export const NO_EARLY_STOPPING = { minGain: 0, patience: Infinity };

/** A candidate's utility, its utilities per fold, or undefined for a failure. */
export type ScoreTable = (candidate: Candidate) => number | number[] | undefined;

export interface TableContext extends SelectionContext {
  readonly steps: Step[];
  readonly levels: EliminationLevel[];
  /** Every candidate that was cross-validated, in order. */
  readonly evaluated: Candidate[];
}

export type ContextOverrides = Partial<Omit<SelectionContext, 'plan'>> & { plan?: Partial<SearchPlan> };

/** The features 0 to `featureCount` - 1, each its own unit unless it is fixed. */
export function createSpace(featureCount: number, overrides: Partial<SearchSpace> = {}): SearchSpace {
  const { fixed = [] } = overrides;
  const units = range(featureCount).flatMap((feature) => (fixed.includes(feature) ? [] : [[feature]]));
  return { fixed, units, getCost: countFeatures, maxCost: featureCount, ...overrides };
}

/** Its estimates and importances are exact: they are differences of the table's utilities. */
export function createTableContext(
  table: ScoreTable,
  space: SearchSpace,
  overrides: ContextOverrides = {},
): TableContext {
  const plan: SearchPlan = {
    name: 'table',
    fixed: [],
    groups: [],
    maxFeatures: space.maxCost,
    minGain: 0.0005,
    patience: 3,
    oneSe: false,
    race: false,
    joint: false,
    population: 40,
    generations: 100,
    shortlist: 3,
    ...overrides.plan,
  };
  const { grid = [{}] } = overrides;
  const [frontier, budget] = [new Frontier(space), new EvaluationBudget(plan.maxEvaluations)];
  const [steps, levels, evaluated]: [Step[], EliminationLevel[], Candidate[]] = [[], [], []];
  const evaluateCandidate = (candidate: Candidate): ScoredCandidate | undefined => {
    evaluated.push(candidate);
    const utilities = table(candidate);
    const scored = utilities === undefined ? undefined : createScoredCandidate(candidate, [utilities].flat());
    if (scored) frontier.add(scored);
    return scored;
  };
  const evaluateBatch: EvaluateBatch = (candidates) => Promise.resolve(candidates.map(evaluateCandidate));
  const getFoldUtilities = (candidate: Candidate): number[] => [table(candidate) ?? -Infinity].flat();
  const getUtility = (base: Candidate, features: readonly number[]): number =>
    mean(
      getFoldUtilities(
        createCandidate(
          base,
          features.toSorted((a, b) => a - b),
        ),
      ),
    );
  const computeLosses = (base: Candidate): number[] =>
    base.features.map(
      (_, index) => getUtility(base, base.features) - getUtility(base, base.features.toSpliced(index, 1)),
    );
  const foldCount = getFoldUtilities(createCandidate(CONFIG, [0])).length;
  return {
    space,
    metric: findMetric('accuracy'),
    config: CONFIG,
    isFitExpensive: false,
    grid,
    seed: 1,
    dataShape: {
      isCorpus: false,
      foldCount,
      datasetRowCount: 100_000,
      trainingRowCount: 100_000,
      minorityRowCount: 50_000,
    },
    frontier,
    moveEstimator: {
      estimateGains: (base, units) =>
        Promise.resolve(
          units.map(
            (unit) => getUtility(base, [...base.features, ...unit]) - getUtility(base, base.features),
          ),
        ),
      estimateLosses: (base) => Promise.resolve(computeLosses(base)),
    },
    rankFeatures(config, subsets) {
      const candidates = subsets.map((subset) => createCandidate(config, subset));
      const foldUtilities = range(foldCount).map((fold) => getFoldUtilities(candidates[fold])[fold]);
      return Promise.resolve({
        importances: candidates.map(computeLosses),
        foldUtilities,
        foldFigures: foldUtilities.map(() => ({})),
      });
    },
    evaluateBatch: budget.limitBatches(evaluateBatch),
    evaluateFinal: (candidate) => Promise.resolve(evaluateCandidate(candidate)!),
    tuneSettings: async (candidate) =>
      findBest(await evaluateBatch(grid.map((settings) => ({ ...candidate, settings })))),
    scoreNoSkill: () => ({ score: 0, figures: {} }),
    reportStep: (step) => steps.push(step),
    reportLevel(level) {
      levels.push(level);
      budget.countEvaluation();
    },
    ...overrides,
    plan,
    steps,
    levels,
    evaluated,
  };
}

/** Runs the registered strategy `name` on `table`. */
export async function runStrategy(
  name: string,
  table: ScoreTable,
  space: SearchSpace,
  overrides?: ContextOverrides,
): Promise<TableContext & SelectionResult> {
  const context = createTableContext(table, space, overrides);
  return { ...context, ...(await findStrategy(name).run(context)) };
}

export function toBitmask(features: readonly number[]): number {
  return sum(features.map((feature) => 2 ** feature));
}

/** Per subset bitmask, a utility made of main effects and strong pairwise interactions. */
export function createInteractingScores(featureCount: number, seed: number): number[] {
  const random = createRandom(seed);
  const effects = range(featureCount).map((a) =>
    range(featureCount).map((b) => (a === b ? random() : (random() - 0.55) / 2)),
  );
  return range(2 ** featureCount).map((bitmask) => {
    const features = range(featureCount).filter((feature) => bitmask & (1 << feature));
    return Number(sum(features.flatMap((a) => features.map((b) => effects[a][b]))).toFixed(9));
  });
}

/** Each of `relevantFeatures` gains 0.1 and each other feature loses 0.01. Every subset has its own noise below 0.004. */
export function createAdditiveTable(
  relevantFeatures: readonly number[],
  seed: number,
): (candidate: Candidate) => number {
  return ({ features }) => {
    const noise = createRandom(seed + toBitmask(features))() * 0.004;
    return sum(features.map((feature) => (relevantFeatures.includes(feature) ? 0.1 : -0.01))) + noise;
  };
}

/** A subset's utility is the sum of its features' `gains`. */
export function createSumTable(gains: readonly number[]): (candidate: Candidate) => number {
  return ({ features }) => sum(features.map((feature) => gains[feature]));
}

/** Each step as its action and the features that it moved, such as `add 1,2`. */
export function formatSteps(steps: readonly Step[]): string[] {
  return steps.map(({ action, moved }) => (moved ? `${action} ${moved.join()}` : action));
}
