import {
  createSymbolicColumn,
  densifyColumn,
  getLabels,
  type Column,
  type Dataset,
  type SparseColumn,
} from '../../shared/data/dataset.ts';
import type { ClassPrediction } from '../../shared/data/prediction.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom, type Random } from '../../shared/statistics/random.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { countLanes } from '../../worker/learners/maxent/kernel.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';

/** Describes a synthetic table in which every column is informative of the class. */
export interface TableSpec {
  readonly rowCount: number;
  readonly classCount: number;
  readonly numericCount?: number;
  /** The number of values of each symbolic column; a few are common and most are rare. */
  readonly cardinalities?: readonly number[];
  /** The separation between the classes; from about 5 they are linearly separable. */
  readonly signal?: number;
  /** The scale of the noise common to all numeric columns, relative to each column's independent noise. */
  readonly sharedNoiseScale?: number;
  readonly missingFraction?: number;
  /** The fraction of numeric cells that are zero. If it is set, the columns are stored sparse. */
  readonly zeroFraction?: number;
  /** Gives the rows weights from 0.05 to 20. */
  readonly isWeighted?: boolean;
  readonly seed?: number;
}

export function sampleNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

function createValueNames(count: number): string[] {
  return range(count).map((index) => `v${String(index).padStart(6, '0')}`);
}

export function generateTable(spec: TableSpec): Dataset {
  const {
    rowCount,
    classCount,
    numericCount = 0,
    cardinalities = [],
    signal = 0.7,
    sharedNoiseScale = 0,
    missingFraction = 0,
  } = spec;
  const random = createRandom(spec.seed ?? 1);
  const labels = range(rowCount).map(() => Math.floor(classCount * random() ** 1.3));
  const sharedNoise = labels.map(() => sharedNoiseScale * sampleNormal(random));
  const numericColumns = range(numericCount).map((index): Column => {
    const centres = range(classCount).map(() => signal * sampleNormal(random));
    const scale = 10 ** ((index % 7) * 2 - 6);
    const cells = Float64Array.from(labels, (label, row) =>
      random() < missingFraction
        ? NaN
        : scale * (100 + centres[label] + sharedNoise[row] + sampleNormal(random)),
    );
    const name = `number${index}`;
    if (spec.zeroFraction === undefined) return { kind: 'numeric', name, numbers: cells };
    const nonZeroProbabilities = centres.map((centre) => (1 - spec.zeroFraction!) * Math.exp(centre / 2));
    return createSparseColumn(
      name,
      cells.map((cell, row) => (random() < nonZeroProbabilities[labels[row]] ? cell - 97 * scale : 0)),
    );
  });
  const symbolicColumns = cardinalities.map((size, index) => {
    const shifts = range(classCount).map(() => Math.floor(random() * size));
    const codes = labels.map((label) => {
      const rank = Math.floor((size + 1) ** random()) - 1;
      return (rank + (random() < signal / (1 + signal) ? shifts[label] : 0)) % size;
    });
    return createSymbolicColumn(`symbol${index}`, codes, createValueNames(size));
  });
  const weights = spec.isWeighted ? Float64Array.from(labels, () => 20 ** (2 * random() - 1)) : undefined;
  return {
    rows: rowCount,
    columns: [...numericColumns, ...symbolicColumns],
    target: createSymbolicColumn('class', labels, createValueNames(classCount)),
    weights,
  };
}

export function createSparseColumn(name: string, cells: Float64Array): SparseColumn {
  const rows = Uint32Array.from(cells.keys()).filter((row) => cells[row] !== 0);
  return {
    kind: 'sparse',
    name,
    length: cells.length,
    rows,
    numbers: Float64Array.from(rows, (row) => cells[row]),
  };
}

/** Converts a split to the JSON input of oracle.py. */
export function toOracleInput({ data, train, test }: TrainTestSplit): object {
  const [target, ...columns] = [data.target, ...data.columns.map(densifyColumn)].map((column) =>
    column.kind === 'symbolic'
      ? { codes: [...column.codes], size: column.size }
      : { numbers: [...column.numbers] },
  );
  return { columns, target, weights: data.weights && [...data.weights], train: [...train], test: [...test] };
}

/** A table of `rows`, with the same dictionaries. */
export function selectTableRows(data: Dataset, rows: readonly number[]): Dataset {
  return selectRows(data, range(data.columns.length), Uint32Array.from(rows));
}

/** A split whose test set is every fifth row. */
export function createSplit(data: Dataset): TrainTestSplit {
  const rows = Uint32Array.from(range(data.rows));
  return { data, train: rows.filter((row) => row % 5 !== 4), test: rows.filter((row) => row % 5 === 4) };
}

export function createFullCandidate(data: Dataset, C = 1): LearnerCandidate {
  return { features: range(data.columns.length), settings: { C } };
}

export function predictSplit(
  learner: MaxEnt,
  split: TrainTestSplit,
  candidate: LearnerCandidate,
): Required<ClassPrediction> {
  const [prediction] = learner.evaluate(split, [candidate], true);
  return prediction as Required<ClassPrediction>;
}

/** The L2 penalty in scikit-learn's parametrisation: one weight vector for two classes, otherwise centred vectors. */
function computePenalty(weights: ArrayLike<number>, classCount: number): number {
  const laneCount = countLanes(classCount);
  let penalty = 0;
  for (let offset = laneCount; offset < weights.length; offset += laneCount) {
    let sum = 0;
    for (let index = offset; index < offset + classCount - 1; index++) {
      sum += weights[index];
      penalty += weights[index] ** 2 / 2;
    }
    if (classCount > 2) penalty -= sum ** 2 / classCount / 2;
  }
  return penalty;
}

/** scikit-learn's objective, evaluated at the model that `learner.fit` returns. */
export function computeObjective(
  learner: MaxEnt,
  { data, train }: TrainTestSplit,
  candidate: LearnerCandidate,
): number {
  const model = learner.fit(data, train, candidate);
  const columns = candidate.features.map((feature) => data.columns[feature]);
  const { probabilities = [] } = learner.predict(model, candidate.settings, { ...data, columns }, true);
  const { codes, size } = getLabels(data);
  const loss = train.reduce(
    (sum, row) => sum - (data.weights?.[row] ?? 1) * Math.log(probabilities[row * size + codes[row]]),
    0,
  );
  return computePenalty(model.weights, model.classes.length) + Number(candidate.settings.C) * loss;
}
