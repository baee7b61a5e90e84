// The state that is passed from one step of a model to the next.
import type { Dataset } from '../../shared/data/dataset.ts';
import type { ClassPrediction, NumberPrediction } from '../../shared/data/prediction.ts';

/** A class prediction for all rows, with the class name of each label code. */
export interface LabelledPrediction extends ClassPrediction {
  readonly classes: readonly string[];
}

export type ChainPrediction = LabelledPrediction | NumberPrediction;

export interface ChainState {
  /** Its target column is a placeholder. */
  readonly data: Dataset;
  readonly prediction?: ChainPrediction;
}

/** Runs one step. If `withProbabilities` is true, a prediction that it makes must include probabilities. */
export type StepRunner = (state: ChainState, withProbabilities: boolean) => ChainState | Promise<ChainState>;
