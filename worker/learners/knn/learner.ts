import type { Dataset } from '../../../shared/data/dataset.ts';
import type { Prediction } from '../../../shared/data/prediction.ts';
import type { LearnerCandidate, Settings } from '../../../shared/learners/candidate.ts';
import { groupIntoBatches, toSingletonBatch, type Batch } from '../../../shared/learners/knn/batches.ts';
import { applyDefaults, type KnnSettings } from '../../../shared/learners/knn/settings.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import type { KernelLearner, ModelState, TrainTestSplit } from '../learner.ts';
import { BatchPredictor } from './batch-predictor.ts';
import { IgTree } from './igtree.ts';
import { createKernel, scratchKernel, type Kernel } from './kernel.ts';
import { restoreRows, storeRows } from './model.ts';
import { createSearchIndex, planSearches } from './plan.ts';
import { computeImportances } from './relief.ts';
import { getTargets, type Queries, type Targets, type Training } from './training.ts';
import { createVoter, type Voter } from './votes.ts';

/** A model with fewer cells is re-indexed on each call, which is fast and avoids a dedicated kernel instance. */
const MIN_CELLS_FOR_CACHED_INDEX = 4000;

interface Predictor {
  /** `voters` lists the candidates of each of the batch's subsets. */
  predict(queries: Queries, voters: readonly (readonly Voter[])[]): void;
}

function createPredictor(kernel: Kernel, training: Training, batch: Batch, settings: KnnSettings): Predictor {
  return settings.algorithm === 'igtree'
    ? new IgTree(training, batch.base, settings)
    : new BatchPredictor(createSearchIndex(kernel, training, batch, settings), getTargets(training));
}

function* evaluate(
  split: TrainTestSplit,
  candidates: readonly LearnerCandidate[],
  includeProbabilities: boolean,
): Generator<Prediction> {
  const getSettings = (candidateIndex: number): KnnSettings =>
    applyDefaults(candidates[candidateIndex].settings);
  const pendingPredictions = new Map<number, Prediction>();
  const registerVoter = (candidateIndex: number): Voter => {
    const voter = createVoter(getTargets(split), split, getSettings(candidateIndex), includeProbabilities);
    pendingPredictions.set(candidateIndex, voter.prediction);
    return voter;
  };
  let nextIndex = 0;
  for (const fullBatch of groupIntoBatches(candidates)) {
    const settings = getSettings(fullBatch.subsets[0].candidateIndices[0]);
    for (const batch of planSearches(split, fullBatch, settings, includeProbabilities)) {
      const voters = batch.subsets.map((subset) => subset.candidateIndices.map(registerVoter));
      createPredictor(scratchKernel, split, batch, settings).predict(split, voters);
      for (
        let prediction;
        (prediction = pendingPredictions.get(nextIndex));
        pendingPredictions.delete(nextIndex++)
      )
        yield prediction;
    }
  }
}

/** The state cached with a model object between calls, for the settings serialised in `settingsKey`. */
interface LoadedModel {
  readonly settingsKey: string;
  readonly training: Training;
  readonly targets: Targets;
  predictor?: Predictor;
}

const loadedModels = new WeakMap<ModelState, LoadedModel>();

function predict(
  model: ModelState,
  resolvedSettings: Settings,
  data: Dataset,
  includeProbabilities: boolean,
): Prediction {
  const [settingsKey, settings] = [JSON.stringify(resolvedSettings), applyDefaults(resolvedSettings)];
  let loadedModel = loadedModels.get(model);
  if (loadedModel?.settingsKey !== settingsKey) {
    const training = restoreRows(model, data);
    loadedModels.set(model, (loadedModel = { settingsKey, training, targets: getTargets(training) }));
  }
  const { training, targets } = loadedModel;
  const buildPredictor = (kernel: Kernel): Predictor =>
    createPredictor(
      kernel,
      training,
      toSingletonBatch({ features: range(data.columns.length), candidateIndices: [0] }),
      settings,
    );
  const shouldCacheIndex = training.train.length * data.columns.length >= MIN_CELLS_FOR_CACHED_INDEX;
  const predictor = shouldCacheIndex
    ? (loadedModel.predictor ??= buildPredictor(createKernel()))
    : buildPredictor(scratchKernel);
  const queries = { data, test: new Uint32Array(data.rows).map((_, row) => row) };
  const voter = createVoter(targets, queries, settings, includeProbabilities);
  predictor.predict(queries, [[voter]]);
  return voter.prediction;
}

export const learner: KernelLearner = {
  evaluate,
  fit: (data, train, candidate) => storeRows(data, train, candidate.features),
  predict,
  explain(split, candidate, includeProbabilities) {
    const [prediction] = evaluate(split, [candidate], includeProbabilities);
    return {
      prediction,
      importances: computeImportances(split, candidate.features),
    };
  },
};
