import type { ClassPrediction } from '../../../shared/data/prediction.ts';
import { listAllRows } from '../../../shared/folds/units.ts';
import type { KernelLearner } from '../learner.ts';
import type { CrfModel } from './model.ts';
import { tagRows } from './tag.ts';
import { trainCrf } from './train.ts';

export const crfLearner: KernelLearner<ClassPrediction> = {
  *evaluate({ data, train, test }, candidates, withProbabilities) {
    for (const candidate of candidates) {
      const columns = candidate.features.map((feature) => data.columns[feature]);
      yield tagRows(trainCrf(data, train, candidate), data, columns, test, withProbabilities);
    }
  },
  fit: trainCrf,
  predict: (model, _settings, data, withProbabilities) =>
    tagRows(model as CrfModel, data, data.columns, listAllRows(data), withProbabilities),
};
