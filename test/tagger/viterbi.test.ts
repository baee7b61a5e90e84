import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { listAllRows } from '../../shared/folds/units.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { tagRows } from '../../worker/learners/crf/tag.ts';
import { ILLEGAL_SCORE, Viterbi } from '../../worker/learners/sequence/viterbi.ts';
import { encodeColumn } from '../support/columns.ts';

interface Lattice {
  stateCount: number;
  tokenCount: number;
  scores: number[];
  transitions: number[];
}

const score = fc.integer({ min: -4, max: 4 });
const lattices: fc.Arbitrary<Lattice> = fc
  .tuple(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 5 }))
  .chain(([stateCount, tokenCount]) => {
    const requireLength = (length: number): fc.ArrayConstraints => ({ minLength: length, maxLength: length });
    return fc.record({
      stateCount: fc.constant(stateCount),
      tokenCount: fc.constant(tokenCount),
      scores: fc.array(score, requireLength(stateCount * tokenCount)),
      transitions: fc.array(
        fc.oneof(score, score, fc.constant(ILLEGAL_SCORE)),
        requireLength((stateCount + 1) ** 2),
      ),
    });
  });

function enumeratePaths({ stateCount, tokenCount }: Lattice): number[][] {
  return range(stateCount ** tokenCount).map((pathIndex) =>
    range(tokenCount).map((token) => Math.floor(pathIndex / stateCount ** token) % stateCount),
  );
}

function computePathScore({ stateCount, scores, transitions }: Lattice, path: readonly number[]): number {
  const transitionScores = [...path, stateCount].map(
    (to, token) => transitions[(path[token - 1] ?? stateCount) * (stateCount + 1) + to],
  );
  return sum(transitionScores) + sum(path.map((state, token) => scores[token * stateCount + state]));
}

/** Returns the maximum path score. Skips the test case if the lattice has no legal path. */
function findBestScore(lattice: Lattice): number {
  const bestScore = Math.max(...enumeratePaths(lattice).map((path) => computePathScore(lattice, path)));
  fc.pre(bestScore > ILLEGAL_SCORE / 2);
  return bestScore;
}

it('finds a path with the maximum score', async () => {
  const property = fc.property(lattices, (lattice) => {
    const path = new Uint16Array(lattice.tokenCount);
    new Viterbi(Float32Array.from(lattice.transitions)).decode(
      Float32Array.from(lattice.scores),
      lattice.stateCount,
      path,
    );
    expect(computePathScore(lattice, [...path])).toBe(findBestScore(lattice));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it('computes CRF marginals that match the sum over all paths', async () => {
  const property = fc.property(lattices, (lattice) => {
    const { stateCount, tokenCount } = lattice;
    const bestScore = findBestScore(lattice);
    // Every token has a distinct value, whose weights are that token's scores.
    const model = {
      labels: Uint16Array.from(range(stateCount)),
      transitions: Float32Array.from(lattice.transitions, (value) =>
        value === ILLEGAL_SCORE ? value : value / 4,
      ),
      offsets: Uint32Array.of(1, 1 + tokenCount),
      values: Uint32Array.from(range(tokenCount), (token) => 1 + token),
      weights: Int16Array.from(lattice.scores),
      unit: Float32Array.of(1 / 4),
    };
    const columns = [encodeColumn('token', range(tokenCount).map(String))];
    const labels = encodeColumn('tag', range(stateCount).map(String));
    const data = { rows: tokenCount, columns, target: labels, sentences: Uint32Array.of(0, tokenCount) };
    const { probabilities } = tagRows(model, data, columns, listAllRows(data), true);

    const expected = new Float64Array(tokenCount * stateCount);
    for (const path of enumeratePaths(lattice)) {
      const weight = Math.exp((computePathScore(lattice, path) - bestScore) / 4);
      path.forEach((state, token) => (expected[token * stateCount + state] += weight));
    }
    const total = sum([...expected.subarray(0, stateCount)]);
    expected.forEach((weight, cell) => expect(probabilities![cell]).toBeCloseTo(weight / total, 4));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
