// Viterbi decoding for learners that classify each token independently. Their probabilities are combined with the tag
// transition frequencies of the training rows.
import { getLabels, type Dataset } from '../../../shared/data/dataset.ts';
import { requireClassPrediction, type ClassPrediction } from '../../../shared/data/prediction.ts';
import { listAllRows } from '../../../shared/folds/units.ts';
import { toTokenCandidate, omitDecodeSetting } from '../../../shared/learners/decoding.ts';
import { getMaxSentenceLength, findSentenceStarts } from '../../../shared/tags/sentences.ts';
import { memoizeByObject } from '../../../shared/util/memoize.ts';
import type { KernelLearner, TrainTestSplit } from '../learner.ts';
import { learnStates } from './states.ts';
import { ILLEGAL_SCORE, Viterbi } from './viterbi.ts';

/** Stored in the model state together with the wrapped learner's arrays. */
type TransitionModel = {
  /** Per state, its label. */
  readonly chainLabels: Uint16Array;
  readonly chainTransitions: Float32Array;
};

/** Features already include a token's neighbours, so transitions at full weight would count that context twice. */
const TRANSITION_WEIGHT = 0.25;
/** Added to each count of a legal transition. */
const SMOOTHING = 0.5;
/** Added to each probability before taking its logarithm, because k-NN assigns zero to most classes. */
const PROBABILITY_EPSILON = 1e-6;

/** A transition's score is the log ratio of its probability to the prior of the next label. */
function learnTransitions(data: Dataset, train: Uint32Array): TransitionModel {
  const { states, path, counts, legal } = learnStates(data, train);
  const size = states.length + 1;
  const labelCounts = new Uint32Array(getLabels(data).size);
  for (const state of path) labelCounts[states[state].label]++;
  const labelPriors = [...states.map(({ label }) => labelCounts[label] / path.length), 1];
  const chainTransitions = new Float32Array(size * size).fill(ILLEGAL_SCORE);
  for (let start = 0; start < size * size; start += size) {
    const row = labelPriors.map((_, to) => (legal[start + to] ? counts[start + to] + SMOOTHING : 0));
    const total = row.reduce((sum, count) => sum + count);
    row.forEach((count, to) => {
      if (count > 0)
        chainTransitions[start + to] = TRANSITION_WEIGHT * Math.log(count / total / labelPriors[to]);
    });
  }
  return { chainLabels: Uint16Array.from(states, ({ label }) => label), chainTransitions };
}

/** Returns the decoded labels with the wrapped learner's probabilities, which are unchanged. */
function decodeSentences(
  model: TransitionModel,
  data: Dataset,
  rows: Uint32Array,
  { probabilities }: ClassPrediction,
): ClassPrediction {
  const { chainLabels: labels } = model;
  const viterbi = new Viterbi(model.chainTransitions);
  const starts = findSentenceStarts(data, rows);
  const scores = new Float32Array(getMaxSentenceLength(starts) * labels.length);
  const path = new Uint16Array(rows.length);
  for (let nextSentence = 1; nextSentence < starts.length; nextSentence++) {
    for (let position = starts[nextSentence - 1], cell = 0; position < starts[nextSentence]; position++) {
      for (let state = 0; state < labels.length; state++) {
        scores[cell++] = Math.log(
          probabilities![position * getLabels(data).size + labels[state]] + PROBABILITY_EPSILON,
        );
      }
    }
    viterbi.decode(scores, labels.length, path.subarray(starts[nextSentence - 1], starts[nextSentence]));
  }
  return { labels: path.map((state) => labels[state]), probabilities };
}

const getTransitions = memoizeByObject(({ data, train }: TrainTestSplit) => learnTransitions(data, train));

export function addViterbiDecoding(learner: KernelLearner): KernelLearner {
  return {
    ablate: learner.ablate?.bind(learner),
    computeSquaredErrors: learner.computeSquaredErrors?.bind(learner),
    computeEffects: learner.computeEffects?.bind(learner),
    explain:
      learner.explain &&
      ((split, candidate, withProbabilities) =>
        'decode' in candidate.settings ? undefined : learner.explain!(split, candidate, withProbabilities)),
    *evaluate(split, candidates, withProbabilities) {
      const shouldDecode = candidates.map(({ settings }) => 'decode' in settings);
      const needsProbabilities = withProbabilities || shouldDecode.includes(true);
      let index = 0;
      for (const prediction of learner.evaluate(
        split,
        candidates.map(toTokenCandidate),
        needsProbabilities,
      )) {
        yield shouldDecode[index++]
          ? decodeSentences(getTransitions(split), split.data, split.test, requireClassPrediction(prediction))
          : prediction;
      }
    },
    fit(data, train, candidate) {
      const model = learner.fit(data, train, toTokenCandidate(candidate));
      return 'decode' in candidate.settings ? { ...model, ...learnTransitions(data, train) } : model;
    },
    predict(model, settings, data, withProbabilities) {
      if (!('decode' in settings)) return learner.predict(model, settings, data, withProbabilities);
      const prediction = learner.predict(model, omitDecodeSetting(settings), data, true);
      const decoded = decodeSentences(
        model as TransitionModel,
        data,
        listAllRows(data),
        requireClassPrediction(prediction),
      );
      return withProbabilities ? decoded : { labels: decoded.labels };
    },
  };
}
