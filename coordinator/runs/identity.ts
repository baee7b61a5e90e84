// The hashes by which the store identifies a run, and the runs whose scores are comparable with it.
import { getFeatureNames, getLabels } from '../../shared/data/dataset.ts';
import { computeHash, listColumnBlobs } from '../../shared/data/pack.ts';
import { getFingerprint, type LearnerSpec } from '../../shared/learners/spec.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { ASSESSMENT_VERSION } from '../assessment/assess.ts';
import { getPackedDataset } from '../evaluation/fold.ts';
import type { Partition } from '../evaluation/partition.ts';
import type { RunInput } from '../planning/run-input.ts';
import { findStrategy } from '../selection/find-strategy.ts';
import type { NewRun } from '../store/journal.ts';
import { CEILING_SUFFIX } from '../store/records.ts';
import { TUNING_VERSION } from '../tuning/tune-settings.ts';

const RUN_ID_LENGTH = 10;

/** Equal for runs with the same labels, splits and metric, whose scores are therefore comparable. */
function computeProblemHash({ plan, data }: RunInput, partition: Partition): string {
  const splits =
    plan.command === 'evaluate' && partition.test ? [partition.test.split] : partition.getSplits();
  const { labels, sentences, weights } = getPackedDataset(data).manifest;
  const { positiveClass } = findMetric(plan.metric);
  const dependsOnPositive =
    positiveClass === 'required' || (positiveClass === 'optional' && getLabels(data).size > 2);
  const fields = [plan.metric, listColumnBlobs(labels), sentences, splits.map(computeHash)];
  const hash = computeHash(
    JSON.stringify(fields.concat(dependsOnPositive ? (plan.positive ?? []) : [], weights ?? [])),
  );
  // The task `predicted-chunks` solves the one-step problem by other means. These two tasks are easier problems.
  const task = plan.stages?.task;
  return hash + (task === 'perfect-chunks' ? CEILING_SUFFIX : task === 'chunking' ? ':chunking' : '');
}

/**
 * A new run's id is a hash of its plan, its data, and the versions of the code that decides its result. Repeating a
 * command therefore continues the same run, unless that code has changed.
 */
export function describeNewRun(input: RunInput, learner: LearnerSpec, partition: Partition): NewRun {
  const { plan, data, test, dev, origin } = input;
  const datasets = {
    data: getPackedDataset(data),
    ...(test && { test: getPackedDataset(test) }),
    ...(dev && { dev: getPackedDataset(dev) }),
  };
  const fingerprint = `${getFingerprint(learner)}  ${findMetric(plan.metric).version}`;
  const versions = [
    plan.search && findStrategy(plan.search.name).version,
    plan.grid && TUNING_VERSION,
    ASSESSMENT_VERSION,
  ];
  const identity = JSON.stringify([
    plan,
    fingerprint,
    versions,
    datasets.data.hash,
    datasets.test?.hash,
    datasets.dev?.hash,
  ]);
  return {
    id: input.id ?? computeHash(identity).slice(0, RUN_ID_LENGTH),
    command: plan.command,
    source: origin.source,
    learner: { name: learner.name, version: learner.version },
    metric: plan.metric,
    fingerprint,
    problem: computeProblemHash(input, partition),
    features: getFeatureNames(data),
    datasets,
    plan,
    origin,
  };
}
