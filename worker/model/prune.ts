// A CRF has no weights for most rare values, and treats them as unseen. Removing them from its dictionaries changes no
// prediction, and makes the model file smaller and faster to load.
import { crf } from '../../shared/learners/crf.ts';
import type { CrfModel } from '../learners/crf/model.ts';
import type { ModelStep } from './chain.ts';
import type { LearnedStep } from './learned.ts';

type Dictionary = readonly string[];

/** Calls `visit` with the feature and the code of each value that has weights, in order. */
function forEachWeightedValue(step: LearnedStep, visit: (feature: number, code: number) => void): void {
  const { offsets, values } = step.state as CrfModel;
  let feature = 0;
  for (const value of values) {
    while (offsets[feature + 1] <= value) feature++;
    visit(feature, value - offsets[feature]);
  }
}

/** Features that share a dictionary, within a step or across steps, also share the pruned dictionary. */
export function pruneDictionaries(steps: readonly ModelStep[]): ModelStep[] {
  const isCrf = (step: ModelStep): step is LearnedStep =>
    step.kind === 'learned' && step.learner === crf.name;
  // A run's data may hold equal dictionaries as separate lists.
  const masksByJson = new Map<string, Uint8Array>();
  const masksByDictionary = new Map<Dictionary, Uint8Array>();
  const getUsageMask = (values: Dictionary): Uint8Array =>
    masksByDictionary.getOrInsertComputed(values, () =>
      masksByJson.getOrInsertComputed(JSON.stringify(values), () => new Uint8Array(values.length)),
    );
  for (const step of steps.filter(isCrf)) {
    const usageMasks = step.features.map(({ values }) => getUsageMask(values!));
    forEachWeightedValue(step, (feature, code) => (usageMasks[feature][code] = 1));
  }

  const prunedByMask = new Map<Uint8Array, { retainedValues: string[]; newCodes: number[] }>();
  const pruneDictionary = (values: Dictionary): { retainedValues: string[]; newCodes: number[] } => {
    const usageMask = getUsageMask(values);
    return prunedByMask.getOrInsertComputed(usageMask, () => {
      const retainedValues: string[] = [];
      return {
        retainedValues,
        newCodes: values.map((value, code) => (usageMask[code] ? retainedValues.push(value) - 1 : -1)),
      };
    });
  };
  return steps.map((step) => {
    if (!isCrf(step)) return step;
    const dictionaries = step.features.map(({ values }) => pruneDictionary(values!));
    const offsets = (step.state as CrfModel).offsets.slice();
    dictionaries.forEach(
      ({ retainedValues }, feature) => (offsets[feature + 1] = offsets[feature] + retainedValues.length),
    );
    const values: number[] = [];
    forEachWeightedValue(step, (feature, code) =>
      values.push(offsets[feature] + dictionaries[feature].newCodes[code]),
    );
    const features = step.features.map(({ name }, feature) => ({
      name,
      values: dictionaries[feature].retainedValues,
    }));
    return { ...step, features, state: { ...step.state, offsets, values: Uint32Array.from(values) } };
  });
}
