// Runs an experiment's stages, passing each the best candidates of the stages that it depends on.
import { existsSync } from 'node:fs';
import type { EvaluationCounts } from '../../shared/diagnostics/progress.ts';
import { InputError } from '../../shared/errors.ts';
import type { LoadedDataset } from '../../shared/io/types.ts';
import type { BaseModelOptions } from '../../shared/options/learning.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { RunResult } from '../assessment/result.ts';
import type { Experiment, ExperimentRun } from '../planning/experiment.ts';
import { mergeLearnerOptions } from '../planning/learner.ts';
import type { RunOptions } from '../planning/options.ts';
import { readData, reportDataSummary } from '../planning/read.ts';
import { planData, planRun } from '../planning/run-input.ts';
import type { Session } from '../runs/attempt.ts';
import { executeRun } from '../runs/run.ts';
import { findStrategy } from '../selection/find-strategy.ts';

export interface StageResult
  extends RunResult, Pick<ExperimentRun, 'name' | 'label' | 'heading' | 'reference'> {}

export interface ExperimentResult {
  readonly title?: string;
  /** The source of the stages' reference scores. */
  readonly reference: string;
  readonly stages: readonly StageResult[];
  readonly evaluations: EvaluationCounts;
}

interface PreparedExperiment {
  readonly experiment: Experiment;
  readonly loaded: LoadedDataset;
}

/** Bounds memory use: each stage of a batch holds a copy of the data. */
const MAX_BATCH_SIZE = 8;

type StageCandidates = Map<string, Pick<RunResult, 'learner' | 'features' | 'settings' | 'task'>>;

function resolveStageOptions(
  { read, dev, test }: Experiment,
  stage: ExperimentRun,
  candidates: StageCandidates,
): RunOptions {
  const { command, from, options } = stage;
  const baseCandidate = from === undefined ? undefined : candidates.get(from)!;
  // Explicit settings are excluded from tuning, so a stage that tunes must not inherit them.
  const isTuning =
    command === 'tune' || options.joint || (options.search && findStrategy(options.search).searchesGrid);
  const learnerOptions = baseCandidate
    ? mergeLearnerOptions(isTuning ? { ...baseCandidate, settings: {} } : baseCandidate, options)
    : options;
  const getBaseModel = (name?: string): BaseModelOptions | undefined =>
    name === undefined ? undefined : candidates.get(name);
  const baseModels = { chunker: getBaseModel(stage.chunker), firstStage: getBaseModel(stage.firstStage) };
  return { ...read, dev, test, ...options, ...learnerOptions, ...baseModels, comparesRuns: true };
}

function checkBaseModels(
  { chunker, firstStage }: ExperimentRun,
  candidate: { learner: string; task?: string },
  candidates: StageCandidates,
): void {
  for (const [name, task] of [[chunker, 'chunking'] as const, [firstStage, candidate.task] as const]) {
    if (name === undefined) continue;
    const baseModel = candidates.get(name)!;
    if (baseModel.learner !== candidate.learner || baseModel.task !== task)
      throw new InputError(
        `"${name}" must have the learner ${candidate.learner} and the task ${task ?? 'one-step'}`,
      );
  }
}

/** Runs `operation`, and adds the stage's name and line number to any InputError. */
async function withStageContext<Result>(
  { path }: Experiment,
  stage: ExperimentRun,
  operation: () => Promise<Result>,
): Promise<Result> {
  try {
    return await operation();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw InputError.atLine(path, stage.line, `in the stage "${stage.name}": ${error.message}`);
  }
}

/** Reads the data and plans every stage, so that an error in any stage is reported before the first one runs. */
export async function prepareExperiment(
  experiment: Experiment,
  onProgress: RunOptions['onProgress'],
  learners?: RunOptions['learners'],
): Promise<PreparedExperiment> {
  const { path, train, dev, test, read, stages } = experiment;
  const missingFile = [train, dev, test].find((file) => file !== undefined && !existsSync(file));
  if (missingFile)
    throw new InputError(
      `${path} needs ${missingFile}, which does not exist. --data sets the data directory.`,
    );
  const presets = new Set(stages.map(({ options }) => options.preset));
  if (presets.size > 1 && !read.featureSet)
    throw new InputError(`${path} has stages with and without a preset, so "read" must name the featureSet`);
  const loaded = await readData(train, { ...read, preset: stages[0].options.preset });
  reportDataSummary({ onProgress }, loaded);
  const candidates: StageCandidates = new Map();
  for (const stage of stages) {
    await withStageContext(experiment, stage, async () => {
      const options = { ...resolveStageOptions(experiment, stage, candidates), onProgress, learners };
      const { learner, features, settings, stages } = (await planData(stage.command, loaded, options)).plan;
      const plannedCandidate = { learner, features, settings, task: stages?.task };
      checkBaseModels(stage, plannedCandidate, candidates);
      candidates.set(stage.name, plannedCandidate);
    });
  }
  return { experiment, loaded };
}

/** One evaluation cannot saturate a farm, so consecutive, independent `evaluate` stages run concurrently as a batch. */
function groupIntoBatches(stages: readonly ExperimentRun[]): ExperimentRun[][] {
  const batches: ExperimentRun[][] = [];
  for (const stage of stages) {
    const batch = batches.at(-1);
    const canRunConcurrently = (other: ExperimentRun): boolean =>
      other.command === 'evaluate' && ![stage.from, stage.chunker, stage.firstStage].includes(other.name);
    if (stage.command === 'evaluate' && batch?.every(canRunConcurrently) && batch.length < MAX_BATCH_SIZE)
      batch.push(stage);
    else batches.push([stage]);
  }
  return batches;
}

export async function runStages(
  session: Session,
  { experiment, loaded }: PreparedExperiment,
  argv?: readonly string[],
): Promise<ExperimentResult> {
  const { title, reference, train, stages } = experiment;
  const results = new Map<string, StageResult>();
  const runStage = async (stage: ExperimentRun): Promise<void> => {
    const { name, label, heading } = stage;
    session.emit({ type: 'stage', name, number: stages.indexOf(stage) + 1, stages: stages.length });
    const input = await planRun(
      stage.command,
      train,
      { ...resolveStageOptions(experiment, stage, results), argv, learners: session.learners },
      loaded,
    );
    const result = await executeRun(session, {
      ...input,
      origin: { ...input.origin, experiment, stage: name },
    });
    results.set(name, { name, label, heading, reference: stage.reference, ...result });
  };
  for (const batch of groupIntoBatches(stages)) {
    // Every run of the batch must record its final status before the store closes.
    const outcomes = await Promise.allSettled(
      batch.map((stage) => withStageContext(experiment, stage, () => runStage(stage))),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
  const stageResults = stages.map(({ name }) => results.get(name)!);
  const countEvaluations = (kind: 'computed' | 'cached'): number =>
    sum(stageResults.map(({ evaluations }) => evaluations[kind]));
  return {
    title,
    reference,
    stages: stageResults,
    evaluations: { computed: countEvaluations('computed'), cached: countEvaluations('cached') },
  };
}
