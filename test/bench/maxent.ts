import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chooseMetric } from '../../coordinator/planning/target.ts';
import { concatDatasets } from '../../shared/data/concat.ts';
import { getFeatureNames, getLabels, type Dataset, type SymbolicColumn } from '../../shared/data/dataset.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { createLeadingSplit, findRows, TEST, TRAIN, type Split } from '../../shared/folds/split.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { scorePrediction } from '../../shared/metrics/metrics.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { matchNames } from '../../shared/text/names.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';
import { computeObjective } from '../maxent/problems.ts';
import { runPython } from '../support/peers.ts';
import { generateCorpusDataset } from '../support/synthetic.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureCpuTime } from './timing.ts';

/** The subset that the thesis's one-step search chose. */
const THESIS_SUBSET = [
  ...['word_*', 'pos_*', 'firstCap_FOCUS', 'suffix_FOCUS', 'prefix_FOCUS', 'allLowercase_L1'],
  ...['containsPunctuation_FOCUS', 'suffix_L1', 'suffix_R1', 'prefix_L2'],
];
const SAGA_OPTIONS = { solver: 'saga', tol: 0.01 };
const CONVERGED_OPTIONS = { solver: 'newton-cg', tol: 1e-6 };

interface Job {
  readonly name: string;
  readonly data: Dataset;
  /** featfarm's time is the mean over these. The peer is slow, so it runs only the first. */
  readonly splits: readonly Split[];
  readonly patterns: readonly string[];
  readonly peerOptions: { solver: string; tol: number };
}

interface PeerFit {
  seconds: number;
  objective: number;
  labels: number[];
}

function toTrainTestSplit(data: Dataset, split: Split): TrainTestSplit {
  return { data, train: findRows(split, TRAIN), test: findRows(split, TEST) };
}

function createTenFolds(data: Dataset): Split[] {
  return makeFolds(data, Uint32Array.from(range(data.rows)), 10, 1);
}

function fitPeer(
  { data, train, test }: TrainTestSplit,
  { features }: LearnerCandidate,
  job: Job,
  directory: string,
): PeerFit {
  const cells = new Uint32Array(features.length * data.rows);
  features.forEach((feature, index) =>
    cells.set((data.columns[feature] as SymbolicColumn).codes, index * data.rows),
  );
  const arrays = { cells, labels: new Uint32Array(getLabels(data).codes), train, test };
  for (const [name, array] of Object.entries(arrays)) writeFileSync(join(directory, name), array);
  return runPython<PeerFit>('test/bench/maxent_peer.py', { directory, options: job.peerOptions });
}

/** The first (cold) fit of a fold also encodes its columns, which later (warm) fits in a search read from the cache. */
async function timeFits(
  learner: MaxEnt,
  { data, splits }: Job,
  candidate: LearnerCandidate,
): Promise<[coldSeconds: number, warmSeconds: number]> {
  const times: [coldSeconds: number, warmSeconds: number][] = [];
  for (const split of splits) {
    const trainTestSplit = toTrainTestSplit(data, split);
    const runFit = (): unknown => [...learner.evaluate(trainTestSplit, [candidate], false)];
    const [[, coldSeconds], [, warmSeconds]] = [await measureCpuTime(runFit), await measureCpuTime(runFit)];
    times.push([coldSeconds, warmSeconds]);
  }
  return [mean(times.map(([coldSeconds]) => coldSeconds)), mean(times.map(([, warmSeconds]) => warmSeconds))];
}

async function compareWithPeer(learner: MaxEnt, job: Job, directory: string): Promise<Comparison> {
  const { data, splits } = job;
  const candidate = {
    features: matchNames('feature', job.patterns, getFeatureNames(data)),
    settings: { C: 1 },
  };
  const split = toTrainTestSplit(data, splits[0]);
  const peer = fitPeer(split, candidate, job, directory);
  const [prediction] = learner.evaluate(split, [candidate], false);
  const metric = chooseMetric(data, {});
  const [featfarmScore, peerScore] = [prediction.labels, Uint16Array.from(peer.labels)].map((labels) =>
    (100 * scorePrediction(metric, data, split.test, { labels })).toFixed(2),
  );
  const [coldSeconds, warmSeconds] = await timeFits(learner, job, candidate);
  const objective = computeObjective(learner, split, candidate);
  const timingNote =
    splits.length > 1 ? `; the peer ran 1 fold, featfarm's time is the mean of ${splits.length}` : '';
  return {
    job: `MaxEnt fit and predict, ${job.name}, ${candidate.features.length} features`,
    peer: `scikit-learn ${job.peerOptions.solver}, tol ${job.peerOptions.tol}`,
    peerSeconds: peer.seconds,
    featfarmSeconds: warmSeconds,
    note:
      `objective ${objective.toFixed(0)} against ${peer.objective.toFixed(0)}, ` +
      `${metric.name} ${featfarmScore} against ${peerScore}; processor time without encoding on either side ` +
      `(with it, featfarm takes ${coldSeconds.toFixed(3)} s)${timingNote}`,
  };
}

async function* generateDutchJobs(corpusDirectory: string): AsyncIterable<Job> {
  const { data } = await loadData(join(corpusDirectory, 'ned.train'));
  const subsets = [THESIS_SUBSET, ['*']];
  const splits = createTenFolds(data);
  for (const patterns of subsets)
    yield { name: 'a Dutch fold', data, splits, patterns, peerOptions: SAGA_OPTIONS };
  // A converged peer takes minutes, so this check of accuracy runs only on request.
  if (process.env.FEATFARM_BENCH_CONVERGED !== '1') return;
  const combinedData = concatDatasets(data, (await loadData(join(corpusDirectory, 'ned.testb'))).data);
  const holdoutJob = {
    name: 'ned.train to ned.testb',
    data: combinedData,
    splits: [createLeadingSplit(combinedData.rows, data.rows)],
  };
  for (const patterns of subsets) yield { ...holdoutJob, patterns, peerOptions: CONVERGED_OPTIONS };
}

function createSyntheticJob(tagCount: number, hasDominantTag: boolean): Job {
  const data = generateCorpusDataset({ tokenCount: 50_000, tagCount, hasEntities: hasDominantTag });
  const name = `50,000 synthetic tokens, ${tagCount} ${hasDominantTag ? 'entity' : 'word-class'} tags`;
  return { name, data, splits: createTenFolds(data), patterns: THESIS_SUBSET, peerOptions: SAGA_OPTIONS };
}

export const suite: Suite = async function* ({ corpus, tempDirectory }) {
  const learner = new MaxEnt();
  if (corpus)
    for await (const job of generateDutchJobs(corpus)) yield compareWithPeer(learner, job, tempDirectory);
  yield compareWithPeer(learner, createSyntheticJob(9, true), tempDirectory);
  yield compareWithPeer(learner, createSyntheticJob(45, false), tempDirectory);
};
