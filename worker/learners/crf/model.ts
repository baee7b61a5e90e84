// A trained CRF as typed arrays, with export from and import into the kernel. Model files depend on this layout.
import type { StateSpace } from '../sequence/states.ts';
import { ILLEGAL_SCORE } from '../sequence/viterbi.ts';
import { CrfInstance } from './instance.ts';

export type CrfModel = {
  /** Per state, its label. */
  readonly labels: Uint16Array;
  /** In the layout of `StateSpace.counts`. */
  readonly transitions: Float32Array;
  /** The result of `computeValueOffsets`. */
  readonly offsets: Uint32Array;
  /**
   * The value ids that have weights. `weights` has one row per id and one column per state, in multiples of `unit[0]`.
   */
  readonly values: Uint32Array;
  readonly weights: Int16Array;
  readonly unit: Float32Array;
};

const MAX_QUANTIZED_WEIGHT = 2 ** 15 - 1;

function exportWeights(instance: CrfInstance, scale: number): Pick<CrfModel, 'values' | 'weights' | 'unit'> {
  const { stateCount } = instance;
  const memory = new Float32Array(instance.kernel.memory.buffer);
  const weightAddresses = instance.getWeightAddresses();
  const values: number[] = [];
  let maxMagnitude = 1;
  for (let value = 0; value < weightAddresses.length; value++) {
    const start = weightAddresses[value] / 4;
    if (start === 0) continue;
    values.push(value);
    for (let index = start; index < start + stateCount; index++)
      maxMagnitude = Math.max(maxMagnitude, Math.abs(memory[index]));
  }
  const unit = maxMagnitude / MAX_QUANTIZED_WEIGHT;
  const weights = new Int16Array(values.length * stateCount);
  values.forEach((value, row) => {
    const start = weightAddresses[value] / 4;
    for (let state = 0; state < stateCount; state++)
      weights[row * stateCount + state] = Math.round(memory[start + state] / unit);
  });
  return { values: Uint32Array.from(values), weights, unit: Float32Array.of(unit * scale) };
}

/** Multiplying every score by `scale` changes the probabilities, but not the best path. */
export function exportModel(instance: CrfInstance, { states, legal }: StateSpace, scale: number): CrfModel {
  const { laneCount, offsets, kernel } = instance;
  const size = states.length + 1;
  const table = instance.viewFloat32(kernel.transitions.value, size * laneCount);
  const transitions = Float32Array.from(legal, (isLegal, cell) =>
    isLegal ? scale * table[Math.floor(cell / size) * laneCount + (cell % size)] : ILLEGAL_SCORE,
  );
  const labels = Uint16Array.from(states, (state) => state.label);
  return { labels, transitions, offsets, ...exportWeights(instance, scale) };
}

/** Creates an instance that holds `model` and accepts sentences of up to `maxSentenceLength` tokens. */
export function importModel(model: CrfModel, maxSentenceLength: number): CrfInstance {
  const instance = new CrfInstance(model.labels.length, model.offsets, maxSentenceLength);
  instance.setTransitions(model.transitions);
  const [offsets, values, weights] = [model.offsets, model.values, model.weights].map((array) =>
    instance.storeArray(array),
  );
  instance.kernel.loadModel(offsets, values, model.values.length, weights, model.unit[0]);
  return instance;
}
