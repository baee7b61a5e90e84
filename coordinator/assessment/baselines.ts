// The baselines of a result: all features, the no-skill predictor and, for `tune`, the initial settings.
import { createCandidate, hasSameConfig, type Candidate } from '../../shared/learners/candidate.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import { EvaluationError, UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import type { Fold } from '../evaluation/fold.ts';
import { scoreNoSkill } from '../evaluation/no-skill.ts';
import { toCandidate, type RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';
import type { Elimination } from '../selection/strategy.ts';
import { getLevelScores } from './elimination-score.ts';
import { aggregateFolds, type PredictorScores } from './fold-scores.ts';
import type { Baseline, Baselines } from './result.ts';

export interface BaselineScores {
  readonly allFeatures?: PredictorScores;
  readonly noSkill: PredictorScores;
  readonly initialSettings?: PredictorScores;
}

/** The folds on which the final candidate was scored. */
interface BaselineFolds {
  readonly folds?: readonly Fold[];
  readonly test?: Fold;
}

/** Undefined if a fit fails, as one on all columns of a wide table may. That is not an error of the run. */
async function fitBaseline(
  { evaluator }: RunContext,
  candidate: Candidate,
  { folds, test }: BaselineFolds,
): Promise<PredictorScores | undefined> {
  try {
    const [foldScores, testScores] = await Promise.all([
      folds && evaluator.runOnFolds({ type: 'summary' }, candidate, folds, UNCOUNTED_OPTIONS),
      test && evaluator.runOnFolds({ type: 'summary', interval: true }, candidate, [test], UNCOUNTED_OPTIONS),
    ]);
    return { folds: foldScores, test: testScores?.[0] };
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

/** A baseline that equals `finalCandidate` gets `finalScores` and is not fitted again. */
export async function scoreBaselines(
  context: RunContext<Plan>,
  finalCandidate: Candidate,
  finalScores: Promise<PredictorScores>,
  { folds, test }: BaselineFolds,
  elimination?: Elimination,
): Promise<BaselineScores> {
  const { plan, data, evaluator } = context;
  const scoreCandidate = (candidate: Candidate): Promise<PredictorScores | undefined> =>
    hasSameConfig(candidate, finalCandidate) && candidate.features.join() === finalCandidate.features.join()
      ? finalScores
      : fitBaseline(context, candidate, { folds, test });
  const scoreAllFeatures = async (): Promise<PredictorScores | undefined> => {
    if (!elimination || !hasSameConfig(elimination.config, finalCandidate)) {
      const features = plan.search ? plan.features : plan.allFeatures;
      return features && scoreCandidate(toCandidate(data, { ...finalCandidate, features }));
    }
    // The first level of the elimination has already cross-validated all features.
    const [firstLevel] = elimination.levels;
    const heldOut =
      test && (await fitBaseline(context, createCandidate(finalCandidate, firstLevel.subsets[0]), { test }));
    return { folds: getLevelScores(evaluator.metric, firstLevel), test: heldOut?.test };
  };
  const [allFeatures, initialSettings, noSkill] = await Promise.all([
    scoreAllFeatures(),
    plan.command === 'tune' ? scoreCandidate(createCandidate(plan, finalCandidate.features)) : undefined,
    Promise.try(() => ({
      folds: folds?.map((fold) => scoreNoSkill(context, fold)),
      test: test && scoreNoSkill(context, test, true),
    })),
  ]);
  return { allFeatures, noSkill, initialSettings };
}

function describeBaseline({ folds, test }: PredictorScores): Baseline {
  return { ...aggregateFolds(folds ?? [test!]), test: test && { score: test.score, figures: test.figures } };
}

export function describeBaselines({ allFeatures, noSkill, initialSettings }: BaselineScores): Baselines {
  return {
    all: mapOptional(allFeatures, describeBaseline),
    guess: describeBaseline(noSkill),
    defaults: mapOptional(initialSettings, describeBaseline),
  };
}
