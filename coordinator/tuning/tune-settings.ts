// Tunes a learner's settings by progressive sampling of a search's training rows.
import { createHoldoutSplit, makeFolds } from '../../shared/folds/folds.ts';
import { makeSampler } from '../../shared/folds/samples.ts';
import { countRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import type { Candidate } from '../../shared/learners/candidate.ts';
import { toScore } from '../../shared/metrics/spec.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { getTargetDeviation } from '../../shared/tasks/residuals.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { createFold, type Fold } from '../evaluation/fold.ts';
import { prepareFold, prepareFolds, toCandidate } from '../evaluation/run-context.ts';
import { findBest, type ScoredCandidate } from '../evaluation/scored-candidate.ts';
import {
  listSampleSizes,
  runProgressiveSampling,
  type SamplingRound,
  type ScoreOnSample,
} from './progressive-sampling.ts';

/** Part of the id of every run with a grid: increment it with any change that can alter the tuned settings. */
export const TUNING_VERSION = 1;

const TEST_FRACTION = 0.2;
/** A fifth of the first sample holds about ten entities, which is too few to rank by, and prediction is cheap. */
const MIN_TEST_ROWS = 2000;
/** With fewer rows there is a single round, which cross-validates the entire grid. */
const MIN_SAMPLING_ROWS = 1000;
/** With fewer rows, the first entry of the grid is returned untested. */
const MIN_TUNING_ROWS = 10;

/** Per round, a function that creates its folds. */
async function planRounds({ context, rows, folds }: CrossValidator): Promise<(() => Fold[])[]> {
  const { data, plan } = context;
  if (rows.length < MIN_TUNING_ROWS) return [];
  if (rows.length < MIN_SAMPLING_ROWS) {
    const foldCount = Math.min(rows.length < 100 ? 10 : rows.length < 500 ? 5 : 2, folds.length);
    const roundFolds = await prepareFolds(context, makeFolds(data, rows, foldCount, plan.seed));
    return [() => roundFolds];
  }
  const fullFold = await prepareFold(context, data, createHoldoutSplit(data, rows, TEST_FRACTION, plan.seed));
  const sampleSplit = makeSampler(data, fullFold.split.bytes, plan.seed);
  return listSampleSizes(Math.floor(rows.length * (1 - TEST_FRACTION))).map((size) => () => [
    createFold(fullFold.data, sampleSplit(size, Math.max(MIN_TEST_ROWS, Math.floor(size * TEST_FRACTION)))),
  ]);
}

/** `candidate` with the best settings of the plan's grid; undefined if all of them failed. */
export async function tuneSettings(
  validator: CrossValidator,
  { learner, features }: Candidate,
): Promise<Candidate | undefined> {
  const { metric, recorder, context } = validator;
  // The survival bins have a fixed minimum width, so a score in the target's unit is standardized.
  const scoreUnit = metric.scale === 'target' ? getTargetDeviation(context.data) : 1;
  const rounds = (await planRounds(validator)).map((createFolds): ScoreOnSample => async (grid) => {
    const folds = createFolds();
    const utilities = await validator.computeUtilities(
      grid.map((settings) => ({ learner, features, settings })),
      folds,
    );
    const getMeanRowCount = (role: number): number =>
      Math.round(mean(folds.map(({ split }) => countRows(split.bytes, role))));
    return {
      trainRows: getMeanRowCount(TRAIN),
      testRows: getMeanRowCount(TEST),
      utilities: utilities.map((foldUtilities) => foldUtilities && mean(foldUtilities) / scoreUnit),
    };
  });
  const recordRound = ({ trainRows, testRows, entrantCount, survivors, runnersUp }: SamplingRound): void =>
    recorder?.recordStep({
      action: 'round',
      trainRows,
      testRows,
      entrants: entrantCount,
      survivors: survivors.length,
      leader: survivors[0].settings,
      sampleScore: toScore(metric, survivors[0].utility * scoreUnit),
      runnersUp: runnersUp.map(({ settings, utility }) => ({
        settings,
        sampleScore: toScore(metric, utility * scoreUnit),
      })),
    });
  const settings = await runProgressiveSampling(context.plan.grid ?? [], rounds, recordRound);
  return settings && { learner, features, settings };
}

/** The `tune` command's search. The initial settings are returned unless tuned ones cross-validate better. */
export async function runTuning(validator: CrossValidator): Promise<ScoredCandidate> {
  const { data, plan, evaluator } = validator.context;
  const evaluateCandidate = async (candidate?: Candidate): Promise<ScoredCandidate | undefined> => {
    const [scored] = candidate ? await validator.crossValidate([candidate]) : [];
    if (scored) validator.recordCandidate(scored);
    return scored;
  };
  const initial = toCandidate(data, plan);
  const scoredInitial = await evaluateCandidate(initial);
  // An expensive learner that fails with its initial settings is not tried on the whole grid.
  if (!scoredInitial && evaluator.findLearner(plan.learner).fitCost === 'high')
    throw validator.createNoScoreError();
  const best = findBest([scoredInitial, await evaluateCandidate(await tuneSettings(validator, initial))]);
  if (!best) throw validator.createNoScoreError();
  return best;
}
