// One small problem for each kind of target.
import { getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { findRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import type { TargetKind } from '../../shared/targets/target-type.ts';
import { predictCandidates } from '../../worker/learners/evaluate.ts';
import type { Learner, TrainTestSplit } from '../../worker/learners/learner.ts';
import { decodeColumn } from '../support/columns.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';

/** The columns that decide the target come first. */
export const SAMPLES: Record<TargetKind, () => Dataset> = {
  classes: () =>
    generateTableDataset({
      rowCount: 240,
      numericCount: 3,
      categoricalCount: 2,
      classCount: 3,
      missingFraction: 0.02,
      noiseStandardDeviation: 0.2,
    }),
  numbers() {
    const data = SAMPLES.classes();
    const [first, second] = data.columns.map(decodeColumn);
    const numbers = Float64Array.from(
      getLabels(data).codes,
      (code, row) => code + ((first[row] as number) || 0) - ((second[row] as number) || 0) / 10,
    );
    return { ...data, target: { kind: 'numeric', name: 'amount', numbers } };
  },
  tags() {
    const data = generateCorpusDataset({ tokenCount: 1500 });
    return {
      ...data,
      columns: data.columns.filter(({ name }) =>
        /^(word_FOCUS|(pos|suffix|firstCap)_(FOCUS|L1))$/.test(name),
      ),
    };
  },
};

export function createFirstSplit(data: Dataset): TrainTestSplit {
  const [roles] = makeFolds(data, listAllRows(data), 3, 1);
  return { data, train: findRows(roles, TRAIN), test: findRows(roles, TEST) };
}

export function getTargetKinds({ targets = ['classes', 'tags'] }: LearnerSpec): readonly TargetKind[] {
  return targets;
}

/** Copies of the predictions, since a learner may overwrite each with the next. */
export async function collectPredictions(
  learner: Learner,
  split: TrainTestSplit,
  candidates: readonly LearnerCandidate[],
): Promise<Prediction[]> {
  const predictions: Prediction[] = [];
  for await (const prediction of predictCandidates(learner, split, candidates, true))
    predictions.push(structuredClone(prediction));
  return predictions;
}
