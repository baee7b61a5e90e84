import { describe, expect, it } from 'vitest';
import { score } from '../../api/index.ts';
import { formatConlleval } from '../../cli/format/conlleval.ts';
import { createSymbolicColumn, type Dataset } from '../../shared/data/dataset.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { findMetric, scorePrediction } from '../../shared/metrics/metrics.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { writeTestFile } from '../support/cli.ts';
import { hasPython, runPython } from '../support/peers.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const ORACLE = 'test/scoring/oracle.py';

function scoreTags(gold: string[][], predicted: string[][]): ReturnType<typeof score> {
  const sentences = gold.map((tags, index) =>
    tags.map((tag, token) => `w ${tag} ${predicted[index][token]}\n`).join(''),
  );
  return score(writeTestFile(createTempDirectory(), 'tags', sentences.join('\n')));
}

describe.runIf(hasPython())('against the peers', () => {
  it('counts entities as seqeval does, on random tag sequences', async () => {
    const cases = range(30).map((seed) => {
      const random = createRandom(seed);
      const prefixes = seed % 2 ? ['B', 'I'] : ['B', 'I', 'E', 'S'];
      const tags = ['O', 'O', ...prefixes.flatMap((prefix) => [`${prefix}-PER`, `${prefix}-ARGM-LOC`])];
      const drawTag = (): string => tags[Math.floor(random() * tags.length)];
      const gold = range(30).map(() => range(1 + Math.floor(random() * 9)).map(drawTag));
      return {
        gold,
        predicted: gold.map((sentence) => sentence.map((tag) => (random() < 0.25 ? drawTag() : tag))),
      };
    });
    const reports = runPython<Record<string, number[]>[]>(ORACLE, cases);
    for (const [index, { gold, predicted }] of cases.entries()) {
      const actual = await scoreTags(gold, predicted);
      expect(actual.classes.map(({ name }) => name)).toEqual(['ARGM-LOC', 'PER']);
      for (const { name, precision, recall, f1 } of [{ ...actual, name: 'micro avg' }, ...actual.classes])
        expect([precision, recall, f1]).toEqual(
          reports[index][name].map((value) => expect.closeTo(value, 12) as number),
        );
    }
  });

  it("gives scikit-learn's value of every other metric, with and without row weights", () => {
    const cases = range(12).map((seed) => {
      const random = createRandom(seed);
      const names = ['a', 'b', 'c', 'd'].slice(0, 2 + (seed % 3));
      const codes = range(80).map((row) =>
        row < names.length ? row : Math.floor(random() ** 2 * names.length),
      );
      // Few distinct weights, so that probabilities tie.
      const weights = codes.map((code) =>
        names.map((_, label) => Math.ceil(random() * 3) + Number(label === code)),
      );
      const predictedCodes = weights.map((row) => row.indexOf(Math.max(...row)));
      return {
        rowWeights: seed % 2 ? codes.map(() => 0.1 + 3 * random()) : undefined,
        names,
        codes,
        predictedCodes,
        probabilities: weights.flatMap((row) => row.map((weight) => weight / sum(row))),
      };
    });
    const requests = cases.map(({ names, codes, predictedCodes, probabilities, rowWeights }) => {
      const [gold, predicted] = [codes, predictedCodes].map((list) => list.map((code) => names[code]));
      return { names, probabilities, gold, predicted, weights: rowWeights };
    });
    runPython<Record<string, number>[]>(ORACLE, requests).forEach((expectedScores, index) => {
      const { names, codes, predictedCodes, probabilities, rowWeights } = cases[index];
      const data = {
        rows: codes.length,
        columns: [],
        target: createSymbolicColumn('class', codes, names),
        weights: rowWeights && Float64Array.from(rowWeights),
      };
      const prediction = {
        labels: Uint16Array.from(predictedCodes),
        probabilities: Float64Array.from(probabilities),
      };
      for (const [metric, value] of Object.entries(expectedScores))
        expect(
          scorePrediction(
            findMetric(metric, data.target.size === 2 ? data.target.values.toSorted()[1] : undefined),
            data,
            listAllRows(data),
            prediction,
          ),
          metric,
        ).toBeCloseTo(value, 10);
    });
  });

  it("gives scikit-learn's value of the metrics for regression", () => {
    const random = createRandom(1);
    const actual = range(50).map(() => 1e6 + 100 * random());
    const [predicted, weights] = [
      actual.map((number) => number + 30 * random()),
      actual.map(() => 0.1 + random()),
    ];
    const data: Dataset = {
      rows: 50,
      columns: [],
      target: { kind: 'numeric', name: 'y', numbers: Float64Array.from(actual) },
      weights: Float64Array.from(weights),
    };
    const [expectedScores] = runPython<Record<string, number>[]>(ORACLE, [{ actual, predicted, weights }]);
    expect(Object.keys(expectedScores)).toHaveLength(3);
    for (const [metric, value] of Object.entries(expectedScores))
      expect(
        scorePrediction(findMetric(metric), data, listAllRows(data), {
          numbers: Float64Array.from(predicted),
        }),
      ).toBeCloseTo(value, 8);
  });
});

describe('score', () => {
  it.each([
    ['an entity that opens with I-', 'I-A I-A O', 'B-A I-A O', [['A', 1, 1, 1]]],
    ['bare B and I', 'B I B O', 'B I I O', [['', 2, 1, 0]]],
    [
      'labels without a prefix, per token',
      'NOUN NOUN ORGANIZATION',
      'NOUN INTJ ORGANIZATION',
      [
        ['INTJ', 0, 1, 0],
        ['NOUN', 2, 1, 1],
        ['ORGANIZATION', 1, 1, 1],
      ],
    ],
  ])('counts %s', async (_, gold, predicted, expected) => {
    const { classes } = await scoreTags([gold.split(' ')], [predicted.split(' ')]);
    expect(classes.map((type) => [type.name, type.gold, type.predicted, type.correct])).toEqual(expected);
  });

  it("ends an entity with its sentence, and prints conlleval's layout", async () => {
    const scored = await scoreTags(
      [
        ['O', 'B-LOC'],
        ['I-LOC', 'B-PER'],
      ],
      [
        ['O', 'B-LOC'],
        ['O', 'B-PER'],
      ],
    );
    expect(formatConlleval(scored).split('\n')).toEqual([
      'processed 4 tokens with 3 phrases; found: 2 phrases; correct: 2.',
      'accuracy:  75.00%; precision: 100.00%; recall:  66.67%; FB1:  80.00',
      '              LOC: precision: 100.00%; recall:  50.00%; FB1:  66.67  1',
      '              PER: precision: 100.00%; recall: 100.00%; FB1: 100.00  1',
    ]);
  });
});
