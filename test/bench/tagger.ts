// The best preset against CRFsuite on the same features. Both sides read the file and compute the features. In-process
// jobs are measured in CPU time, and separate processes in wall-clock time.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { train } from '../../api/index.ts';
import { CLI_PATH } from '../support/cli.ts';
import { PYTHON, runPython } from '../support/peers.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureCpuTime, measureWallTime } from './timing.ts';

interface PeerResult {
  trainSeconds: number;
  tagSeconds: number;
  /** The tagging time with precomputed features. */
  decodeSeconds: number;
  peerScore: number;
  featfarmScore: number;
}

async function timeProcess(program: string, ...args: string[]): Promise<number> {
  return (await measureWallTime(() => execFileSync(program, args, { stdio: 'ignore' })))[1];
}

async function* compareWithCrfsuite(
  name: string,
  trainFile: string,
  testFile: string,
  tempDirectory: string,
): AsyncGenerator<Comparison> {
  const [featfarmModel, peerModel, db] = ['model', 'crfsuite', 'db'].map((extension) =>
    join(tempDirectory, `${name}.${extension}`),
  );
  const [model, trainSeconds] = await measureCpuTime(() =>
    train(trainFile, { preset: 'best', model: featfarmModel, db }),
  );
  // The first prediction initializes the model, as opening the model file does for CRFsuite.
  await model.predict(trainFile);
  const [{ labels, entities }, tagSeconds] = await measureCpuTime(() => model.predict(testFile));
  const [, onePassSeconds] = await measureCpuTime(() =>
    train(trainFile, { learner: 'crf', featureSet: 'rich', settings: model.summary.settings, db }),
  );
  const job = {
    train: trainFile,
    test: testFile,
    model: peerModel,
    featfarmLabels: labels,
    entities: entities !== undefined,
  };
  const peerResult = runPython<PeerResult>('test/bench/crfsuite.py', job);
  const createComparison = (
    job: string,
    peerSeconds: number,
    featfarmSeconds: number,
    note?: string,
  ): Comparison => ({
    job: `${job}, ${name}`,
    peer: 'CRFsuite',
    peerSeconds,
    featfarmSeconds,
    note,
  });
  const scores = [peerResult.peerScore, peerResult.featfarmScore]
    .map((score) => (100 * score).toFixed(2))
    .join(' against ');
  yield createComparison(
    'train --preset best',
    peerResult.trainSeconds,
    trainSeconds,
    `${entities ? 'F1' : 'accuracy'} ${scores}`,
  );
  if (entities) yield createComparison('train one pass only', peerResult.trainSeconds, onePassSeconds);
  const throughputNote = `${Math.round(labels.length / tagSeconds)} tokens a second`;
  const decodeNote = `CRFsuite without its features: ${peerResult.decodeSeconds.toFixed(2)} s`;
  yield createComparison(
    'tag with a loaded model',
    peerResult.tagSeconds,
    tagSeconds,
    `${throughputNote}; ${decodeNote}`,
  );
  for (const file of [testFile, trainFile]) {
    const peerSeconds = await timeProcess(PYTHON, 'test/bench/crfsuite_tag.py', file, peerModel);
    const featfarmSeconds = await timeProcess(
      process.execPath,
      CLI_PATH,
      'predict',
      file,
      '--model',
      featfarmModel,
    );
    yield createComparison(`predict ${basename(file)}, whole process`, peerSeconds, featfarmSeconds);
  }
}

export const suite: Suite = async function* ({ corpus, tempDirectory }) {
  if (corpus)
    yield* compareWithCrfsuite('Dutch', join(corpus, 'ned.train'), join(corpus, 'ned.testb'), tempDirectory);
  const documents = generateCorpusText({ tokenCount: 40_000, tagCount: 45, hasEntities: false }).split(
    /(?=^-DOCSTART-)/m,
  );
  const [trainFile, testFile] = [0, 1].map((half) => {
    const path = join(tempDirectory, `synthetic${half}.conll`);
    writeFileSync(path, documents.filter((_, index) => index % 2 === half).join(''));
    return path;
  });
  yield* compareWithCrfsuite('45 synthetic tags', trainFile, testFile, tempDirectory);
};
