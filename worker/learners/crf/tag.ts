import { getLabels, type Column, type Dataset } from '../../../shared/data/dataset.ts';
import type { ClassPrediction } from '../../../shared/data/prediction.ts';
import { getMaxSentenceLength, findSentenceStarts } from '../../../shared/tags/sentences.ts';
import { Viterbi } from '../sequence/viterbi.ts';
import { requireSymbolic, type CrfInstance } from './instance.ts';
import { importModel, type CrfModel } from './model.ts';

/** A model in a kernel's memory. */
interface LoadedCrf {
  readonly instance: CrfInstance;
  readonly viterbi: Viterbi;
  /** The address of a buffer for each feature's codes in `instance.maxSentenceLength` consecutive rows. */
  readonly codeBuffer: number;
}

/**
 * In tokens. With this capacity, later calls rarely have to reload the model for a longer sentence. It is not a power
 * of two, which would map all of a token's codes to one CPU cache set.
 */
const MIN_SENTENCE_CAPACITY = 1040;

const loadedModels = new WeakMap<CrfModel, LoadedCrf>();

function getOrLoadModel(model: CrfModel, maxSentenceLength: number): LoadedCrf {
  const cached = loadedModels.get(model);
  if (cached && cached.instance.maxSentenceLength >= maxSentenceLength) return cached;
  const instance = importModel(model, Math.max(maxSentenceLength, MIN_SENTENCE_CAPACITY));
  const codeBuffer = instance.allocate(instance.maxSentenceLength * instance.featureCount * 4);
  const loaded = { instance, viterbi: new Viterbi(model.transitions), codeBuffer };
  loadedModels.set(model, loaded);
  return loaded;
}

/** Tags `rows` of `data`, whose features are `columns`. A label's probability is its marginal. */
export function tagRows(
  model: CrfModel,
  data: Dataset,
  columns: readonly Column[],
  rows: Uint32Array,
  withProbabilities: boolean,
): ClassPrediction {
  const starts = findSentenceStarts(data, rows);
  const { instance, viterbi, codeBuffer } = getOrLoadModel(model, getMaxSentenceLength(starts));
  const { kernel, laneCount, stateCount, maxSentenceLength } = instance;
  const codes = instance.viewUint32(codeBuffer, columns.length * maxSentenceLength);
  const scores = instance.viewFloat32(kernel.scores.value, instance.maxSentenceLength * laneCount);
  const classCount = getLabels(data).size;
  const path = new Uint16Array(rows.length);
  const probabilities = withProbabilities ? new Float32Array(rows.length * classCount) : undefined;
  let bufferedRows = { start: 0, end: 0 };
  for (let sentence = 0; sentence + 1 < starts.length; sentence++) {
    const start = starts[sentence];
    const tokenCount = starts[sentence + 1] - start;
    const row = rows[start];
    if (row + tokenCount > bufferedRows.end) {
      const end = Math.min(data.rows, row + maxSentenceLength);
      columns.forEach((column, feature) =>
        codes.set(requireSymbolic(column).codes.subarray(row, end), feature * maxSentenceLength),
      );
      bufferedRows = { start: row, end };
    }
    kernel.scoreSentence(codeBuffer + (row - bufferedRows.start) * 4, maxSentenceLength * 4, tokenCount);
    viterbi.decode(scores, laneCount, path.subarray(start, start + tokenCount));
    if (!probabilities) continue;
    kernel.computeMarginals(scores.byteOffset, tokenCount);
    for (let token = 0; token < tokenCount; token++) {
      for (let state = 0; state < stateCount; state++) {
        probabilities[(start + token) * classCount + model.labels[state]] +=
          scores[token * laneCount + state];
      }
    }
  }
  return { labels: path.map((state) => model.labels[state]), probabilities };
}
