// The `select` command's search: builds a SelectionContext on the farm, and runs the plan's strategy in it.
import type { Column } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import { TRAIN } from '../../shared/folds/split.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { scoreNoSkill } from '../evaluation/no-skill.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';
import { tuneSettings } from '../tuning/tune-settings.ts';
import { EvaluationBudget } from './budget.ts';
import { ExactEvaluator } from './exact-evaluation.ts';
import { createFeatureRanker, createMoveEstimator } from './farm-estimators.ts';
import { findStrategy } from './find-strategy.ts';
import { Frontier } from './frontier.ts';
import { createRace } from './race/race.ts';
import type { SearchPlan } from './search-plan.ts';
import type { EvaluateBatch } from './searcher.ts';
import { createSearchSpace, type SearchSpace } from './space.ts';
import { recordLevel, recordStep } from './step-records.ts';
import type { DataShape, SelectionContext, SelectionResult } from './strategy.ts';

export interface Selection extends SelectionResult {
  readonly selected: ScoredCandidate;
  /** The best candidate at each cost, by ascending cost, including those above the limit. */
  readonly frontier: readonly ScoredCandidate[];
}

/** A race's first round tests about this many rows, in at most this fraction of the folds. */
const FIRST_ROUND_ROWS = 1000;
const MAX_FIRST_ROUND_FRACTION = 0.3;

function isConstant(column: Column, { rows, fullSplit }: CrossValidator): boolean {
  if (column.kind === 'sparse') {
    const cells = column.numbers.filter((_, index) => fullSplit[column.rows[index]] === TRAIN);
    return (
      cells.length === 0 || (cells.length === rows.length && cells.every((cell) => Object.is(cell, cells[0])))
    );
  }
  const cells: ArrayLike<number> = column.kind === 'symbolic' ? column.codes : column.numbers;
  return rows.every((row) => Object.is(cells[row], cells[rows[0]]));
}

/** `space` without the units that are constant in the training rows. */
function dropConstantUnits(space: SearchSpace, validator: CrossValidator): SearchSpace {
  // Only a fold's dataset has the stage columns filled.
  const { columns } = validator.folds[0].data;
  const units = space.units.filter(
    (unit) => !unit.every((feature) => isConstant(columns[feature], validator)),
  );
  if (units.length + space.fixed.length > 0) return { ...space, units };
  throw new InputError('All features are constant in the training rows, so there is nothing to select');
}

function describeData({ context: { data }, rows, folds }: CrossValidator): DataShape {
  const classCounts = new Uint32Array(data.target.kind === 'symbolic' ? data.target.size : 1);
  if (data.target.kind === 'symbolic') for (const row of rows) classCounts[data.target.codes[row]]++;
  return {
    isCorpus: data.sentences !== undefined,
    foldCount: folds.length,
    datasetRowCount: data.rows,
    trainingRowCount: rows.length,
    minorityRowCount: rows.length - Math.max(...classCounts),
  };
}

function createFarmRace(validator: CrossValidator, evaluateBatch: EvaluateBatch): EvaluateBatch {
  const { folds, rows } = validator;
  return createRace({
    foldCount: folds.length,
    firstRoundFoldCount: Math.ceil(
      folds.length * Math.min(FIRST_ROUND_ROWS / rows.length, MAX_FIRST_ROUND_FRACTION),
    ),
    evaluateBatch,
    evaluateOnFolds: (candidates, indexes) =>
      validator.computeUtilities(
        candidates,
        indexes.map((index) => folds[index]),
        folds.length,
      ),
  });
}

function createSelectionContext(validator: CrossValidator, plan: SearchPlan): SelectionContext {
  const { context, metric, folds, featureNames } = validator;
  const { learner, settings, features, grid = [], seed } = context.plan;
  const space = dropConstantUnits(createSearchSpace(plan, features, featureNames), validator);
  const frontier = new Frontier(space);
  const budget = new EvaluationBudget(plan.maxEvaluations);
  const exactEvaluator = new ExactEvaluator(validator, frontier, plan.tieBreak);
  const evaluateExactly: EvaluateBatch = (candidates) => exactEvaluator.evaluateBatch(candidates);
  return {
    plan,
    space,
    metric,
    config: { learner, settings },
    isFitExpensive: context.evaluator.findLearner(learner).fitCost === 'high',
    grid,
    seed,
    dataShape: describeData(validator),
    frontier,
    moveEstimator: createMoveEstimator(validator),
    rankFeatures: createFeatureRanker(validator),
    evaluateBatch: budget.limitBatches(
      plan.race ? createFarmRace(validator, evaluateExactly) : evaluateExactly,
    ),
    evaluateFinal: (candidate) => exactEvaluator.evaluateFinal(candidate),
    async tuneSettings(candidate) {
      const tuned = await tuneSettings(validator, candidate);
      return tuned && (await evaluateExactly([tuned]))[0];
    },
    scoreNoSkill: () => scoreNoSkill(context, folds[0]),
    reportStep: (step) => recordStep(validator, step),
    reportLevel(level, config) {
      recordLevel(validator, level, config);
      budget.countEvaluation();
    },
  };
}

export async function runSelection(validator: CrossValidator, plan: SearchPlan): Promise<Selection> {
  const context = createSelectionContext(validator, plan);
  const { selected, ...result } = await findStrategy(plan.name).run(context);
  const frontier = context.frontier.listCandidates(Infinity);
  if (selected) return { ...result, selected, frontier };
  if (!result.stoppedBy || frontier.length === 0) throw validator.createNoScoreError();
  throw new InputError(
    `The budget of ${result.stoppedBy} was exhausted at ${frontier[0].features.length} features, above --max-features ${plan.maxFeatures}. Increase the budget, or search forward; the scores so far are cached.`,
  );
}
