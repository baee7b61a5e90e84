import { getLabels } from '../data/dataset.ts';
import { requireClassPrediction } from '../data/prediction.ts';
import { hasChunkTags } from '../tags/schemes.ts';
import type { TargetType } from './target-type.ts';

/** The cost of probabilities grows with the class count, so above this count the standard metrics use only labels. */
const MAX_PROBABILITY_CLASS_COUNT = 30;

/** A table's classes. A payload is a 16-bit code per row, and then any probabilities in single precision. */
export const CLASS_TARGET: TargetType = {
  kind: 'classes',
  // Accuracy is too coarse to guide a search: with a rare class, all subsets tie.
  getDefaultMetric: (_, isSearch) => (isSearch ? 'brier' : 'accuracy'),
  listStandardMetrics(data, positive) {
    if (positive !== undefined) return ['accuracy', 'roc-auc', 'precision', 'recall', 'brier'];
    return getLabels(data).size <= MAX_PROBABILITY_CLASS_COUNT
      ? ['accuracy', 'macro-f1', 'roc-auc', 'brier']
      : ['accuracy', 'macro-f1'];
  },
  selectRows(prediction, rowIndices) {
    const { labels, probabilities: allProbabilities } = requireClassPrediction(prediction);
    const classCount = allProbabilities ? allProbabilities.length / labels.length : 0;
    const probabilities =
      allProbabilities &&
      new Float64Array(rowIndices.length * classCount).map(
        (_, cell) =>
          allProbabilities[rowIndices[Math.floor(cell / classCount)] * classCount + (cell % classCount)],
      );
    return { labels: new Uint16Array(rowIndices.map((rowIndex) => labels[rowIndex])), probabilities };
  },
  getStrata: getLabels,
  encodePrediction(prediction, rowCount) {
    const { labels, probabilities = [] } = requireClassPrediction(prediction);
    return Buffer.concat(
      [labels.slice(0, rowCount), Float32Array.from(probabilities)].map(
        ({ buffer }) => new Uint8Array(buffer),
      ),
    );
  },
  decodePrediction(payload, rowCount) {
    // The copies are aligned, which the payload need not be.
    const [labelBuffer, probabilityBuffer] = [
      payload.subarray(0, 2 * rowCount),
      payload.subarray(2 * rowCount),
    ].map((part) => new Uint8Array(part).buffer);
    return {
      labels: new Uint16Array(labelBuffer),
      ...(probabilityBuffer.byteLength > 0 && { probabilities: new Float32Array(probabilityBuffer) }),
    };
  },
};

/** A corpus's tags: classes in sequence, which may mark entities. */
export const TAG_TARGET: TargetType = {
  ...CLASS_TARGET,
  kind: 'tags',
  listStandardMetrics: (data) =>
    hasChunkTags(getLabels(data).values) ? ['precision', 'recall', 'accuracy'] : ['accuracy'],
  getDefaultMetric: (data) => (hasChunkTags(getLabels(data).values) ? 'f1' : 'accuracy'),
};
