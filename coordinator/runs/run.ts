// Starts a run, or resumes it by replaying its search over the cache.
import type { Source } from '../../shared/data/source.ts';
import type { FailedEvaluation, StepRecord } from '../../shared/diagnostics/progress.ts';
import { findLearner } from '../../shared/learners/index.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import {
  evaluateFinalCandidate,
  prepareFinalFolds,
  type FinalEvaluation,
} from '../assessment/final-evaluation.ts';
import { postProcess } from '../assessment/post-processing.ts';
import type { RunMetadata, RunResult } from '../assessment/result.ts';
import type { Recorder } from '../evaluation/cross-validator.ts';
import type { EvaluationResources } from '../evaluation/evaluator.ts';
import { partitionRows, type Partition } from '../evaluation/partition.ts';
import { createRunContext, toCandidate } from '../evaluation/run-context.ts';
import type { RunInput } from '../planning/run-input.ts';
import { BudgetExhaustedError } from '../selection/budget.ts';
import type { SearchPlan } from '../selection/search-plan.ts';
import type { Journal } from '../store/journal.ts';
import { readFinishedResult } from '../store/runs.ts';
import { runAttempt, type Session } from './attempt.ts';
import { COMMAND_HANDLERS } from './commands.ts';
import { describeNewRun } from './identity.ts';
import { writeOutputs } from './outputs.ts';

/** A run's result, and the evaluation that `--predictions` is written from. */
interface RunOutput {
  readonly result: RunResult;
  readonly evaluation?: FinalEvaluation;
}

const MAX_LISTED_FAILURES = 10;
/** Node's timers hold 31 bits of milliseconds. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function createDeadline(
  { accepted, maxSeconds }: SearchPlan,
  elapsedSeconds: number,
): AbortSignal | undefined {
  if (accepted !== undefined) return AbortSignal.abort(new BudgetExhaustedError('user'));
  if (maxSeconds === undefined) return undefined;
  const controller = new AbortController();
  const abortSearch = (): void => controller.abort(new BudgetExhaustedError('time'));
  const remainingMs = (maxSeconds - elapsedSeconds) * 1000;
  if (remainingMs <= 0) abortSearch();
  else if (remainingMs < MAX_TIMEOUT_MS) setTimeout(abortSearch, Math.ceil(remainingMs) + 1).unref();
  return controller.signal;
}

function describeRun(runId: string, { plan, data, origin }: RunInput): RunMetadata {
  return {
    run: runId,
    command: plan.command,
    target: data.target.name,
    guessedTarget: origin.guessedTarget,
    positive: plan.positive,
    metric: plan.metric,
    rows: data.rows,
  };
}

async function computeResult(
  session: Session,
  input: RunInput,
  partition: Partition,
  resources: EvaluationResources,
  journal: Journal,
): Promise<RunOutput> {
  const { plan, data, origin } = input;
  const steps: StepRecord[] = [];
  const recorder: Recorder = {
    recordEvaluation: (candidate, outcome) => journal.recordEvaluation(candidate, outcome),
    recordStep(step, triedMoves) {
      journal.recordStep(step, triedMoves);
      session.emit({ type: 'step', number: steps.push(step), step });
    },
  };
  const failures = { count: 0, first: [] as FailedEvaluation[] };
  const context = {
    ...createRunContext(resources, plan, data),
    deadline: mapOptional(plan.search, (search) => createDeadline(search, journal.seconds)),
    onFailure(failure: FailedEvaluation): void {
      if (failures.count++ >= MAX_LISTED_FAILURES) return;
      failures.first.push(failure);
      session.emit({ type: 'failure', failure });
    },
  };
  const commandInput = {
    partition,
    foldNames: origin.foldNames,
    withPredictions: origin.predictions !== undefined,
  };
  const { findings, evaluation } = await COMMAND_HANDLERS[plan.command](context, commandInput, recorder);
  const result = {
    ...describeRun(resources.runId, input),
    ...findings,
    warnings: [...origin.warnings, ...findings.warnings],
    evaluations: resources.meter.evaluations,
    seconds: journal.seconds,
    failures,
    steps,
  };
  return { result, evaluation };
}

/** A finished run's result never changes. Its predictions are evaluated again, since they may be requested only now. */
async function reuseStoredResult(
  storedResult: RunResult,
  input: RunInput,
  partition: Partition,
  resources: EvaluationResources,
): Promise<RunOutput> {
  const { computed, cached } = storedResult.evaluations;
  const result = {
    ...describeRun(resources.runId, input),
    ...storedResult,
    evaluations: { computed: 0, cached: computed + cached },
  };
  if (input.origin.predictions === undefined) return { result };
  const context = createRunContext(resources, input.plan, input.data);
  const folds = await prepareFinalFolds(context, partition);
  const rawEvaluation = await evaluateFinalCandidate(
    context,
    toCandidate(input.data, storedResult),
    folds,
    true,
  );
  return { result, evaluation: postProcess(context, rawEvaluation).evaluation };
}

/** `source` is needed for `--out` if the data came from memory and not from a file. */
export async function executeRun(session: Session, input: RunInput, source?: Source): Promise<RunResult> {
  const { connection } = session;
  const partition = partitionRows(input.plan, input);
  const newRun = describeNewRun(input, findLearner(input.plan.learner, session.learners), partition);
  const readStoredResult = (): Promise<RunResult | undefined> =>
    connection.read(() => readFinishedResult<RunResult>(connection.db, newRun.id));
  const produceOutput = (storedResult?: RunResult): Promise<RunOutput> =>
    runAttempt(session, newRun, (resources, journal) =>
      storedResult
        ? reuseStoredResult(storedResult, input, partition, resources)
        : computeResult(session, input, partition, resources, journal),
    );

  const earlierResult = await readStoredResult();
  let output = await produceOutput(earlierResult);
  // Concurrent attempts under a time budget can differ, and the first to finish defines the run's result.
  const firstResult = !earlierResult && output.result.stoppedBy === 'time' && (await readStoredResult());
  if (firstResult && firstResult.seconds !== output.result.seconds) output = await produceOutput(firstResult);
  const { result, evaluation } = output;
  await writeOutputs(session, input.origin, result, evaluation?.test ?? evaluation?.training, source);
  return result;
}
