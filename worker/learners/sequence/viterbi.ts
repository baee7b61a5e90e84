/** The score of an illegal transition. It is finite so that every sentence has a best path. */
export const ILLEGAL_SCORE = -1e6;

/** Finds the highest-scoring state sequence. Its pruning is exact, and usually leaves a few transitions per state. */
export class Viterbi {
  /** Also the index of the sentence boundary state. */
  private readonly stateCount: number;
  private readonly successors: Uint16Array[] = [];
  private readonly pruningMargins: (Float64Array | undefined)[] = [];
  private currentScores: Float64Array;
  private nextScores: Float64Array;
  private backpointers = new Uint16Array(0);
  private readonly transitions: Float32Array;

  /** `transitions` holds a score per pair of states, in the layout of `StateSpace.counts`. */
  constructor(transitions: Float32Array) {
    this.transitions = transitions;
    const transitionStride = Math.sqrt(transitions.length);
    this.stateCount = transitionStride - 1;
    this.currentScores = new Float64Array(transitionStride);
    this.nextScores = new Float64Array(transitionStride);
    const states = new Uint16Array(transitionStride).map((_, state) => state);
    for (const from of states)
      this.successors.push(states.filter((to) => transitions[from * transitionStride + to] > ILLEGAL_SCORE));
  }

  /** Fills `path` with one sentence's states. The score of a state at token t is `scores[t * stride + state]`. */
  decode(scores: Float32Array, stride: number, path: Uint16Array): void {
    const { stateCount } = this;
    const transitionStride = stateCount + 1;
    if (this.backpointers.length < (path.length + 1) * transitionStride)
      this.backpointers = new Uint16Array(2 * (path.length + 1) * transitionStride);
    this.currentScores.fill(-Infinity)[stateCount] = 0;
    let bestState = stateCount;
    for (let token = 0; token < path.length; token++) {
      this.extendPaths(bestState, token * transitionStride);
      const { currentScores } = this;
      bestState = 0;
      for (let state = 0; state < stateCount; state++) {
        currentScores[state] += scores[token * stride + state];
        if (currentScores[state] > currentScores[bestState]) bestState = state;
      }
    }
    this.extendPaths(bestState, path.length * transitionStride);
    for (let token = path.length, state = stateCount; token > 0; token--) {
      path[token - 1] = state = this.backpointers[token * transitionStride + state];
    }
  }

  /** Extends the best paths by one transition, and writes their predecessors to `backpointers` at `offset`. */
  private extendPaths(bestState: number, offset: number): void {
    const { stateCount, transitions, currentScores, nextScores, backpointers } = this;
    const transitionStride = stateCount + 1;
    for (let to = 0; to < transitionStride; to++) {
      nextScores[to] = currentScores[bestState] + transitions[bestState * transitionStride + to];
      backpointers[offset + to] = bestState;
    }
    const margins = (this.pruningMargins[bestState] ??= this.computePruningMargins(bestState));
    for (let from = 0; from < stateCount; from++) {
      if (currentScores[bestState] - currentScores[from] >= margins[from]) continue;
      const successors = this.successors[from];
      for (let index = 0; index < successors.length; index++) {
        const to = successors[index];
        const score = currentScores[from] + transitions[from * transitionStride + to];
        if (score <= nextScores[to]) continue;
        nextScores[to] = score;
        backpointers[offset + to] = from;
      }
    }
    [this.currentScores, this.nextScores] = [nextScores, currentScores];
  }

  /** Per state, the score difference from `bestState` at or above which the state is pruned. */
  private computePruningMargins(bestState: number): Float64Array {
    const transitionStride = this.stateCount + 1;
    const computeGain = (from: number, to: number): number =>
      this.transitions[from * transitionStride + to] - this.transitions[bestState * transitionStride + to];
    return Float64Array.from(this.successors, (successors, from) =>
      successors.reduce((maxGain, to) => Math.max(maxGain, computeGain(from, to)), -Infinity),
    );
  }
}
