// The examples in the released manuals give the results that commit 130f9d3 gives for them.
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { readGzippedJson } from './fixtures.ts';
import { EXAMPLES, RECORDING_PATH, runExamples, type ManualRecording } from './manual-examples.ts';
import { toPattern } from './matchers.ts';

/** The elements of `expected` that `actual` lacks. It may have others and another order, since the layout may change. */
function findMissingScores(actual: readonly number[], expected: readonly number[]): number[] {
  const unmatched = [...actual];
  return expected.filter((score) => {
    const index = unmatched.findIndex((actualScore) => Math.abs(actualScore - score) < 1e-9);
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
}

describe('the examples in the released manuals', () => {
  it('succeed, with the same scores, JSON, files and results', { timeout: 600_000 }, async () => {
    const { inputs, outcomes } = readGzippedJson<ManualRecording>(RECORDING_PATH);
    expect(outcomes).toHaveLength(EXAMPLES.length);
    const actualOutcomes = await runExamples('.', createTempDirectory(), inputs);
    for (const [index, { scores, ...expected }] of outcomes.entries()) {
      const [actual, { code }] = [actualOutcomes[index], EXAMPLES[index]];
      expect.soft(actual, code).toMatchObject(toPattern(expected));
      expect.soft(findMissingScores(actual.scores, scores), code).toEqual([]);
    }
  });
});
