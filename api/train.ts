import { checkDestination } from '../coordinator/planning/destination.ts';
import type { TrainingSource } from '../coordinator/planning/read.ts';
import { planTraining } from '../coordinator/planning/training.ts';
import { loadRunSelection } from '../coordinator/runs/stored-selection.ts';
import { needsFarm, prepareTraining } from '../coordinator/runs/training.ts';
import { InputError } from '../shared/errors.ts';
import { findLearner } from '../shared/learners/index.ts';
import { isUserLearner } from '../shared/learners/user/reference.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { resolveCandidate } from '../shared/stages/fill.ts';
import { fitModel } from '../worker/model/fit.ts';
import { Model } from '../worker/model/model.ts';
import { withSession } from './session.ts';
import { getLearnerName } from './user-learner.ts';

export type TrainOptions = CommandOptions<'train'>;

function createUserLearnerError(learner: string): InputError {
  return new InputError(
    `train cannot serialize ${learner}: model files contain no code. Fit the estimator on the columns that \`select --out FILE\` writes, or in Python put featfarm.FeatureSelector in a Pipeline.`,
  );
}

/** Trains on all of `source`, and saves the model if `options.model` names a file. */
export async function train(source: TrainingSource, options: TrainOptions = {}): Promise<Model> {
  const { learner: learnerOption } = options;
  if (isUserLearner(learnerOption)) throw createUserLearnerError(getLearnerName(learnerOption));
  const runOptions = { ...options, learner: learnerOption };
  if (options.model !== undefined) await checkDestination(options.model, source, runOptions);
  const selection = options.run
    ? await loadRunSelection(source, runOptions).catch((error: unknown) => {
        throw error instanceof InputError && error.code === 'learner-not-named'
          ? createUserLearnerError("the run's learner")
          : error;
      })
    : undefined;
  const training = await planTraining(source, runOptions, selection);
  const { plan } = training;
  const { data, rules, threshold } = needsFarm(training)
    ? await withSession(
        { ...options, learner: training.baseLearner },
        () => Promise.resolve(),
        (session) => prepareTraining(training, session),
      )
    : await prepareTraining(training);
  const [learner, baseLearner] = [findLearner(plan.learner), findLearner(training.baseLearner)];
  const model = await fitModel({
    ...training,
    data,
    rules,
    threshold,
    positive: plan.positive,
    classWeight: plan.classWeight,
    learner,
    baseLearner,
    candidate: resolveCandidate(data, plan),
    stages: plan.stages ?? {},
  });
  if (options.model !== undefined) await model.save(options.model);
  return model;
}
