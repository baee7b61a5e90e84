import type { Dataset } from '../../../shared/data/dataset.ts';
import type { LearnerCandidate } from '../../../shared/learners/candidate.ts';
import type { CrfSettings } from '../../../shared/learners/crf.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../../../shared/statistics/random.ts';
import { getMaxSentenceLength, findSentenceStarts } from '../../../shared/tags/sentences.ts';
import { learnStates, type State, type StateSpace } from '../sequence/states.ts';
import { ILLEGAL_SCORE } from '../sequence/viterbi.ts';
import { CrfInstance, computeValueOffsets } from './instance.ts';
import { exportModel, type CrfModel } from './model.ts';

/** Text without sentence breaks is split into training segments of about this many tokens. */
const SEGMENT_LENGTH = 100;
/** A segment whose last squared error was below `CONVERGED_ERROR` is visited with `REVISIT_PROBABILITY`. */
const CONVERGED_ERROR = 0.01;
const REVISIT_PROBABILITY = 0.3;
/** The margin for a false positive entity, as a fraction of the full margin. A value below 1 favours recall. */
const FALSE_POSITIVE_MARGIN_RATIO = 0.25;
/** Added to the coupling of two states for each of `isFirst` and `isLast` on which they agree. */
const POSITION_COUPLING = 0.4;

/** A sentence or part of one. `values` and `goldPath` are addresses in the kernel's memory. */
interface Segment {
  readonly values: number;
  readonly goldPath: number;
  readonly tokenCount: number;
  squaredError: number;
}

/** Returns the sentence starts, plus split points in long sentences where a sentence boundary would be legal. */
function findSegmentStarts(sentences: Uint32Array, { states, path, legal }: StateSpace): Uint32Array {
  const boundaryState = states.length;
  const canSplit = (position: number): boolean =>
    legal[path[position - 1] * (boundaryState + 1) + boundaryState] +
      legal[boundaryState * (boundaryState + 1) + path[position]] ===
    2;
  const starts = [0];
  for (const end of sentences.subarray(1)) {
    for (let position = starts[starts.length - 1] + SEGMENT_LENGTH; position < end - SEGMENT_LENGTH / 2;) {
      if (canSplit(position)) {
        starts.push(position);
        position += SEGMENT_LENGTH;
      } else position++;
    }
    starts.push(end);
  }
  return Uint32Array.from(starts);
}

/** The factor by which an update for state `a` also applies to `b`: evidence for `B-PER` supports `I-PER` too. */
function computeCoupling(a: State, b: State, hasChunks: boolean): number {
  if (!hasChunks || a.tag.type === undefined || b.tag.type === undefined) return Number(a === b);
  const matchingEndCount = Number(a.isFirst === b.isFirst) + Number(a.isLast === b.isLast);
  return Number(a === b) + Number(a.tag.type === b.tag.type) + POSITION_COUPLING * matchingEndCount;
}

/** The softmax-margin cost, added to the score of `predicted` in training so that `gold` must win by that margin. */
function computeCost(gold: State, predicted: State, margin: number): number {
  if (gold === predicted) return 0;
  return gold.tag.type === undefined ? margin * FALSE_POSITIVE_MARGIN_RATIO : margin;
}

function initializeTables(instance: CrfInstance, { states, legal }: StateSpace, margin: number): void {
  const { kernel } = instance;
  const hasChunks = states.some((state) => state.tag.open);
  instance.setTransitions(Float32Array.from(legal, (isLegal) => (isLegal ? 0 : ILLEGAL_SCORE)));
  instance.writeTable(kernel.coupling.value, states.length, (a, b) =>
    computeCoupling(states[a], states[b], hasChunks),
  );
  instance.writeTable(kernel.costs.value, states.length, (a, b) => computeCost(states[a], states[b], margin));
}

/** The learning rate decays to zero, which has the effect of weight averaging without a second copy of the weights. */
function runEpochs(
  { kernel, featureCount }: CrfInstance,
  segments: Segment[],
  { epochs, dropout, rate }: CrfSettings,
): void {
  const random = createRandom(1);
  // All of a token's features are updated together, so the step size decreases with `featureCount`.
  const initialRate = (2 * rate) / featureCount ** 0.7;
  const stepCount = epochs * segments.length;
  for (let step = 0; step < stepCount;) {
    for (const segment of shuffleArray(segments, random)) {
      const remainingFraction = 1 - step++ / stepCount;
      if (segment.squaredError < CONVERGED_ERROR && random() > REVISIT_PROBABILITY) continue;
      segment.squaredError = kernel.trainSentence(
        segment.values,
        segment.goldPath,
        segment.tokenCount,
        initialRate * remainingFraction,
        dropout,
      );
    }
  }
}

export function trainCrf(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): CrfModel {
  const settings = candidate.settings as CrfSettings;
  const stateSpace = learnStates(data, train);
  const starts = findSegmentStarts(findSentenceStarts(data, train), stateSpace);
  const columns = candidate.features.map((feature) => data.columns[feature]);
  const instance = new CrfInstance(
    stateSpace.states.length,
    computeValueOffsets(columns),
    getMaxSentenceLength(starts),
  );
  initializeTables(instance, stateSpace, settings.margin);

  const goldPath = instance.storeArray(stateSpace.path);
  const segments = range(starts.length - 1).map((segment): Segment => {
    const tokenCount = starts[segment + 1] - starts[segment];
    const values = instance.allocate(tokenCount * columns.length * 4);
    instance.writeValues(values, columns, train[starts[segment]], tokenCount);
    return { values, goldPath: goldPath + starts[segment] * 2, tokenCount, squaredError: Infinity };
  });
  runEpochs(instance, segments, settings);
  // The margin inflates the scores, which would make the probabilities overconfident.
  return exportModel(instance, stateSpace, 1 / (1 + settings.margin / 6));
}
