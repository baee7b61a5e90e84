import { getTargetNumbers, type Dataset } from '../data/dataset.ts';
import { requireClassPrediction, requireNumbers, type Prediction } from '../data/prediction.ts';
import { computeMoments } from '../targets/numbers.ts';
import { memoizeByObject } from '../util/memoize.ts';
import { mapOptional } from '../util/optional.ts';
import {
  countByClass,
  countConfusion,
  countEntities,
  getGold,
  sumTallies,
  type Counts,
  type Gold,
  type Tally,
} from './counts.ts';
import type { MetricSpec } from './spec.ts';

/** A search scores thousands of predictions against the same rows. */
const getMoments = memoizeByObject((data: Dataset) =>
  memoizeByObject((rows: Uint32Array) => computeMoments(data, rows)),
);

/** A prediction of `rows` with their true targets: all that a metric may read. Each statistic is computed lazily. */
export class MetricInput {
  private confusionCells?: Counts['confusion'];
  private entityTallies?: Tally[];
  private readonly data: Dataset;
  private readonly rows: Uint32Array;
  private readonly prediction: Prediction;
  private readonly parameters: MetricSpec['parameters'];
  /** The weighted sum of squared errors, if the learner has already computed it. */
  private readonly squaredErrors?: number;

  constructor(
    data: Dataset,
    rows: Uint32Array,
    prediction: Prediction,
    parameters: MetricSpec['parameters'],
    squaredErrors?: number,
  ) {
    this.data = data;
    this.rows = rows;
    this.prediction = prediction;
    this.parameters = parameters;
    this.squaredErrors = squaredErrors;
  }

  get gold(): Gold {
    return getGold(this.data, this.rows);
  }

  get probabilities(): ArrayLike<number> {
    const { probabilities } = requireClassPrediction(this.prediction);
    if (probabilities) return probabilities;
    throw new Error('The metric needs class probabilities');
  }

  /** The code of the positive class, if there is one. */
  get positive(): number | undefined {
    return mapOptional(this.parameters.positive, (name) => this.gold.names.indexOf(name));
  }

  get confusion(): Counts['confusion'] {
    return (this.confusionCells ??= countConfusion(
      this.gold,
      requireClassPrediction(this.prediction).labels,
    ));
  }

  get classes(): Tally[] {
    return countByClass(this.confusion, this.gold.names);
  }

  /** For a corpus, the tally of all entities; for a table, that of the positive class. */
  get positiveTally(): Tally {
    if (!this.data.sentences)
      return sumTallies(this.classes.filter(([name]) => name === this.parameters.positive));
    return sumTallies(
      (this.entityTallies ??= countEntities(this.gold, requireClassPrediction(this.prediction).labels)),
    );
  }

  /** The confusion matrix of a classification, and the entity tallies if a metric has computed them. */
  get counts(): Counts | undefined {
    return 'labels' in this.prediction
      ? { confusion: this.confusion, entities: this.entityTallies }
      : undefined;
  }

  /** The variance of a numeric target in `rows`. */
  get variance(): number {
    return getMoments(this.data)(this.rows).variance;
  }

  get meanSquaredError(): number {
    return this.divideByWeight(this.squaredErrors ?? this.sumErrors((error) => error * error));
  }

  get meanAbsoluteError(): number {
    return this.divideByWeight(this.sumErrors(Math.abs));
  }

  private divideByWeight(total: number): number {
    return total / getMoments(this.data)(this.rows).weight;
  }

  private sumErrors(computeLoss: (error: number) => number): number {
    const [{ rows }, { weights }] = [this, this.data];
    const [actual, predicted] = [getTargetNumbers(this.data), requireNumbers(this.prediction)];
    let total = 0;
    for (let index = 0; index < rows.length; index++)
      total += (weights ? weights[rows[index]] : 1) * computeLoss(predicted[index] - actual[rows[index]]);
    return total;
  }
}
