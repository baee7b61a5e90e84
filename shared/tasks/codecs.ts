// The encoding of each task type's result. Stores hold these encodings under keys that include the codec's version.
import type { Dataset } from '../data/dataset.ts';
import { countRows, TEST, type Split } from '../folds/split.ts';
import type { Effect } from '../learners/effect.ts';
import { getTargetType } from '../targets/index.ts';
import type { ScoreSummary } from './summary.ts';
import type { EncodedResult, TaskResults, TaskType } from './task.ts';

interface TaskCodec<Result> {
  /** Increment it with any change that can alter the result or its encoding. */
  readonly version: number;
  /** Every result has the score that a `score` task gives, so it is cached under that task's key too. */
  readonly alwaysHasScore?: true;
  /** An upper bound on the bytes of an encoded result. */
  getMaxBytes(data: Dataset, featureCount: number): number;
  encode(result: Result, data: Dataset, testRowCount: number): EncodedResult;
  decode(encoded: EncodedResult, data: Dataset, split: Split): Result;
}

function getStratumCount(data: Dataset): number {
  return getTargetType(data).getStrata(data).size;
}

/** Most of a summary is the non-zero cells of the confusion matrix. */
function getMaxSummaryBytes(data: Dataset): number {
  const classCount = getStratumCount(data);
  return 2000 + 100 * classCount + 40 * Math.min(classCount ** 2, data.rows);
}

function encodeSummary({ score, counts, figures, withoutBlocks }: ScoreSummary): EncodedResult {
  return { score, summary: JSON.stringify({ counts, figures, withoutBlocks }) };
}

function decodeSummary({ score, summary }: EncodedResult): ScoreSummary {
  return { ...(JSON.parse(summary!) as ScoreSummary), score: score! };
}

function copyToBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength).slice();
}

/** Typed arrays need an aligned buffer, and a payload may start at any offset. */
function copyPayload({ payload }: EncodedResult): ArrayBuffer {
  return new Uint8Array(payload!).buffer;
}

function createPredictionCodec(bytesPerClass: number): TaskCodec<TaskResults['predictions']> {
  return {
    version: 1,
    alwaysHasScore: true,
    getMaxBytes: (data) => getMaxSummaryBytes(data) + (8 + bytesPerClass * getStratumCount(data)) * data.rows,
    encode: (result, data, testRowCount) => ({
      ...encodeSummary(result),
      payload: getTargetType(data).encodePrediction(result.prediction, testRowCount),
    }),
    decode: (encoded, data, split) => ({
      ...decodeSummary(encoded),
      prediction: getTargetType(data).decodePrediction(encoded.payload!, countRows(split, TEST)),
    }),
  };
}

export const TASK_CODECS: { readonly [Type in TaskType]: TaskCodec<TaskResults[Type]> } = {
  score: {
    version: 1,
    alwaysHasScore: true,
    getMaxBytes: () => 0,
    encode: (result) => result,
    decode: ({ score }) => ({ score: score! }),
  },
  summary: {
    version: 1,
    alwaysHasScore: true,
    getMaxBytes: getMaxSummaryBytes,
    encode: encodeSummary,
    decode: decodeSummary,
  },
  predictions: createPredictionCodec(0),
  probabilities: createPredictionCodec(4),
  residuals: {
    version: 1,
    alwaysHasScore: true,
    getMaxBytes: (data) => getMaxSummaryBytes(data) + (8 + getStratumCount(data)) * data.rows,
    encode: (result) => ({ ...encodeSummary(result), payload: result.residuals }),
    decode: (encoded) => ({ ...decodeSummary(encoded), residuals: encoded.payload! }),
  },
  importances: {
    version: 1,
    getMaxBytes: (data, featureCount) => getMaxSummaryBytes(data) + 4 * featureCount,
    encode: ({ importances, test }) => ({
      ...(test && encodeSummary(test)),
      payload: copyToBytes(importances),
    }),
    decode: (encoded) => ({
      importances: new Float32Array(copyPayload(encoded)),
      test: encoded.summary ? decodeSummary(encoded) : undefined,
    }),
  },
  ablation: {
    version: 1,
    getMaxBytes: (_, featureCount) => 8 * featureCount,
    encode: ({ scores }) => ({ payload: copyToBytes(scores) }),
    decode: (encoded) => ({ scores: new Float64Array(copyPayload(encoded)) }),
  },
  effects: {
    version: 1,
    getMaxBytes: (_, featureCount) => 500 * featureCount,
    encode: ({ effects }) => ({ summary: JSON.stringify(effects) }),
    decode: ({ summary }) => ({ effects: JSON.parse(summary!) as Effect[] }),
  },
  gains: {
    version: 1,
    getMaxBytes: (_, featureCount) => 8 * featureCount,
    encode: ({ gains }) => ({ payload: copyToBytes(gains) }),
    decode: (encoded) => ({ gains: new Float64Array(copyPayload(encoded)) }),
  },
};
