// Implements the interfaces of estimators.ts with tasks on the farm.
import { createBlob } from '../../shared/data/pack.ts';
import { listAdjacentFeatures } from '../../shared/features/window.ts';
import { findRows, TRAIN } from '../../shared/folds/split.ts';
import { createCandidate, type Candidate } from '../../shared/learners/candidate.ts';
import { predictBaseline } from '../../shared/metrics/baseline.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { encodeResiduals } from '../../shared/tasks/residuals.ts';
import { memoizeByObject } from '../../shared/util/memoize.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import { chooseFinalTaskType, findTestRows, type Fold } from '../evaluation/fold.ts';
import { prepareFold } from '../evaluation/run-context.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';
import type { MoveEstimator, RankFeatures } from './estimators.ts';

/** Above this many cells, gains are estimated in GAIN_TASK_COUNT tasks instead of one. */
const MAX_SINGLE_TASK_CELLS = 1e6;
const GAIN_TASK_COUNT = 8;
const MAX_COLUMNS_PER_TASK = 4096;

/** Per fold, the encoded residuals of `base` or, if it has no features, of the no-skill baseline. */
async function computeResiduals(
  { context, folds, metric, deadline }: CrossValidator,
  base: Candidate,
): Promise<Uint8Array[]> {
  if (base.features.length === 0)
    return folds.map((fold) => {
      const [train, test] = [findRows(fold.split.bytes, TRAIN), findTestRows(fold)];
      return encodeResiduals(fold.data, test, predictBaseline(metric, fold.data, train, test.length, true));
    });
  const [type, options] = [chooseFinalTaskType(context.data), { ...UNCOUNTED_OPTIONS, deadline }];
  if (type === 'summary')
    return (await context.evaluator.runOnFolds({ type: 'residuals' }, base, folds, options)).map(
      ({ residuals }) => residuals,
    );
  // The predictions are probably cached, so encoding them here saves the fits.
  const results = await context.evaluator.runOnFolds({ type }, base, folds, options);
  return results.map(({ fold, prediction }) => encodeResiduals(fold.data, findTestRows(fold), prediction));
}

async function estimateGains(
  validator: CrossValidator,
  base: Candidate,
  units: readonly (readonly number[])[],
): Promise<number[]> {
  const { evaluator, data } = validator.context;
  const attachment = createBlob(Buffer.concat(await computeResiduals(validator, base)));
  const features = units.flat();
  const minTaskCount = data.rows * features.length > MAX_SINGLE_TASK_CELLS ? GAIN_TASK_COUNT : 1;
  const columnsPerTask = Math.min(Math.ceil(features.length / minTaskCount), MAX_COLUMNS_PER_TASK);
  const fits = range(Math.ceil(features.length / columnsPerTask)).map((task) => ({
    candidate: {
      learner: base.learner,
      features: features.slice(task * columnsPerTask, (task + 1) * columnsPerTask),
      settings: {},
    },
    fold: validator.folds[0],
  }));
  const task = { type: 'gains', linear: evaluator.findLearner(base.learner).isLinear } as const;
  const results = await evaluator.runFits(task, fits, {
    ...UNCOUNTED_OPTIONS,
    attachment,
    deadline: validator.deadline,
  });
  const featureGains = results.flatMap(({ gains }) => [...gains]);
  let offset = 0;
  return units.map(({ length }) => Math.max(...featureGains.slice(offset, (offset += length))));
}

/** Per feature of `candidate`, its utility on each fold without that feature, estimated from one fit per fold. */
export async function estimateAblations(
  { context, folds, metric }: CrossValidator,
  candidate: Candidate,
  deadline?: AbortSignal,
): Promise<number[][]> {
  const results = await context.evaluator.runOnFolds({ type: 'ablation' }, candidate, folds, {
    ...UNCOUNTED_OPTIONS,
    deadline,
  });
  return candidate.features.map((_, index) => results.map(({ scores }) => toUtility(metric, scores[index])));
}

async function measureGains(
  validator: CrossValidator,
  base: ScoredCandidate,
  units: readonly (readonly number[])[],
): Promise<number[]> {
  const candidates = units.map((unit) =>
    createCandidate(
      base,
      [...base.features, ...unit].sort((a, b) => a - b),
    ),
  );
  const utilities = await validator.computeUtilities(candidates, validator.folds);
  return utilities.map((foldUtilities) => (foldUtilities ? mean(foldUtilities) - base.utility : -Infinity));
}

export function createMoveEstimator(validator: CrossValidator): MoveEstimator {
  const { context, featureNames } = validator;
  const common: MoveEstimator = { estimateGains: (base, units) => estimateGains(validator, base, units) };
  if (!context.data.sentences)
    return {
      ...common,
      estimateLosses: async (base) =>
        (await estimateAblations(validator, base, validator.deadline)).map(
          (foldUtilities) => base.utility - mean(foldUtilities),
        ),
    };
  // A corpus's features are so redundant that an ablation without a refit overstates each one's loss. They can also
  // help in ways that residuals do not show, which adjacency and exact measurement find.
  const indexByName = new Map(featureNames.map((name, feature) => [name, feature]));
  return {
    ...common,
    findAdjacent: (feature) =>
      listAdjacentFeatures(featureNames[feature]).flatMap((name) => indexByName.get(name) ?? []),
    // Measuring every unit is cheap only if the learner's candidates share work.
    measureGains:
      context.evaluator.findLearner(context.plan.learner).bundleCandidates &&
      ((base, units) => measureGains(validator, base, units)),
  };
}

/** The first ranking ignores the deadline, so that elimination always has a result. */
export function createFeatureRanker({ context, folds, fullSplit, metric }: CrossValidator): RankFeatures {
  let fullFold: Fold | undefined;
  return async (config, subsets) => {
    const deadline = fullFold && context.deadline;
    fullFold ??= await prepareFold(context, context.data, fullSplit);
    // Folds with the same subset get the same candidate object, whose cache key is then computed once.
    const getCandidate = memoizeByObject((features: readonly number[]) => createCandidate(config, features));
    const fits = [...folds, fullFold].map((fold, index) => ({
      fold,
      candidate: getCandidate(subsets[index]),
    }));
    const results = await context.evaluator.runFits({ type: 'importances' }, fits, { deadline });
    const summaries = results.slice(0, -1).map(({ test }) => test!);
    return {
      importances: results.map(({ importances }) => importances),
      foldUtilities: summaries.map(({ score }) => toUtility(metric, score)),
      foldFigures: summaries.map(({ figures }) => figures),
    };
  };
}
