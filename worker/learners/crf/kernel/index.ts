// A linear-chain CRF trained online, one sentence at a time. README.md describes this directory.
import { reserveBytes } from '../../../kernels/simd/heap';
import { createChain, updateTransitions, computeMarginals } from './chain';
import {
  addScaled,
  addToLane,
  clearRow,
  computeSquaredNorm,
  sumRows,
  sumStoredRows,
  allocateZeroed,
} from './vectors';

export { refreshPotentials, computeMarginals } from './chain';

/** A token with a smaller squared gradient norm updates no weights. */
const MIN_ERROR_TO_UPDATE: f32 = 1e-3;
/** A token with a smaller squared gradient norm allocates no weights for values that have none. */
const MIN_ERROR_TO_ALLOCATE: f32 = 1e-2;

let stateCount: usize = 0;
let rowBytes: usize = 0;
let featureCount: usize = 0;
/** Per token of the sentence: the value ids that remain after dropout, and their count. */
let activeValues: usize = 0;
let activeCounts: usize = 0;
/** The addresses of one token's weight rows. */
let rowAddresses: usize = 0;
let updateDirection: usize = 0;
let randomState: u32 = 1;
let storedOffsets: usize = 0;
let storedUnit: f32 = 0;

/** Per value id, the address of its weights, or 0. The lane after the last state is the AdaGrad accumulator. */
export let weightAddresses: usize = 0;
/** A row per token of the sentence. */
export let scores: usize = 0;
/** Tables with a row per state, which the caller fills. */
export let transitions: usize = 0;
export let costs: usize = 0;
export let coupling: usize = 0;

/** The memory is uninitialized and is never freed. */
export function allocate(byteCount: f64): usize {
  return reserveBytes(<i64>byteCount);
}

export function initialize(
  modelStateCount: usize,
  laneCount: usize,
  modelFeatureCount: usize,
  valueCount: usize,
  maxSentenceLength: usize,
): void {
  stateCount = modelStateCount;
  rowBytes = laneCount * 4;
  featureCount = modelFeatureCount;
  transitions = createChain(stateCount, rowBytes, maxSentenceLength);
  costs = allocateZeroed(<i64>stateCount * rowBytes);
  coupling = allocateZeroed(<i64>stateCount * rowBytes);
  weightAddresses = allocateZeroed(<i64>valueCount * 4);
  scores = allocateZeroed(<i64>(maxSentenceLength + 2) * rowBytes) + rowBytes;
  activeValues = reserveBytes(<i64>maxSentenceLength * featureCount * 4);
  activeCounts = allocateZeroed(<i64>maxSentenceLength * 4);
  rowAddresses = allocateZeroed(<i64>featureCount * 4);
  updateDirection = allocateZeroed(<i64>rowBytes);
}

function scoreToken(values: usize, valueCount: usize, row: usize, scale: f32): void {
  const addressTable = weightAddresses;
  const listStart = rowAddresses;
  let listEnd = listStart;
  for (let pointer = values; pointer < values + valueCount * 4; pointer += 4) {
    const weights = load<u32>(addressTable + load<u32>(pointer) * 4);
    store<u32>(listEnd, weights);
    listEnd += weights ? 4 : 0;
  }
  sumRows(row, listStart, listEnd, scale, rowBytes);
}

/** Loads a stored model: `offsets` from `computeValueOffsets`, and one row of `weights` per id in `values`. */
export function loadModel(offsets: usize, values: usize, valueCount: usize, weights: usize, unit: f32): void {
  storedOffsets = offsets;
  storedUnit = unit;
  for (let row: usize = 0; row < valueCount; row++)
    store<usize>(weightAddresses + load<u32>(values + row * 4) * 4, weights + row * stateCount * 2);
}

/** Fills `scores` from the stored model. `codes` is feature-major, with `stride` bytes per feature. */
export function scoreSentence(codes: usize, stride: usize, tokenCount: usize): void {
  const addressTable = weightAddresses;
  const offsets = storedOffsets;
  for (let token: usize = 0; token < tokenCount; token++) {
    let listEnd = rowAddresses;
    for (let feature: usize = 0; feature < featureCount; feature++) {
      const value = load<u32>(offsets + feature * 4) + load<u32>(codes + feature * stride + token * 4);
      const isSeen = value < load<u32>(offsets + feature * 4, 4);
      const weights = load<u32>(addressTable + select<u32>(value, 0, isSeen) * 4);
      store<u32>(listEnd, weights);
      listEnd += <usize>(weights !== 0) * 4;
    }
    sumStoredRows(scores + token * rowBytes, rowAddresses, listEnd, storedUnit, rowBytes);
  }
}

/** Copies a token's `values` to `target`, dropping each with probability `dropout`. Returns the number copied. */
function applyDropout(values: usize, target: usize, dropout: f32): usize {
  const threshold = <u32>(<f64>dropout * <f64>u32.MAX_VALUE);
  const end = values + featureCount * 4;
  let activeCount: usize = 0;
  let randomValue = randomState;
  for (let pointer = values; pointer < end; pointer += 4) {
    randomValue = randomValue * 1664525 + 1013904223;
    store<u32>(target + activeCount * 4, load<u32>(pointer));
    activeCount += <usize>(randomValue >= threshold);
  }
  randomState = randomValue;
  return activeCount;
}

/** Applies an AdaGrad step to the weights of `values`. `error` is the marginals minus the one-hot gold state. */
function updateWeights(
  values: usize,
  valueCount: usize,
  error: usize,
  squaredError: f32,
  learningRate: f32,
): void {
  clearRow(updateDirection, rowBytes);
  for (let state: usize = 0; state < stateCount; state++) {
    const stateError = load<f32>(error + state * 4);
    if (stateError !== 0) addScaled(updateDirection, coupling + state * rowBytes, -stateError, rowBytes);
  }
  for (let pointer = values; pointer < values + valueCount * 4; pointer += 4) {
    const entry = weightAddresses + load<u32>(pointer) * 4;
    if (!load<usize>(entry)) {
      if (squaredError < MIN_ERROR_TO_ALLOCATE) continue;
      store<usize>(entry, allocateZeroed(<i64>rowBytes));
    }
    const weights = load<usize>(entry);
    const accumulator = load<f32>(weights + stateCount * 4) + squaredError;
    addScaled(weights, updateDirection, learningRate / Mathf.sqrt(1 + accumulator), rowBytes);
    store<f32>(weights + stateCount * 4, accumulator);
  }
}

/**
 * Takes one stochastic gradient step on a sentence whose gold states are at `goldPath`. Returns the squared error of
 * its marginals.
 */
export function trainSentence(
  values: usize,
  goldPath: usize,
  tokenCount: usize,
  learningRate: f32,
  dropout: f32,
): f32 {
  for (let token: usize = 0; token < tokenCount; token++) {
    const row = scores + token * rowBytes;
    const valueCount = applyDropout(
      values + token * featureCount * 4,
      activeValues + token * featureCount * 4,
      dropout,
    );
    store<u32>(activeCounts + token * 4, valueCount);
    scoreToken(activeValues + token * featureCount * 4, valueCount, row, 1 / (1 - dropout));
    addScaled(row, costs + load<u16>(goldPath + token * 2) * rowBytes, 1, rowBytes);
  }
  computeMarginals(scores, tokenCount);
  updateTransitions(goldPath, tokenCount, learningRate);
  let sum: f32 = 0;
  for (let token: usize = 0; token < tokenCount; token++) {
    const error = scores + token * rowBytes;
    addToLane(error, load<u16>(goldPath + token * 2), -1);
    const squaredError = computeSquaredNorm(error, rowBytes);
    sum += squaredError;
    if (squaredError < MIN_ERROR_TO_UPDATE) continue;
    updateWeights(
      activeValues + token * featureCount * 4,
      load<u32>(activeCounts + token * 4),
      error,
      squaredError,
      learningRate,
    );
  }
  return sum;
}
