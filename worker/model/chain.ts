// A model is a chain of steps. Each receives the columns and the current prediction, and either adds columns or
// replaces the prediction. A new kind of step needs a member of `ModelStep` and a case in `createStepRunner`.
import type { Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { ChainPrediction, ChainState, StepRunner } from './chain-state.ts';
import { createLearnedStepRunner, type LearnedStep } from './learned.ts';
import { runStageStep, type StageStep } from './stage-steps.ts';

/** JSON data that may contain typed arrays at any depth. */
export type ModelStep = LearnedStep | StageStep;

export type Chain = (data: Dataset, withProbabilities: boolean) => Promise<ChainPrediction>;

function createStepRunner(step: ModelStep): StepRunner | Promise<StepRunner> {
  switch (step.kind) {
    case 'learned':
      return createLearnedStepRunner(step);
    case 'votes':
    case 'seeds':
    case 'chunks':
    case 'stack':
    case 'rules':
    case 'threshold':
      return (state) => runStageStep(step, state);
    default:
      throw new InputError(
        `The model has a step of a newer kind, "${(step as ModelStep).kind}". Upgrade featfarm.`,
      );
  }
}

export async function createChain(steps: readonly ModelStep[]): Promise<Chain> {
  const runners: StepRunner[] = [];
  for (const step of steps) runners.push(await createStepRunner(step));
  const lastLearnedIndex = steps.findLastIndex(({ kind }) => kind === 'learned');
  const needsProbabilities = (index: number, isRequested: boolean): boolean =>
    (index === lastLearnedIndex && isRequested) || ['votes', 'threshold'].includes(steps[index + 1]?.kind);
  return async (data, withProbabilities) => {
    let state: ChainState = { data };
    for (const [index, runStep] of runners.entries())
      state = await runStep(state, needsProbabilities(index, withProbabilities));
    return withProbabilities ? state.prediction! : { ...state.prediction!, probabilities: undefined };
  };
}
