import { describe, expect, it } from 'vitest';
import { chooseMetric } from '../../coordinator/planning/target.ts';
import { getFeatureNames, getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { ClassPrediction } from '../../shared/data/prediction.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import type { LearnerCandidate, Settings } from '../../shared/learners/candidate.ts';
import { findLearner } from '../../shared/learners/index.ts';
import { findMetric, scorePrediction } from '../../shared/metrics/metrics.ts';
import { findChunks, findSequenceBreaks, parseTags } from '../../shared/tags/chunks.ts';
import { matchNames } from '../../shared/text/names.ts';
import { loadLearner } from '../../worker/learners/index.ts';
import type { KernelLearner, TrainTestSplit } from '../../worker/learners/learner.ts';
import { encodeColumn } from '../support/columns.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';

const corpus = generateCorpusDataset({ tokenCount: 6000 });
const FEATURES = ['word_L1', 'word_FOCUS', 'firstCap_*', 'suffix_FOCUS'];

function createSplit(data: Dataset): TrainTestSplit {
  const testStart = data.sentences![Math.floor(data.sentences!.length * 0.7)];
  return { data, train: listAllRows(data).slice(0, testStart), test: listAllRows(data).slice(testStart) };
}

function createCandidate(name: string, settings: Settings, data: Dataset): LearnerCandidate {
  const features = matchNames('feature', FEATURES, getFeatureNames(data));
  return { features, settings: findLearner(name).resolveSettings(settings, data) };
}

async function predictTestRows(
  name: string,
  settings: Settings,
  split: TrainTestSplit,
): Promise<ClassPrediction> {
  const learner = (await loadLearner(name)) as KernelLearner<ClassPrediction>;
  const [prediction] = learner.evaluate(split, [createCandidate(name, settings, split.data)], true);
  return structuredClone(prediction);
}

async function computeScore(name: string, settings: Settings, data: Dataset): Promise<number> {
  const split = createSplit(data);
  return scorePrediction(
    chooseMetric(data, {}),
    data,
    split.test,
    await predictTestRows(name, settings, split),
  );
}

/**
 * Each returns a token's tag prefix. `followsSameType` is true if a chunk of the same type directly precedes its chunk.
 */
const SCHEMES: Record<string, (isFirst: boolean, isLast: boolean, followsSameType: boolean) => string> = {
  IOB1: (isFirst, _, followsSameType) => (isFirst && followsSameType ? 'B' : 'I'),
  IOB2: (isFirst) => (isFirst ? 'B' : 'I'),
  BIOES: (isFirst, isLast) => (isFirst ? (isLast ? 'S' : 'B') : isLast ? 'E' : 'I'),
};

/** Re-encodes in `scheme` the chunks that `tags` mark in `rows`. A legal tag sequence is returned unchanged. */
function convertTags(tags: readonly string[], rows: Uint32Array, scheme: string): string[] {
  const { codes, values } = encodeColumn('', tags);
  const breaks = findSequenceBreaks(rows, corpus.sentences);
  const convertedTags = tags.map(() => 'O');
  findChunks(codes, parseTags(values), breaks).forEach(({ start, end, type }, index, chunks) => {
    const followsSameType =
      index > 0 && chunks[index - 1].end === start && chunks[index - 1].type === type && !breaks[start];
    for (let position = start; position < end; position++)
      convertedTags[position] =
        `${SCHEMES[scheme](position === start, position === end - 1, followsSameType)}-${type}`;
  });
  return convertedTags;
}

function decodeTags(data: Dataset, codes: ArrayLike<number> = getLabels(data).codes): string[] {
  return Array.from(codes, (code) => getLabels(data).values[code]);
}

function createCorpusWithScheme(scheme: string): Dataset {
  // Splitting some entities creates adjacent chunks of the same type, which the schemes encode differently.
  const tags = decodeTags(corpus).map((tag, row) => (row % 5 === 0 ? tag.replace('I-', 'B-') : tag));
  return { ...corpus, target: encodeColumn('tag', convertTags(tags, listAllRows(corpus), scheme)) };
}

describe.each([
  ['crf', {}],
  ['maxent', { decode: 'viterbi' }],
  ['knn', { decode: 'viterbi', k: 3 }],
] as [string, Settings][])('%s with %o', (name, settings) => {
  it.each(Object.keys(SCHEMES))('predicts only legal sequences of %s', async (scheme) => {
    const split = createSplit(createCorpusWithScheme(scheme));
    const predicted = decodeTags(split.data, (await predictTestRows(name, settings, split)).labels);
    expect(new Set(predicted).size).toBeGreaterThan(4);
    expect(predicted).toEqual(convertTags(predicted, split.test, scheme));
  });

  it("does not read the test rows' labels", async () => {
    const split = createSplit(corpus);
    const tags = decodeTags(corpus).fill('S-NEW', split.train.length);
    const data = { ...corpus, target: encodeColumn('tag', tags) };
    const maskedPrediction = await predictTestRows(name, settings, { ...split, data });
    expect(decodeTags(data, maskedPrediction.labels)).toEqual(
      decodeTags(corpus, (await predictTestRows(name, settings, split)).labels),
    );
  });

  it('predicts the same with fit and predict as with evaluate', async () => {
    const split = createSplit(corpus);
    const candidate = createCandidate(name, settings, corpus);
    const learner = (await loadLearner(name)) as KernelLearner<ClassPrediction>;
    const columns = candidate.features.map((feature) => corpus.columns[feature]);
    const model = learner.fit(corpus, split.train, candidate);
    const { labels } = learner.predict(model, candidate.settings, { ...corpus, columns }, false);
    expect(labels.slice(split.train.length)).toEqual((await predictTestRows(name, settings, split)).labels);
  });

  it('rejects a table', () => {
    expect(() => findLearner(name).resolveSettings(settings, generateTableDataset())).toThrow(/corpus/);
  });
});

it('includes decode in the resolved settings only if decoding is enabled', () => {
  const maxent = findLearner('maxent');
  expect(maxent.resolveSettings({ decode: 'off' }, corpus)).toEqual(maxent.resolveSettings({}, corpus));
  expect(maxent.resolveSettings({}, corpus)).not.toHaveProperty('decode');
  expect(maxent.resolveSettings({ decode: 'viterbi' }, corpus)).toHaveProperty('decode', 'viterbi');
  expect(() => maxent.resolveSettings({ decode: 'vitterbi' }, corpus)).toThrow('Did you mean "viterbi"');
});

it('names an invalid CRF setting in the error', () => {
  const crf = findLearner('crf');
  expect(() => crf.resolveSettings({ epochs: '2.5' }, corpus)).toThrow('epochs must be an integer');
  expect(() => crf.resolveSettings({ dropuot: 0.2 }, corpus)).toThrow('Did you mean "dropout"');
  expect(crf.resolveSettings({ dropout: '0.2', decode: 'viterbi' }, corpus)).toEqual(
    crf.resolveSettings({ dropout: 0.2 }, corpus),
  );
});

it.each([
  ['entities', corpus],
  ['41 chunk tags', generateCorpusDataset({ tokenCount: 8000, tagCount: 41 })],
  ['45 tags without chunks', generateCorpusDataset({ tokenCount: 8000, tagCount: 45, hasEntities: false })],
])('outperforms independent token classification on %s', async (_, data) => {
  const baselineScore = await computeScore('maxent', {}, data);
  expect(await computeScore('maxent', { decode: 'viterbi' }, data)).toBeGreaterThan(baselineScore);
  expect(await computeScore('crf', {}, data)).toBeGreaterThan(baselineScore);
});

it('reaches a similar score on text without sentence breaks', async () => {
  const { train, test } = createSplit(corpus);
  const data = { ...corpus, sentences: Uint32Array.of(0, train.length, corpus.rows) };
  const score = scorePrediction(
    findMetric('f1'),
    data,
    test,
    await predictTestRows('crf', {}, { data, train, test }),
  );
  expect(score).toBeGreaterThan((await computeScore('crf', {}, corpus)) - 0.05);
});
