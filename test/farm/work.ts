// Builds work for a farm, and computes its expected scores.
import type { Dispatcher, Work } from '../../coordinator/farm/dispatcher.ts';
import type { Dataset } from '../../shared/data/dataset.ts';
import { createBlob, packDataset } from '../../shared/data/pack.ts';
import type { ClassPrediction } from '../../shared/data/prediction.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { findRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { findMetric, scorePrediction } from '../../shared/metrics/metrics.ts';
import type { Assignment } from '../../shared/protocol/messages.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import type { Outcome, TaskRequest, TaskType } from '../../shared/tasks/task.ts';
import { loadLearner } from '../../worker/learners/index.ts';
import type { KernelLearner } from '../../worker/learners/learner.ts';
import { listLearnerOffers } from '../../worker/runtime/offers.ts';

export type WorkSpec = Omit<Work, 'onOutcome'>;

/** A summary that passes the coordinator's validation. */
export const EMPTY_SUMMARY = '{"confusion":[]}';

export function createRequest(metricName: string, type: TaskType = 'score'): TaskRequest {
  return { type, metric: findMetric(metricName) };
}

export function parseCandidates({ candidates }: Assignment): LearnerCandidate[] {
  return JSON.parse(candidates) as LearnerCandidate[];
}

export function createSingleFeatureCandidates(candidateCount: number): LearnerCandidate[] {
  return range(candidateCount).map((column) => ({ features: [column], settings: { C: 1 } }));
}

/** Returns one work spec per fold, each with the same `candidates`. */
export function createFoldWork(
  data: Dataset,
  foldCount: number,
  candidates: LearnerCandidate[],
  overrides: Partial<WorkSpec> = {},
): WorkSpec[] {
  const dataset = packDataset(data);
  const commonFields = {
    dataset,
    candidates,
    learner: 'maxent',
    fingerprint: listLearnerOffers([]).find(({ name }) => name === 'maxent')!.fingerprint,
    request: createRequest('accuracy'),
    outcomeBytes: overrides.request?.type === 'predictions' ? 2 * data.rows : 0,
    shared: false,
  };
  const splits = makeFolds(data, Uint32Array.from(range(data.rows)), foldCount, 1);
  return splits.map((split) => ({ ...commonFields, split: createBlob(split), ...overrides }));
}

/** Returns each candidate's outcome, per work spec. Rejects if a candidate gets two outcomes. */
export async function collectOutcomes(
  farm: Dispatcher,
  workSpecs: readonly WorkSpec[],
  signal = new AbortController().signal,
): Promise<Outcome[][]> {
  const outcomes = workSpecs.map((): Outcome[] => []);
  const work = workSpecs.map((workSpec, workIndex): Work => ({
    ...workSpec,
    onOutcome(candidateIndex, outcome) {
      if (candidateIndex in outcomes[workIndex]) throw new Error('A candidate received two outcomes');
      outcomes[workIndex][candidateIndex] = outcome;
    },
  }));
  await farm.run(work, signal);
  return outcomes;
}

/** Each outcome's score, or its error. */
export async function collectScores(
  ...args: Parameters<typeof collectOutcomes>
): Promise<(number | string)[][]> {
  const outcomes = await collectOutcomes(...args);
  return outcomes.map((row) =>
    Array.from(row, (outcome) => ('error' in outcome ? outcome.error : outcome.score!)),
  );
}

/** Computes the scores in this thread, without a farm. */
export async function computeScoresDirectly(
  data: Dataset,
  workSpecs: readonly WorkSpec[],
): Promise<number[][]> {
  const learner = (await loadLearner(workSpecs[0].learner)) as KernelLearner<ClassPrediction>;
  return workSpecs.map(({ split, candidates, request }) => {
    const trainTestSplit = { data, train: findRows(split.bytes, TRAIN), test: findRows(split.bytes, TEST) };
    const predictions = learner.evaluate(trainTestSplit, candidates, true);
    return Array.from(predictions, (prediction) =>
      scorePrediction(request.metric, data, trainTestSplit.test, prediction),
    );
  });
}
