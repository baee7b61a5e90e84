import { describe, expect, it } from 'vitest';
import { getLabels, type Dataset, type SymbolicColumn } from '../../shared/data/dataset.ts';
import { PADDING } from '../../shared/features/template.ts';
import { createLeadingSplit, findRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import { readSeedLists } from '../../shared/io/config/seed-lists.ts';
import { toChunkingDataset } from '../../shared/stages/columns.ts';
import { fillStages, type Predict } from '../../shared/stages/fill.ts';
import { computeSeedColumn } from '../../shared/stages/seed-lists.ts';
import { listAddedFeatures, withPlaceholderColumns, type Stages } from '../../shared/stages/stages.ts';
import { writeTestFile } from '../support/cli.ts';
import { decodeColumn } from '../support/columns.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTaggedDataset } from './support.ts';

const BASE_MODEL = { features: ['word_FOCUS'], settings: {} };

/** Predicts label code 0 for every test row. */
const predictFirstLabel: Predict = (_, __, splits) =>
  Promise.resolve(splits.map((split) => ({ labels: new Uint16Array(findRows(split, TEST).length) })));

async function fillStageCells(
  data: Dataset,
  stages: Stages,
  trainRowCount: number,
  predict = predictFirstLabel,
): Promise<Record<string, string[]>> {
  const unfilledData = withPlaceholderColumns(data, listAddedFeatures(stages).flat());
  const { columns } = await fillStages(
    unfilledData,
    stages,
    createLeadingSplit(data.rows, trainRowCount),
    predict,
  );
  return Object.fromEntries(columns.map((column) => [column.name, decodeColumn(column as SymbolicColumn)]));
}

function formatSeedFlags(entries: string[], ...sentences: string[]): string {
  return computeSeedColumn(createTaggedDataset(...sentences), { name: 'list', entries }).codes.join('');
}

describe('seed lists', () => {
  it('flag the longest match, and only complete names', () => {
    const names = ['Santiago', 'Santiago de Compostela', 'New York'];
    expect(formatSeedFlags(names, 'in Santiago de Compostela en Santiago de Chile of York')).toBe(
      '0111010000',
    );
  });

  it('do not match across sentences or in part of a word', () => {
    expect(formatSeedFlags(['New York', 'Gent'], 'New', 'York Gentse Gent-Wevelgem')).toBe('0000');
  });

  it('match regardless of how punctuation was tokenised', () => {
    expect(formatSeedFlags(["St. John's", 'Washington, D.C.'], "St . John 's of Washington , D.C.")).toBe(
      '11110111',
    );
  });

  it("exclude a training row's fold from its list, and give test rows all training entities", async () => {
    const data = createTaggedDataset(
      'Gent/B-LOC Luik/B-LOC',
      'Gent/B-LOC Jan/B-PER',
      'Luik Jan Ieper/B-LOC',
      'Ieper',
    );
    const seedLists = [{ name: 'LOC', entries: ['Jan'], fromTraining: true }];
    const { seed_LOC } = await fillStageCells(data, { seedLists }, 4);
    expect(seed_LOC.join(' ')).toBe('YES NO YES YES YES YES NO NO');
  });

  it('are named after their files, and merged with the training list of the same name', async () => {
    const directory = createTempDirectory();
    const files = [
      writeTestFile(directory, 'LOC.txt', '\ufeffGent \r\n\r\nItalie\u0308\r\n'),
      writeTestFile(directory, 'first names.txt', 'Jan'),
    ];
    expect(await readSeedLists([...files, 'training'], ['PER', 'LOC'])).toEqual([
      { name: 'LOC', entries: ['Gent', 'Italië'], fromTraining: true },
      { name: 'PER', entries: [], fromTraining: true },
      { name: 'first-names', entries: ['Jan'] },
    ]);
    await expect(readSeedLists([writeTestFile(directory, 'none.txt', '\n')], [])).rejects.toThrow(
      /none.txt is empty/,
    );
  });
});

describe('chunks', () => {
  it('keep adjacent IOB1 entities separate', () => {
    const data = createTaggedDataset('a/I-PER b/I-PER c/I-LOC d e/I-LOC', 'f/I-LOC g/B-LOC');
    expect(decodeColumn(toChunkingDataset(data).target).join('')).toBe('BIBOBBB');
  });

  it('are predicted for each row by a chunker that did not train on it', async () => {
    const data = createTaggedDataset('a/B-X', 'b/B-X', 'c/B-X', 'd/B-X', 'e/B-X');
    const testCounts = new Array<number>(data.rows).fill(0);
    const predictSpy: Predict = (chunkingData, candidate, splits) => {
      expect(getLabels(chunkingData).values).toEqual(['O', 'B', 'I']);
      for (const split of splits) {
        expect(split[4]).not.toBe(TRAIN);
        for (const row of findRows(split, TEST)) testCounts[row]++;
      }
      return predictFirstLabel(chunkingData, candidate, splits, false);
    };
    const { chunkTag } = await fillStageCells(
      data,
      { task: 'predicted-chunks', chunker: BASE_MODEL },
      4,
      predictSpy,
    );
    expect(testCounts).toEqual([1, 1, 1, 1, 1]);
    expect(chunkTag.join('')).toBe('OOOOO');
  });
});

describe('stacking', () => {
  const data = createTaggedDataset('a b/B-X', 'c/B-X d/I-X', 'e/B-X f/I-X');

  it("in gold mode gives training rows only their neighbours' gold tags, and test rows predictions", async () => {
    const columns = await fillStageCells(data, { stack: { mode: 'gold', first: BASE_MODEL } }, 4);
    expect(columns.stacked_R1).toEqual(['B-X', PADDING, 'I-X', PADDING, 'O', PADDING]);
    expect(columns).not.toHaveProperty('stacked_FOCUS');
  });

  it('in predicted mode gives all rows predictions', async () => {
    const columns = await fillStageCells(data, { stack: { mode: 'predicted', first: BASE_MODEL } }, 4);
    expect(columns.stacked_FOCUS.join('')).toBe('OOOOOO');
  });
});
