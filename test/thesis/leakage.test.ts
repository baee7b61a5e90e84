import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, type EvaluateOptions } from '../../api/index.ts';
import { DEFAULT_SEED, makeFolds } from '../../shared/folds/folds.ts';
import { TEST } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import { writeTestFile } from '../support/cli.ts';
import { FEATURES, readPredictions, createWorkspace, type Workspace } from './support.ts';

const FOLD_COUNT = 3;
const STAGE_OPTIONS = { seedLists: ['training'], task: 'predicted-chunks', features: FEATURES } as const;

/**
 * Writes a copy of `path` in which entity tags become O and O becomes B-LOC, in the rows where `shouldRelabel` holds.
 */
function writeRelabelledCopy(
  { directory }: Workspace,
  path: string,
  shouldRelabel: (row: number) => boolean,
): string {
  let row = 0;
  const text = readFileSync(path, 'utf8').replace(/^(?!-DOCSTART-)(\S+ \S+) (\S+)$/gm, (line, token, tag) =>
    shouldRelabel(row++) ? `${token} ${tag === 'O' ? 'B-LOC' : 'O'}` : line,
  );
  return writeTestFile(directory, 'relabelled.conll', text);
}

async function predictTags(workspace: Workspace, path: string, options: EvaluateOptions): Promise<string[]> {
  const file = join(workspace.directory, 'predictions');
  await evaluate(path, { ...workspace.session, folds: FOLD_COUNT, ...options, predictions: file });
  return readPredictions(file);
}

/** The number of predictions that change when one fold is relabelled: in that fold, and in the other folds. */
async function countChangedPredictions(
  options: EvaluateOptions,
): Promise<{ sameFoldCount: number; otherFoldCount: number }> {
  const workspace = createWorkspace();
  const { data } = await loadData(workspace.train);
  const split = makeFolds(data, listAllRows(data), FOLD_COUNT, DEFAULT_SEED)[1];
  const before = await predictTags(workspace, workspace.train, options);
  const after = await predictTags(
    workspace,
    writeRelabelledCopy(workspace, workspace.train, (row) => split[row] === TEST),
    options,
  );
  const changedRows = before.flatMap((tag, row) => (tag === after[row] ? [] : row));
  const sameFoldCount = changedRows.filter((row) => split[row] === TEST).length;
  return { sameFoldCount, otherFoldCount: changedRows.length - sameFoldCount };
}

describe("changing a test fold's labels", () => {
  it.each([
    { learner: 'maxent', stack: 'gold' },
    { learner: 'maxent', stack: 'predicted' },
    { learner: 'knn', stack: 'gold' },
    { learner: 'knn', stack: 'predicted' },
  ] as const)('changes none of its predictions, with seed lists, two steps and %o', async (options) => {
    const { sameFoldCount, otherFoldCount } = await countChangedPredictions({ ...STAGE_OPTIONS, ...options });
    expect(sameFoldCount).toBe(0);
    // The other folds train on these labels.
    expect(otherFoldCount).toBeGreaterThan(0);
  });

  it("changes none of its predictions with the best preset, whose second pass uses the first pass's votes", async () => {
    const { sameFoldCount, otherFoldCount } = await countChangedPredictions({
      preset: 'best',
      settings: { epochs: 3 },
    });
    expect([sameFoldCount, otherFoldCount > 0]).toEqual([0, true]);
  });

  it('does change them with perfect chunks, which is why that score is an upper bound', async () => {
    expect(
      (await countChangedPredictions({ ...STAGE_OPTIONS, task: 'perfect-chunks' })).sameFoldCount,
    ).toBeGreaterThan(0);
  });
});

describe("changing a test file's labels", () => {
  it('changes none of its predictions, even with rules', async () => {
    const workspace = createWorkspace();
    const options = { ...STAGE_OPTIONS, stack: 'gold', rules: 'dutch', dev: workspace.dev } as const;
    const before = await predictTags(workspace, workspace.train, { ...options, test: workspace.test });
    const test = writeRelabelledCopy(workspace, workspace.test, () => true);
    expect(await predictTags(workspace, workspace.train, { ...options, test })).toEqual(before);
    expect(new Set(before).size).toBeGreaterThan(4);
  });
});
