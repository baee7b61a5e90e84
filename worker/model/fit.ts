// Fits the steps of a model: one for each stage that `fillStages` fills, in its order, and then the learner.
import { getLabels, type Dataset } from '../../shared/data/dataset.ts';
import { createLeadingSplit } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import type { Schema } from '../../shared/io/types.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { toChunkingDataset } from '../../shared/stages/columns.ts';
import { resolveCandidate } from '../../shared/stages/fill.ts';
import type { Rule } from '../../shared/stages/rules.ts';
import { mergeTrainingNames } from '../../shared/stages/seed-lists.ts';
import type { BaseModel, Stages } from '../../shared/stages/stages.ts';
import { parseTags, type Tag } from '../../shared/tags/schemes.ts';
import { withBalancedClasses } from '../../shared/targets/class-weights.ts';
import type { TaskRequest } from '../../shared/tasks/task.ts';
import type { ModelStep } from './chain.ts';
import { trainStep } from './learned.ts';
import { assembleModel, Model } from './model.ts';

export interface ModelPlan extends Pick<TaskRequest, 'threshold' | 'classWeight'> {
  /** The class that `threshold` applies to. */
  readonly positive?: string;
  /** Includes the stages' columns, computed with every row as a training row. */
  readonly data: Dataset;
  readonly schema: Schema;
  readonly learner: LearnerSpec;
  readonly candidate: LearnerCandidate;
  readonly stages: Stages;
  /** The learner of the stages' base models. */
  readonly baseLearner: LearnerSpec;
  readonly rules?: readonly Rule[];
  /** The features that the steps read from the input. */
  readonly inputs: readonly string[];
}

export async function fitModel(plan: ModelPlan): Promise<Model> {
  const { data, schema, learner, candidate, baseLearner, rules, inputs } = plan;
  const { seedLists = [], chunker, stack, votes } = plan.stages;
  const fitBaseModel = (trainingData: Dataset, model: BaseModel): Promise<ModelStep> =>
    trainStep(trainingData, baseLearner, resolveCandidate(trainingData, model));
  const parseClassTags = (): Tag[] => parseTags(getLabels(data).values);
  const steps: ModelStep[] = [];
  const fullTrainingSplit = createLeadingSplit(data.rows, data.rows);
  if (seedLists.length > 0)
    steps.push({
      kind: 'seeds',
      lists: seedLists.map((list) => mergeTrainingNames(data, list, fullTrainingSplit)),
    });
  if (chunker) steps.push(await fitBaseModel(toChunkingDataset(data), chunker), { kind: 'chunks' });
  if (stack) steps.push(await fitBaseModel(data, stack.first), { kind: 'stack', mode: stack.mode });
  if (votes) steps.push(await fitBaseModel(data, votes), { kind: 'votes', tags: parseClassTags() });
  steps.push(
    await trainStep(
      plan.classWeight ? withBalancedClasses(data, listAllRows(data)) : data,
      learner,
      candidate,
    ),
  );
  if (plan.threshold !== undefined)
    steps.push({ kind: 'threshold', positive: plan.positive!, threshold: plan.threshold });
  if (rules) steps.push({ kind: 'rules', rules, tags: parseClassTags() });
  return assembleModel(data, schema, inputs, steps);
}
