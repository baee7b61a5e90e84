import { describe, expect, it } from 'vitest';
import { getLabels, type Column, type Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction } from '../../shared/data/prediction.ts';
import { knn } from '../../shared/learners/knn/index.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { hasProgram } from '../support/peers.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { getClassNames, predictSingleCandidate, selectColumns, splitAtRow } from './splits.ts';
import { createTimblRunner, parseTimblCandidate } from './timbl.ts';

const WEIGHTINGS = ['-w0', '-w1', '-w2', '-w3', '-w4'];
const NEIGHBOURHOODS = ['-k1', '-k3 -dID', '-k1 -L2', '-k5', '-k2 -dED:2', '-k1 -dID', '-k7 -dED:1:2 -L3'];
const IGTREE_OPTIONS = ['-a1 -w0', '-a1 -w1', '-a1 -w2', '-a1 -w3'];

/** Every metric with every weighting, cycling through `neighbourhoods`. */
function listOptions(metrics: string, neighbourhoods = NEIGHBOURHOODS): string[] {
  return metrics
    .split(' ')
    .flatMap((metric) => WEIGHTINGS.map((weighting) => `-m${metric} ${weighting}`))
    .map((options, index) => `${options} ${neighbourhoods[index % neighbourhoods.length]}`);
}

function mapNumbers(
  data: Dataset,
  transform: (number: number, row: number, column: number) => number,
): Dataset {
  const transformColumn = (column: Column, index: number): Column =>
    column.kind === 'numeric'
      ? { ...column, numbers: column.numbers.map((x, row) => transform(x, row, index)) }
      : column;
  return { ...data, columns: data.columns.map(transformColumn) };
}

async function expectTimblPredictions(split: TrainTestSplit, options: readonly string[]): Promise<void> {
  const runTimbl = await createTimblRunner(split, createTempDirectory());
  const candidates = options.map((optionString) => parseTimblCandidate(split.data, optionString));
  Array.from(learner.evaluate(split, candidates, false), requireClassPrediction).forEach(
    ({ labels }, index) => {
      expect(getClassNames(split.data, labels), options[index]).toEqual(runTimbl(options[index]).classes);
    },
  );
}

describe.runIf(hasProgram('timbl'))('k-NN predicts what TiMBL predicts', () => {
  it('on a corpus with a dominant class', async () => {
    const data = selectColumns(
      generateCorpusDataset({ tokenCount: 900 }),
      'word_?1,pos_?1,word_FOCUS,firstCap_FOCUS',
    );
    await expectTimblPredictions(splitAtRow(data, 750), [...listOptions('O M J S'), ...IGTREE_OPTIONS]);
  });

  it('on a corpus of many classes, with more class distributions than clusters', async () => {
    const corpus = generateCorpusDataset({ tokenCount: 6000, tagCount: 20, hasEntities: false });
    const data = selectColumns(corpus, 'word_L1,word_R1,suffix_FOCUS,pos_L2,firstCap_L1');
    const options = ['-mO -k3', '-mM -k5 -L2', '-mJ -k7 -dID', '-mS -w2 -k1'];
    await expectTimblPredictions(splitAtRow(data, data.rows - 80), options);
  });

  it('on words alone, where a group holds most of the rows', async () => {
    const data = selectColumns(
      generateCorpusDataset({ tokenCount: 4000, hasEntities: false }),
      'word_L1,firstCap_FOCUS',
    );
    const options = ['-mO -k1', '-mO -k3 -dID', '-mO:I2 -k2 -dID', '-mM -L5 -k4', '-mJ:I2 -L9 -k1'];
    await expectTimblPredictions(splitAtRow(data, data.rows - 150), options);
  });

  it('on categories, with many duplicates, exact matches and ties', async () => {
    const data = generateTableDataset({
      rowCount: 600,
      numericCount: 0,
      categoricalCount: 4,
      classCount: 4,
      noiseStandardDeviation: 2,
    });
    const options = [
      ...listOptions('O M J S'),
      ...IGTREE_OPTIONS,
      '-mM:O1:J2-3 -k3',
      '-mJ:I2,4 -k1',
      '-mO:I1-3 -k9',
    ];
    await expectTimblPredictions(splitAtRow(data, 400), options);
  });

  it('on numbers', async () => {
    const data = generateTableDataset({ rowCount: 550, numericCount: 4, classCount: 3 });
    // Inverse linear voting is comparable only until TiMBL's first tie, and these rows have none.
    const inverseLinearOptions = listOptions('N', ['-k3 -dIL', '-k7 -dIL', '-k11 -dIL']);
    await expectTimblPredictions(splitAtRow(data, 400), [
      ...listOptions('N C D'),
      ...inverseLinearOptions,
      '-mN -B7 -k3',
    ]);
  });

  it('on many numbers and categories, which are searched by brute force', async () => {
    const unrounded = generateTableDataset({
      rowCount: 200,
      numericCount: 24,
      categoricalCount: 2,
      classCount: 3,
    });
    const data = mapNumbers(unrounded, (number, row, column) =>
      (row + column) % (1 + (column % 12)) === 0 ? Math.round(number) : 0,
    );
    await expectTimblPredictions(splitAtRow(data, 160), listOptions('O:N1-24'));
  });

  it('on numbers with one decimal, whose distances differ by rounding', async () => {
    const unrounded = generateTableDataset({
      rowCount: 550,
      numericCount: 3,
      classCount: 3,
      noiseStandardDeviation: 1,
    });
    const data = mapNumbers(unrounded, (number) => Math.round(50 + 12 * Math.tanh(number)) / 10);
    await expectTimblPredictions(splitAtRow(data, 400), [...listOptions('N M'), ...IGTREE_OPTIONS]);
  });

  it('on mixed columns, one of them constant in training, with missing test values', async () => {
    const table = generateTableDataset({
      rowCount: 550,
      numericCount: 3,
      categoricalCount: 2,
      classCount: 3,
    });
    const data = mapNumbers(table, (number, row, column) => {
      if (column === 2) return row >= 400 && row % 3 === 0 ? 2 : 1;
      return row >= 400 && row % 7 === column ? NaN : number;
    });
    await expectTimblPredictions(splitAtRow(data, 400), listOptions('O:N1-3 J:N1-3:O4'));
  });

  it('with its votes as probabilities, under the options from `formatSettings`', async () => {
    const data = generateTableDataset({ rowCount: 400, numericCount: 2, categoricalCount: 2, classCount: 3 });
    const split = splitAtRow(data, 300);
    const runTimbl = await createTimblRunner(split, createTempDirectory());
    const features = [0, 1, 2, 3];
    for (const voting of ['majority', 'inverse-distance', 'inverse-linear', 'exponential-decay']) {
      const candidate = { features, settings: knn.resolveSettings({ k: 5, metric: 'mvdm', voting }, data) };
      const probabilities = predictSingleCandidate(split, candidate, true).probabilities!;
      runTimbl(`${knn.formatSettings!(candidate, data)} +vdb`).votes.forEach((votes, row) => {
        const total = [...votes.values()].reduce((sum, count) => sum + count);
        getLabels(data).values.forEach((name, label) => {
          expect(probabilities[row * 3 + label]).toBeCloseTo((votes.get(name) ?? 0) / total, 4);
        });
      });
    }
  });
});
