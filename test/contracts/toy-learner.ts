// A minimal learner: a spec, `fit` and `predict`. It predicts the majority class of each value of its first feature.
import { densifyColumn, getLabels, type Column } from '../../shared/data/dataset.ts';
import { defineNumberSetting, parseSettings } from '../../shared/learners/settings.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { Learner } from '../../worker/learners/learner.ts';

const spec: LearnerSpec = {
  name: 'one-rule',
  version: 1,
  resolveSettings: (userSettings) =>
    parseSettings('one-rule', { prior: defineNumberSetting(1, 0.1, 10) }, userSettings),
  createGrid: () => [{ prior: 1 }, { prior: 3 }],
};

/** A numeric column is discretized by sign. */
function discretizeColumn(source: Column): { cells: ArrayLike<number>; size: number } {
  const column = densifyColumn(source);
  if (column.kind === 'symbolic') return { cells: column.codes, size: column.size };
  return { cells: column.numbers.map((number) => Number(number > 0)), size: 2 };
}

const learner: Learner = {
  fit(data, train, { features, settings }) {
    const { codes, size: classCount } = getLabels(data);
    const { cells, size } = discretizeColumn(data.columns[features[0]]);
    const counts = new Float64Array((size + 1) * classCount);
    for (const row of train)
      for (let value = 0; value <= size; value++)
        counts[value * classCount + codes[row]] +=
          value === cells[row] ? 1 : Number(settings.prior) / train.length;
    return Promise.resolve({ counts });
  },
  predict({ counts }, _, data, withProbabilities) {
    const classCount = getLabels(data).size;
    const rows = Array.from(discretizeColumn(data.columns[0]).cells, (cell) => [
      ...counts.subarray(cell * classCount, (cell + 1) * classCount),
    ]);
    const probabilities = Float64Array.from(rows.flatMap((row) => row.map((count) => count / sum(row))));
    return {
      labels: Uint16Array.from(rows, (row) => row.indexOf(Math.max(...row))),
      ...(withProbabilities && { probabilities }),
    };
  },
};

export const toyLearner = { spec, createLearner: (): Promise<Learner> => Promise.resolve(learner) };
