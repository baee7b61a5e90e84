// Records what a built checkout of commit 130f9d3 gives for the examples in test/fixtures/manual/examples.md:
// node test/compatibility/record-manual.ts CHECKOUT
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { RECORDING_PATH, runExamples, type ManualRecording } from './manual-examples.ts';

const checkout = process.argv[2];
const readExampleFile = (name: string): string => readFileSync(join(checkout, 'examples', name), 'utf8');

const inputs: Record<string, string> = {};
for (const name of ['pumps.csv', 'synthetic.conll', 'synthetic.yaml', 'naive-bayes.mjs'])
  inputs[`examples/${name}`] = readExampleFile(name);
// The synthetic corpus replaces the CoNLL-2002 files, which are not in the repository.
for (const name of ['ned.train', 'ned.testb']) inputs[name] = readExampleFile('synthetic.conll');

using directory = mkdtempDisposableSync(join(tmpdir(), 'featfarm-fixture-'));
const recording: ManualRecording = { inputs, outcomes: await runExamples(checkout, directory.path, inputs) };
writeFileSync(RECORDING_PATH, gzipSync(JSON.stringify(recording)));
