import type { Codes, Dataset } from '../../../shared/data/dataset.ts';
import type { NumberPrediction } from '../../../shared/data/prediction.ts';
import { listAllRows } from '../../../shared/folds/units.ts';
import type { LearnerCandidate, Settings } from '../../../shared/learners/candidate.ts';
import type { Effect } from '../../../shared/learners/effect.ts';
import { memoizeByObject } from '../../../shared/util/memoize.ts';
import {
  toNamedCodings,
  getNumbers,
  countColumnSlots,
  standardiseRows,
  type Coding,
} from '../design/coding.ts';
import { computeEffect } from '../design/effect.ts';
import { computeImportances, type ResidualBatch } from '../design/importance.ts';
import { RowSet } from '../design/rows.ts';
import type { KernelLearner, ModelState, PredictionWithImportances, TrainTestSplit } from '../learner.ts';
import { canCompensate, generateCompensatedScores, encodeTerms, generateImputedScores } from './ablation.ts';
import { Fitter } from './fitter.ts';
import { encoder, Kernel } from './kernel.ts';
import {
  computePredictions,
  computeScores,
  computeSquaredError,
  unscaleScores,
  type Model,
} from './model.ts';

/** Ridge regression. kernel/README.md describes the model state's layout, on which model files depend. */
export class Ridge implements KernelLearner<NumberPrediction> {
  private readonly kernel = new Kernel();
  private readonly getFitter = memoizeByObject((split: TrainTestSplit) => new Fitter(this.kernel, split));

  *evaluate(split: TrainTestSplit, candidates: readonly LearnerCandidate[]): Iterable<NumberPrediction> {
    const fitter = this.getFitter(split);
    for (const index of candidates.keys())
      yield { numbers: computePredictions(fitter.fit(candidates, index), fitter.test) };
  }

  *computeSquaredErrors(split: TrainTestSplit, candidates: readonly LearnerCandidate[]): Iterable<number> {
    const fitter = this.getFitter(split);
    const [targets, { test }] = [getNumbers(split.data.target), fitter];
    for (const [index, { features }] of candidates.entries()) {
      const fit = fitter.fit(candidates, index);
      yield (
        (fit.products && computeSquaredError(fit.products.getMatrix(features, test), fit)) ??
        computePredictions(fit, test).reduce(
          (sum, prediction, position) =>
            sum + test.getWeight(position) * (prediction - targets[test.rows[position]]) ** 2,
          0,
        )
      );
    }
  }

  explain(split: TrainTestSplit, candidate: LearnerCandidate): PredictionWithImportances {
    const fitter = this.getFitter(split);
    const { train, test } = fitter;
    const fit = fitter.fit([candidate]);
    const importances = computeImportances({
      train,
      codings: fit.terms.map(({ coding }) => coding),
      outputCount: 1,
      coefficients: fit.coefficients,
      cost: 1 / fit.alpha,
      getCells: (index) =>
        encoder.encode(fit.terms[index].column, fit.terms[index].coding, train).cells as Codes,
      generateResiduals: () => [computeResiduals(fit, split.data, train)],
    });
    return { prediction: { numbers: computePredictions(fit, test) }, importances };
  }

  *ablate(split: TrainTestSplit, candidate: LearnerCandidate): Iterable<NumberPrediction> {
    const fitter = this.getFitter(split);
    const { train, test } = fitter;
    const fit = fitter.fit([candidate]);
    const { terms, coefficients } = fit;
    const products =
      canCompensate(coefficients.length) &&
      fitter.getCrossProducts([candidate]).getMatrix(candidate.features, train);
    const ablatedScores = products
      ? generateCompensatedScores(
          encodeTerms(terms, test),
          test.rows.length,
          coefficients,
          this.kernel.computeCompensations(products, fit.alpha, terms, coefficients),
        )
      : generateImputedScores(terms, coefficients, train, test);
    for (const scores of ablatedScores) yield { numbers: unscaleScores(scores, fit) };
  }

  computeEffects(split: TrainTestSplit, candidate: LearnerCandidate): Effect[] {
    const { terms, coefficients } = this.getFitter(split).fit([candidate]);
    let slot = 1;
    return terms.map(({ column, coding }) =>
      computeEffect(column, coding, coefficients.subarray(slot, (slot += countColumnSlots(coding)))),
    );
  }

  fit(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): ModelState {
    const { terms, targetCoding, coefficients } = this.getFitter({
      data,
      train,
      test: new Uint32Array(),
    }).fit([candidate]);
    return { targetCoding, coefficients, ...toNamedCodings(terms.map(({ coding }) => coding)) };
  }

  predict(state: ModelState, _settings: Settings, data: Dataset): NumberPrediction {
    const terms = data.columns.map((column, index) => ({
      column,
      coding: state[`coding${index}`] as Coding,
    }));
    const { targetCoding, coefficients } = state as Record<string, Float64Array>;
    return {
      numbers: computePredictions({ terms, targetCoding, coefficients }, new RowSet(data, listAllRows(data))),
    };
  }
}

function computeResiduals(model: Model, { target }: Dataset, train: RowSet): ResidualBatch {
  const scores = computeScores(model, train);
  const standardisedTargets = standardiseRows(
    getNumbers(target),
    model.targetCoding,
    train.rows,
    new Float64Array(scores.length),
  );
  const residuals = standardisedTargets.map((value, position) => value - scores[position]);
  return { start: 0, rowCount: scores.length, residuals, curvatures: scores.fill(1) };
}
