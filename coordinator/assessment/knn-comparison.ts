// MaxEnt models neither non-linear effects nor interactions. A comparison on a sample shows if k-NN is clearly better.
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { makeSampler } from '../../shared/folds/samples.ts';
import { createCandidate, type LearnerConfig } from '../../shared/learners/candidate.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import { UNCOUNTED_OPTIONS, type Fit } from '../evaluation/evaluator.ts';
import { createFold } from '../evaluation/fold.ts';
import { selectTopFeatures } from '../selection/elimination/eliminate.ts';
import type { Elimination } from '../selection/strategy.ts';

const SAMPLE_TRAIN_ROWS = 1000;
const SAMPLE_TEST_ROWS = 300;
/** Two folds are sampled, or three if two have fewer test rows than this. */
const MIN_TEST_ROWS = 400;
/** With fewer rows, no difference is significant. */
const MIN_ROWS = 150;
/** k-NN ranks at most this many columns, and is then reduced to each of KNN_SIZES. */
const MAX_RANKED_COLUMNS = 600;
const KNN_SIZES = [40, 12];
/** k-NN's Brier score must be at most this fraction of MaxEnt's, and lower on every sample. */
const MAX_BRIER_RATIO = 0.8;

export async function compareWithKnn(
  { context, folds, rows }: CrossValidator,
  { levels, chosen, config }: Elimination,
): Promise<Warning[]> {
  const { data, plan } = context;
  if (!chosen || config.learner !== 'maxent' || data.sentences || rows.length < MIN_ROWS) return [];
  const evaluator = context.evaluator.withMetric('brier');
  const foldIndexes = range(folds.length).slice((2 * rows.length) / folds.length < MIN_TEST_ROWS ? -3 : -2);
  const samples = foldIndexes.map((index) =>
    createFold(
      data,
      makeSampler(data, folds[index].split.bytes, plan.seed)(SAMPLE_TRAIN_ROWS, SAMPLE_TEST_ROWS),
    ),
  );
  const createFits = (learnerConfig: LearnerConfig, subsets: (readonly number[])[]): Fit[] =>
    samples.map((fold, index) => ({ fold, candidate: createCandidate(learnerConfig, subsets[index]) }));
  const scoreFits = async (fits: Fit[]): Promise<number[]> =>
    (await evaluator.runFits({ type: 'summary' }, fits, UNCOUNTED_OPTIONS)).map(({ score }) => score);

  const scoreKnn = async (): Promise<number[]> => {
    const knn = evaluator.findLearner('knn');
    const [settings] = knn.listTableSettings!({ ...data, rows: Math.min(rows.length, SAMPLE_TRAIN_ROWS) });
    const knnConfig = { learner: knn.name, settings: knn.resolveSettings(settings, data) };
    const firstLevel = levels.find(({ size }) => size <= MAX_RANKED_COLUMNS) ?? chosen;
    let subsets = foldIndexes.map((index) => firstLevel.subsets[index]);
    for (const size of KNN_SIZES.filter((size) => size < firstLevel.size)) {
      const rankings = await evaluator.runFits(
        { type: 'importances' },
        createFits(knnConfig, subsets),
        UNCOUNTED_OPTIONS,
      );
      subsets = subsets.map((subset, index) =>
        selectTopFeatures(
          { fixed: [], units: subset.map((feature) => [feature]) },
          subset,
          rankings[index].importances,
          size,
        ),
      );
    }
    return scoreFits(createFits(knnConfig, subsets));
  };
  const [knnScores, maxentScores] = await Promise.all([
    scoreKnn(),
    scoreFits(
      createFits(
        config,
        foldIndexes.map((index) => chosen.subsets[index]),
      ),
    ),
  ]);
  if (
    mean(knnScores) > MAX_BRIER_RATIO * mean(maxentScores) ||
    knnScores.some((score, index) => score >= maxentScores[index])
  )
    return [];
  const comparison = `brier ${formatScore('brier', mean(knnScores))} against ${formatScore('brier', mean(maxentScores))}`;
  return [
    {
      code: 'try-knn',
      message: `On a sample, k-NN is clearly ahead of MaxEnt (${comparison}). Try --learner knn.`,
    },
  ];
}
