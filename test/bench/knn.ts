// k-NN against TiMBL, one thread each, and a batched forward step against separate searches for its candidates.
import { join } from 'node:path';
import { concatDatasets } from '../../shared/data/concat.ts';
import { getFeatureNames, type Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction } from '../../shared/data/prediction.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { matchNames } from '../../shared/text/names.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import {
  getClassNames,
  listForwardSubsets,
  predictSingleCandidate,
  selectColumns,
  splitAtRow,
} from '../knn/splits.ts';
import { createTimblRunner, parseTimblCandidate } from '../knn/timbl.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const FIXED_FEATURES = 'word_*,pos_*';
const THESIS_FEATURES = `${FIXED_FEATURES},firstCap_FOCUS,suffix_FOCUS,prefix_FOCUS,allLowercase_L1,containsPunctuation_FOCUS,suffix_L1,suffix_R1,prefix_L2`;
const JEFFREY_OPTIONS = '-mJ -w1 -k7 -dID';
/** TiMBL predicts this many of the test rows, evenly spaced. */
const TIMBL_SAMPLE_SIZE = 200;
/** One candidate in this many is also evaluated separately. */
const SINGLE_CANDIDATE_STRIDE = 15;

async function* compareWithTimbl(
  name: string,
  split: TrainTestSplit,
  options: string[],
  tempDirectory: string,
): AsyncGenerator<Comparison> {
  const { data, test } = split;
  const isSampled = (_: unknown, index: number): boolean =>
    index % Math.ceil(test.length / TIMBL_SAMPLE_SIZE) === 0;
  const runTimbl = await createTimblRunner({ ...split, test: test.filter(isSampled) }, tempDirectory);
  for (const optionString of options) {
    const { classes, querySeconds } = runTimbl(optionString);
    // A new split object has nothing cached, so featfarm's time includes the weights and the index.
    const [{ labels }, featfarmSeconds] = await measureWallTime(() =>
      predictSingleCandidate({ ...split }, parseTimblCandidate(data, optionString)),
    );
    const matchCount = getClassNames(data, labels.filter(isSampled)).filter(
      (className, index) => className === classes[index],
    ).length;
    if (matchCount < classes.length)
      throw new Error(`${name}, ${optionString}: only ${matchCount} predictions equal TiMBL's`);
    yield {
      job: `k-NN, ${name}, ${optionString}`,
      peer: 'TiMBL',
      peerSeconds: (querySeconds * test.length) / classes.length,
      featfarmSeconds,
      note: `${test.length} queries; TiMBL scaled from ${matchCount} (all equal), without its training; featfarm with it`,
    };
  }
}

/** Both sides run on cached weights, as every step of a search but the first does. */
async function compareForwardStep(
  name: string,
  split: TrainTestSplit,
  globs: string,
  options: string,
): Promise<Comparison> {
  const { data } = split;
  const { settings } = parseTimblCandidate(data, options);
  const base = matchNames('feature', globs.split(','), getFeatureNames(data));
  const candidates = listForwardSubsets(data, base).map((features) => ({ features, settings }));
  const runStep = (): Uint16Array[] =>
    Array.from(
      learner.evaluate(split, candidates, false),
      (prediction) => requireClassPrediction(prediction).labels,
    );
  runStep();
  const [batchedLabels, featfarmSeconds] = await measureWallTime(runStep);
  const singleSeconds: number[] = [];
  for (let index = 0; index < candidates.length; index += SINGLE_CANDIDATE_STRIDE) {
    const [{ labels }, seconds] = await measureWallTime(() =>
      predictSingleCandidate(split, candidates[index]),
    );
    if (labels.join() !== batchedLabels[index].join())
      throw new Error(`${name}: batching changed a prediction`);
    singleSeconds.push(seconds);
  }
  return {
    job: `k-NN, ${name}, ${options}, forward step from ${base.length} features`,
    peer: 'separate searches',
    peerSeconds: mean(singleSeconds) * candidates.length,
    featfarmSeconds,
    note: `${candidates.length} candidates cost ${(featfarmSeconds / mean(singleSeconds)).toFixed(1)} separate searches; scaled from ${singleSeconds.length} (all equal)`,
  };
}

function holdOutLastTenth(data: Dataset): TrainTestSplit {
  return splitAtRow(data, Math.round(0.9 * data.rows));
}

async function* compareOnDutchCorpus(
  corpusDirectory: string,
  tempDirectory: string,
): AsyncGenerator<Comparison> {
  const { data: train, schema } = await loadData(join(corpusDirectory, 'ned.train'));
  const { data: test } = await loadWithSchema(join(corpusDirectory, 'ned.testa'), schema, { labelled: true });
  const data = concatDatasets(train, test);
  const thesisSplit = splitAtRow(selectColumns(data, THESIS_FEATURES), train.rows);
  const options = ['-mO -w1 -k1', '-mO -w1 -k5 -dID', '-mM -w2 -k1', JEFFREY_OPTIONS];
  yield* compareWithTimbl('Dutch, 18 features', thesisSplit, options, tempDirectory);
  yield* compareWithTimbl(
    'Dutch, 100 features',
    splitAtRow(data, train.rows),
    [options[0], JEFFREY_OPTIONS],
    tempDirectory,
  );
  yield compareForwardStep('Dutch', holdOutLastTenth(train), FIXED_FEATURES, options[0]);
  for (const base of [FIXED_FEATURES, THESIS_FEATURES])
    yield compareForwardStep('Dutch', holdOutLastTenth(train), base, JEFFREY_OPTIONS);
}

export const suite: Suite = async function* ({ corpus, tempDirectory }) {
  const balancedCorpus = selectColumns(
    generateCorpusDataset({ tokenCount: 100_000, tagCount: 40, hasEntities: false }),
    THESIS_FEATURES,
  );
  yield* compareWithTimbl(
    'synthetic corpus of 40 balanced tags',
    holdOutLastTenth(balancedCorpus),
    ['-mO -w1 -k1', JEFFREY_OPTIONS],
    tempDirectory,
  );
  const table = generateTableDataset({ rowCount: 50_000, numericCount: 10, classCount: 3 });
  yield* compareWithTimbl(
    'synthetic table of 10 numbers',
    holdOutLastTenth(table),
    ['-mN -w1 -k1', '-mN -w0 -k5'],
    tempDirectory,
  );
  if (corpus) yield* compareOnDutchCorpus(corpus, tempDirectory);
};
