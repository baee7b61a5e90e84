// The transition scores of a linear chain, and the forward-backward algorithm. The state after the last real state is
// the sentence boundary, where every path starts and ends.
import { Lanes } from '../../../kernels/simd/floats';
import { addScaled, addToLane, clearRow, findMax, computeSquaredNorm, allocateZeroed } from './vectors';

/** States with a lower probability are pruned, so that a token reads only a few rows of `potentials`. */
const MIN_PROBABILITY: f32 = 1e-7;
/** Lower bound on a token's scores. It keeps any legal path more probable than one with an illegal transition. */
const MIN_SCORE: f32 = -25;

let boundaryState: usize = 0;
let rowBytes: usize = 0;
/** Square tables with a row per state: scores, their exponentials, and one sentence's gradient. */
let transitions: usize = 0;
let potentials: usize = 0;
let gradient: usize = 0;
/** Per state: its sum of squared gradients, and whether its row of `gradient` has been written. */
let accumulators: usize = 0;
let dirtyFlags: usize = 0;
/** One row per token: each state's probability given the preceding tokens. */
let priors: usize = 0;

/** Allocates the tables for sentences of up to `maxSentenceLength` tokens, and returns `transitions`. */
export function createChain(stateCount: usize, bytesPerRow: usize, maxSentenceLength: usize): usize {
  boundaryState = stateCount;
  rowBytes = bytesPerRow;
  transitions = allocateZeroed(<i64>(boundaryState + 1) * rowBytes);
  potentials = allocateZeroed(<i64>(boundaryState + 1) * rowBytes);
  gradient = allocateZeroed(<i64>(boundaryState + 1) * rowBytes);
  accumulators = allocateZeroed(<i64>rowBytes);
  dirtyFlags = allocateZeroed(<i64>boundaryState + 1);
  priors = allocateZeroed(<i64>(maxSentenceLength + 1) * rowBytes);
  return transitions;
}

function refreshRow(state: usize): void {
  for (let offset = state * rowBytes; offset < (state + 1) * rowBytes; offset += 16) {
    v128.store(potentials + offset, Lanes.exp(v128.load(transitions + offset)));
  }
}

/** Must be called after the caller writes the transition scores. */
export function refreshPotentials(): void {
  for (let state: usize = 0; state <= boundaryState; state++) refreshRow(state);
}

/** Replaces the scores in `row` with the state probabilities given the tokens up to and including this one. */
function applyEmission(row: usize, prior: usize): void {
  for (let offset = boundaryState * 4; offset < rowBytes; offset += 4) store<f32>(row + offset, -Infinity);
  const maxScore = f32x4.splat(findMax(row, rowBytes));
  let sum = f32x4.splat(0);
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const score = v128.load(row + offset);
    const likelihood = Lanes.exp(f32x4.pmax(f32x4.sub(score, maxScore), f32x4.splat(MIN_SCORE)));
    const isState = f32x4.gt(score, f32x4.splat(-Infinity));
    const joint = f32x4.mul(v128.and(likelihood, isState), v128.load(prior + offset));
    v128.store(row + offset, joint);
    sum = f32x4.add(sum, joint);
  }
  const scale = f32x4.splat(1 / Lanes.sum(sum));
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const probability = f32x4.mul(v128.load(row + offset), scale);
    v128.store(row + offset, v128.and(probability, f32x4.gt(probability, f32x4.splat(MIN_PROBABILITY))));
  }
}

function runForwardPass(rows: usize, tokenCount: usize): void {
  for (let token: usize = 0; token <= tokenCount; token++) {
    const previousRow = rows + token * rowBytes;
    const prior = priors + token * rowBytes;
    clearRow(prior, rowBytes);
    for (let state: usize = 0; state <= boundaryState; state++) {
      const probability = load<f32>(previousRow + state * 4);
      if (probability > 0) addScaled(prior, potentials + state * rowBytes, probability, rowBytes);
    }
    if (token < tokenCount) applyEmission(previousRow + rowBytes, prior);
  }
}

/** Also subtracts the expected transition counts from `gradient`. */
function runBackwardPass(rows: usize, tokenCount: usize): void {
  for (let token = <isize>tokenCount; token >= 0; token--) {
    const previousRow = rows + token * rowBytes;
    // The prior is overwritten with the ratio of posterior to prior.
    const ratio = priors + token * rowBytes;
    for (let offset: usize = 0; offset < rowBytes; offset += 16) {
      v128.store(
        ratio + offset,
        f32x4.div(v128.load(previousRow + rowBytes + offset), v128.load(ratio + offset)),
      );
    }
    for (let state: usize = 0; state <= boundaryState; state++) {
      const probability = load<f32>(previousRow + state * 4);
      if (probability === 0) continue;
      const factor = f32x4.splat(probability);
      const rowOffset = state * rowBytes;
      let sum = f32x4.splat(0);
      for (let offset: usize = 0; offset < rowBytes; offset += 16) {
        const pairMarginals = f32x4.mul(
          f32x4.mul(v128.load(potentials + rowOffset + offset), v128.load(ratio + offset)),
          factor,
        );
        v128.store(
          gradient + rowOffset + offset,
          f32x4.sub(v128.load(gradient + rowOffset + offset), pairMarginals),
        );
        sum = f32x4.add(sum, pairMarginals);
      }
      const marginal = Lanes.sum(sum);
      store<f32>(previousRow + state * 4, marginal > MIN_PROBABILITY ? marginal : 0);
      store<u8>(dirtyFlags + state, 1);
    }
  }
}

/** Replaces each token's `scores` with marginal probabilities. Overwrites the rows before and after the sentence. */
export function computeMarginals(scores: usize, tokenCount: usize): void {
  const rows = scores - rowBytes;
  clearRow(rows, rowBytes);
  addToLane(rows, boundaryState, 1);
  memory.copy(scores + tokenCount * rowBytes, rows, rowBytes);
  runForwardPass(rows, tokenCount);
  runBackwardPass(rows, tokenCount);
}

/** Applies an AdaGrad step towards `goldPath` to the transition scores. Call it after `computeMarginals`. */
export function updateTransitions(goldPath: usize, tokenCount: usize, learningRate: f32): void {
  let fromState = boundaryState;
  for (let token: usize = 0; token <= tokenCount; token++) {
    const toState = token < tokenCount ? <usize>load<u16>(goldPath + token * 2) : boundaryState;
    addToLane(gradient + fromState * rowBytes, toState, 1);
    store<u8>(dirtyFlags + fromState, 1);
    fromState = toState;
  }
  for (let state: usize = 0; state <= boundaryState; state++) {
    if (!load<u8>(dirtyFlags + state)) continue;
    const row = gradient + state * rowBytes;
    addToLane(accumulators, state, computeSquaredNorm(row, rowBytes));
    addScaled(
      transitions + state * rowBytes,
      row,
      learningRate / Mathf.sqrt(1 + load<f32>(accumulators + state * 4)),
      rowBytes,
    );
    refreshRow(state);
    clearRow(row, rowBytes);
    store<u8>(dirtyFlags + state, 0);
  }
}
