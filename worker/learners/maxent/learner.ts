import { getLabels, type Codes, type Dataset } from '../../../shared/data/dataset.ts';
import type { ClassPrediction } from '../../../shared/data/prediction.ts';
import { listAllRows } from '../../../shared/folds/units.ts';
import type { LearnerCandidate, Settings } from '../../../shared/learners/candidate.ts';
import type { Effect } from '../../../shared/learners/effect.ts';
import { memoizeByObject } from '../../../shared/util/memoize.ts';
import type { Address } from '../../kernels/heap.ts';
import { toNamedCodings, type Coding, type EncodedColumn } from '../design/coding.ts';
import { computeImportances } from '../design/importance.ts';
import { RowSet } from '../design/rows.ts';
import type { KernelLearner, ModelState, PredictionWithImportances, TrainTestSplit } from '../learner.ts';
import { createAblationGenerators, predictNextAblation } from './ablation.ts';
import { centreWeights, computeEffects, generateResiduals } from './explanation.ts';
import { Kernel, type Table } from './kernel.ts';
import { buildPrediction } from './prediction.ts';
import { ColumnCache, encoder, PreparedSplit, type CandidateColumns } from './prepared-split.ts';
import { WarmStarts } from './warm-starts.ts';

/** A model that is still in the kernel's memory, with its training table. */
interface Fit {
  readonly prepared: PreparedSplit;
  readonly table: Table;
  readonly weights: Address;
  readonly columns: CandidateColumns;
  /** The weight of the loss relative to the penalty on centred weights. */
  readonly cost: number;
}

/** kernel/README.md specifies the layout of a model, on which stored models depend. */
export class MaxEnt implements KernelLearner<ClassPrediction> {
  private readonly kernel = new Kernel();
  private readonly cache = new ColumnCache();
  private readonly prepareSplit = memoizeByObject(
    (split: TrainTestSplit) => new PreparedSplit(split, this.cache),
  );
  private readonly getWarmStarts = memoizeByObject(
    (prepared: PreparedSplit) => new WarmStarts(this.kernel, prepared),
  );

  *evaluate(
    split: TrainTestSplit,
    candidates: readonly LearnerCandidate[],
    includeProbabilities: boolean,
  ): Iterable<ClassPrediction> {
    for (const candidate of candidates)
      yield this.withFit(split, candidate, (fit) => this.predictTestRows(fit, includeProbabilities));
  }

  explain(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    includeProbabilities: boolean,
  ): PredictionWithImportances {
    return this.withFit(split, candidate, (fit) => {
      const { prepared, table, weights, columns } = fit;
      const outputCount = prepared.labels.classes.length;
      const importances = computeImportances({
        train: prepared.train,
        codings: columns.codings,
        outputCount,
        coefficients: centreWeights(this.kernel.readWeights(weights, table), table.slotCount, outputCount),
        cost: fit.cost,
        getCells: (index) => columns.getTrainColumn(index).cells as Codes,
        generateResiduals: () =>
          generateResiduals(this.kernel.generateScoreBatches(weights, table), prepared.labels),
      });
      return { prediction: this.predictTestRows(fit, includeProbabilities), importances };
    });
  }

  *ablate(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    includeProbabilities: boolean,
  ): Iterable<ClassPrediction> {
    const { features } = candidate;
    const scoreGenerators = this.withFit(split, candidate, ({ prepared, table, weights, columns, cost }) =>
      createAblationGenerators(prepared, {
        terms: features.map((feature, index) => ({
          column: split.data.columns[feature],
          coding: columns.codings[index],
        })),
        weights: this.kernel.readWeights(weights, table),
        cost,
        generateResiduals: () =>
          generateResiduals(this.kernel.generateScoreBatches(weights, table), prepared.labels),
      }),
    );
    for (let remainingCount = features.length; remainingCount > 0; remainingCount--)
      yield predictNextAblation(this.prepareSplit(split), scoreGenerators, includeProbabilities);
  }

  computeEffects(split: TrainTestSplit, candidate: LearnerCandidate, positive?: string): Effect[] {
    return this.withFit(
      split,
      candidate,
      ({ prepared: { labels }, table, weights, columns: { codings } }) => {
        const coefficients = centreWeights(
          this.kernel.readWeights(weights, table),
          table.slotCount,
          labels.classes.length,
        );
        return computeEffects(split.data, candidate.features, { labels, codings, coefficients }, positive);
      },
    );
  }

  fit(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): ModelState {
    return this.withFit({ data, train, test: new Uint32Array() }, candidate, (fit) => ({
      classes: fit.prepared.labels.classes,
      weights: this.kernel.readWeights(fit.weights, fit.table),
      ...toNamedCodings(fit.columns.codings),
    }));
  }

  predict(
    model: ModelState,
    _settings: Settings,
    data: Dataset,
    includeProbabilities: boolean,
  ): ClassPrediction {
    const { kernel } = this;
    const shape = {
      rowCount: data.rows,
      classes: model.classes as Uint16Array,
      labelCount: getLabels(data).size,
    };
    const rowSet = new RowSet(data, listAllRows(data));
    const encodeColumn = (index: number): EncodedColumn =>
      encoder.encode(data.columns[index], model[`coding${index}`] as Coding, rowSet);
    return kernel.run(
      () => data.columns,
      () => {
        const table = kernel.createTable(data.rows, shape.classes.length, data.columns.length, encodeColumn);
        return buildPrediction(
          kernel.generateScoreBatches(kernel.heap.store(model.weights as Float32Array), table),
          shape,
          includeProbabilities,
        );
      },
    );
  }

  private withFit<Result>(
    split: TrainTestSplit,
    { features, settings }: LearnerCandidate,
    callback: (fit: Fit) => Result,
  ): Result {
    const [{ kernel }, prepared, C] = [this, this.prepareSplit(split), Number(settings.C)];
    const warmStart = this.getWarmStarts(prepared).getInitialWeights(features, C);
    const columns = prepared.getColumns(features);
    return kernel.run(
      () => features.map((feature) => split.data.columns[feature]),
      () => {
        const table = kernel.createTable(
          split.train.length,
          prepared.labels.classes.length,
          features.length,
          columns.getTrainColumn,
        );
        const weights = kernel.train(table, prepared.labels, C, warmStart);
        return callback({
          prepared,
          table,
          weights,
          columns,
          cost: prepared.labels.classes.length === 2 ? C / 2 : C,
        });
      },
    );
  }

  private predictTestRows(
    { prepared, weights, columns }: Fit,
    includeProbabilities: boolean,
  ): ClassPrediction {
    const { data, test } = prepared.split;
    const shape = {
      rowCount: test.length,
      classes: prepared.labels.classes,
      labelCount: getLabels(data).size,
    };
    const table = this.kernel.createTable(
      shape.rowCount,
      shape.classes.length,
      columns.codings.length,
      columns.getTestColumn,
    );
    return buildPrediction(this.kernel.generateScoreBatches(weights, table), shape, includeProbabilities);
  }
}
