import type { RunResult } from '../coordinator/assessment/result.ts';
import { prepareExperiment, runStages, type ExperimentResult } from '../coordinator/experiment/run.ts';
import type { Command } from '../coordinator/planning/plan.ts';
import { planRun } from '../coordinator/planning/run-input.ts';
import { executeRun } from '../coordinator/runs/run.ts';
import { readRun } from '../coordinator/runs/stored.ts';
import type { SearchName } from '../coordinator/selection/find-strategy.ts';
import type { Source } from '../shared/data/source.ts';
import { InputError } from '../shared/errors.ts';
import { isUserLearner } from '../shared/learners/user/reference.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { withSession } from './session.ts';
import {
  flattenSettings,
  getLearnerName,
  requireAllowedLearner,
  resolveExperimentLearners,
  type WithArguments,
} from './user-learner.ts';

export type SelectOptions = WithArguments<CommandOptions<'select'>> & { search?: SearchName };
export type TuneOptions = WithArguments<CommandOptions<'tune'>>;
export type EvaluateOptions = WithArguments<CommandOptions<'evaluate'>>;
export type ResumeOptions = CommandOptions<'resume'>;
export type ExperimentOptions = CommandOptions<'experiment'>;

export interface ResumeResult extends RunResult {
  /** Present if the run is a stage of an experiment. */
  readonly experiment?: ExperimentResult;
}

async function startRun(command: Command, source: Source, options: SelectOptions): Promise<RunResult> {
  const learner = options.learner && getLearnerName(options.learner);
  if (isUserLearner(learner) && (command === 'tune' || options.joint) && !options.grid)
    throw new InputError(`${learner} has no default grid. Specify --grid, such as max_depth=3,6,9`);
  return withSession(
    options,
    (learners) => planRun(command, source, { ...flattenSettings(options), learner, learners }),
    (session, input) => executeRun(session, input, source),
  );
}

/** Searches for the best feature subset. */
export function select(source: Source, options: SelectOptions = {}): Promise<RunResult> {
  return startRun('select', source, options);
}

/** Searches the learner's settings by wrapped progressive sampling. */
export function tune(source: Source, options: TuneOptions = {}): Promise<RunResult> {
  return startRun('tune', source, options);
}

/** Cross-validates one candidate; with `test` or `holdout`, trains it once and scores those rows. */
export function evaluate(source: Source, options: EvaluateOptions = {}): Promise<RunResult> {
  return startRun('evaluate', source, options);
}

/**
 * Resumes a run with its original data and options, and then runs the remaining stages of its experiment, if it has
 * one. For a finished run it returns the stored result.
 */
export function resume(options: ResumeOptions = {}): Promise<ResumeResult> {
  return withSession(
    options,
    async (learners) => {
      const input = readRun(options);
      requireAllowedLearner(input.plan.learner, learners, `Run ${input.id}`);
      if (input.origin.experiment) resolveExperimentLearners(input.origin.experiment, learners);
      return Promise.resolve(input);
    },
    async (session, input) => {
      const result = await executeRun(session, input);
      const { experiment, argv } = input.origin;
      return experiment
        ? {
            ...result,
            experiment: await runStages(
              session,
              await prepareExperiment(experiment, options.onProgress, session.learners),
              argv,
            ),
          }
        : result;
    },
  );
}

/** Runs the stages that a YAML file describes. Each is an ordinary run, so a repeat continues the work. */
export function experiment(path: string, options: ExperimentOptions = {}): Promise<ExperimentResult> {
  return withSession(
    options,
    async (learners) => {
      // The YAML parser takes longer to load than a small search takes to run.
      const { readExperiment } = await import('../coordinator/experiment/file.ts');
      return prepareExperiment(
        resolveExperimentLearners(await readExperiment(path, options.data), learners),
        options.onProgress,
        learners,
      );
    },
    (session, prepared) => runStages(session, prepared, options.argv),
  );
}
