// What `select`, `tune` and `evaluate` each compute: a final candidate, and its assessment.
import { assessCandidate, type Assessment, type AssessmentInput } from '../assessment/assess.ts';
import { computeImportance } from '../assessment/importance.ts';
import { compareWithKnn } from '../assessment/knn-comparison.ts';
import { searchOuterFolds } from '../assessment/nested.ts';
import { CrossValidator, type Recorder } from '../evaluation/cross-validator.ts';
import { toCandidate, type RunContext } from '../evaluation/run-context.ts';
import type { Command, Plan } from '../planning/plan.ts';
import { runSelection } from '../selection/run-selection.ts';
import { runTuning } from '../tuning/tune-settings.ts';

type CommandInput = Pick<AssessmentInput, 'partition' | 'foldNames' | 'withPredictions'>;
type CommandHandler = (
  context: RunContext<Plan>,
  input: CommandInput,
  recorder: Recorder,
) => Promise<Assessment>;

const executeSelect: CommandHandler = async (context, input, recorder) => {
  const searchPlan = context.plan.search!;
  const validator = await CrossValidator.create(context, input.partition, recorder);
  const [{ selected, stoppedBy, elimination, frontier }, outerFolds] = await Promise.all([
    runSelection(validator, searchPlan),
    searchOuterFolds(
      context,
      input.partition.rows,
      async (inner) => (await runSelection(inner, searchPlan)).selected,
    ),
  ]);
  // A corpus's refits are slow, so they are skipped if the time budget or the user ended the search.
  const shouldComputeImportance =
    !context.data.sentences || stoppedBy === undefined || stoppedBy === 'evaluations';
  const [assessment, importance, knnWarnings = []] = await Promise.all([
    assessCandidate(context, {
      ...input,
      candidate: selected,
      isSelected: true,
      validator,
      elimination,
      outerFolds,
    }),
    shouldComputeImportance ? computeImportance(validator, selected, searchPlan.fixed) : undefined,
    elimination && compareWithKnn(validator, elimination),
  ]);
  const findings = {
    ...assessment.findings,
    ...importance,
    warnings: [...assessment.findings.warnings, ...knnWarnings],
    stoppedBy,
    bestPerSize: frontier.map((candidate) => validator.describeCandidate(candidate)),
  };
  return { ...assessment, findings };
};

const executeTune: CommandHandler = async (context, input, recorder) => {
  const validator = await CrossValidator.create(context, input.partition, recorder);
  const [candidate, outerFolds] = await Promise.all([
    runTuning(validator),
    searchOuterFolds(context, input.partition.rows, runTuning),
  ]);
  return assessCandidate(context, { ...input, candidate, isSelected: true, validator, outerFolds });
};

const executeEvaluate: CommandHandler = async (context, input, recorder) => {
  const candidate = toCandidate(context.data, context.plan);
  const validator = input.partition.test
    ? undefined
    : await CrossValidator.create(context, input.partition, recorder);
  const assessment = await assessCandidate(context, { ...input, candidate, isSelected: false, validator });
  validator?.recordCandidate(validator.toScoredCandidate(candidate, assessment.rawEvaluation.training!));
  return assessment;
};

export const COMMAND_HANDLERS: Readonly<Record<Command, CommandHandler>> = {
  select: executeSelect,
  tune: executeTune,
  evaluate: executeEvaluate,
};
