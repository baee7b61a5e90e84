import type { PredictionSource } from '../worker/model/input.ts';
import { Model, type PredictOptions } from '../worker/model/model.ts';
import type { Predictions } from '../worker/model/predictions.ts';

/** Opens a model file, given its path or its bytes. */
export function loadModel(source: string | Uint8Array): Promise<Model> {
  return Model.load(source);
}

/** Predicts with a model, or with the model file at a path. */
export async function predict(
  source: PredictionSource,
  { model, ...options }: PredictOptions & { model: string | Model },
): Promise<Predictions> {
  return (typeof model === 'string' ? await loadModel(model) : model).predict(source, options);
}
