// A model step that holds a trained learner's state.
import { mapCodes } from '../../shared/data/concat.ts';
import {
  createSymbolicColumn,
  type Column,
  type Dataset,
  type DenseColumn,
  type SymbolicColumn,
} from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import type { LearnerCandidate, Settings } from '../../shared/learners/candidate.ts';
import { findLearner } from '../../shared/learners/index.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { memoizeByObject } from '../../shared/util/memoize.ts';
import { loadLearner } from '../learners/index.ts';
import type { ModelState } from '../learners/learner.ts';
import type { StepRunner } from './chain-state.ts';

export interface LearnedStep {
  readonly kind: 'learned';
  readonly learner: string;
  /** The learner's version, which tells a later release how to read `state`. */
  readonly version: number;
  readonly settings: Settings;
  /** Empty for regression. */
  readonly classes: readonly string[];
  /** For a symbolic feature, `values` is its training dictionary. */
  readonly features: readonly { readonly name: string; readonly values?: readonly string[] }[];
  readonly state: ModelState;
}

/** Trains on all rows of `data`. */
export async function trainStep(
  data: Dataset,
  spec: LearnerSpec,
  candidate: LearnerCandidate,
): Promise<LearnedStep> {
  const state = await (await loadLearner(spec.name)).fit(data, listAllRows(data), candidate);
  const features = candidate.features.map((feature) => {
    const column = data.columns[feature];
    return { name: column.name, ...(column.kind === 'symbolic' && { values: column.values }) };
  });
  const { name: learner, version } = spec;
  const { settings } = candidate;
  return {
    kind: 'learned',
    learner,
    version,
    settings,
    classes: data.target.kind === 'symbolic' ? data.target.values : [],
    features,
    state,
  };
}

/** An indexed training dictionary. The cost of recoding a column depends on the input's dictionary, not on this one. */
class Vocabulary {
  private readonly codes = new Map<string, number>();
  /** The training values, followed by one sentinel for all unseen values. */
  private readonly values: readonly string[];
  /** A one-entry cache. Many features of one input have equal dictionaries, such as those of a window. */
  private lastTranslation = { values: [] as readonly string[], newCodes: new Uint32Array(0) };

  constructor(trainingValues: readonly string[]) {
    for (let code = 0; code < trainingValues.length; code++) this.codes.set(trainingValues[code], code);
    this.values = trainingValues.concat('\0unseen');
  }

  /** Memoized because the steps of a chain often read the same columns. */
  readonly recode = memoizeByObject((column: SymbolicColumn) =>
    mapCodes(column, this.getCodeMapping(column.values), this.values),
  );

  private getCodeMapping(values: readonly string[]): Uint32Array {
    const isCached =
      values === this.lastTranslation.values ||
      (values.length === this.lastTranslation.values.length &&
        values.every((value, code) => value === this.lastTranslation.values[code]));
    if (!isCached) {
      const newCodes = new Uint32Array(values.length);
      const unseenCode = this.values.length - 1;
      for (let code = 0; code < values.length; code++)
        newCodes[code] = this.codes.get(values[code]) ?? unseenCode;
      this.lastTranslation = { values, newCodes };
    }
    return this.lastTranslation.newCodes;
  }
}

const getVocabulary = memoizeByObject((values: readonly string[]) => new Vocabulary(values));

function recodeColumn(column: Column, values?: readonly string[]): Column {
  return column.kind !== 'symbolic' || !values ? column : getVocabulary(values).recode(column);
}

export async function createLearnedStepRunner(step: LearnedStep): Promise<StepRunner> {
  const spec = findLearner(step.learner);
  if (step.version > spec.version) {
    throw new InputError(`The model was trained by a newer ${spec.name} learner. Upgrade featfarm.`);
  }
  const learner = await loadLearner(spec.name);
  return async ({ data }, withProbabilities) => {
    const columnsByName = new Map(data.columns.map((column) => [column.name, column]));
    const columns = step.features.map(({ name, values }) => recodeColumn(columnsByName.get(name)!, values));
    const [{ name }, { classes }] = [data.target, step];
    const target: DenseColumn =
      classes.length > 0
        ? createSymbolicColumn(name, new Uint8Array(data.rows), classes)
        : { kind: 'numeric', name, numbers: new Float64Array(data.rows) };
    const prediction = await learner.predict(
      step.state,
      step.settings,
      { ...data, columns, target, weights: undefined },
      withProbabilities,
    );
    return { data, prediction: 'labels' in prediction ? { ...prediction, classes } : prediction };
  };
}
