import { sum } from '../../../shared/statistics/descriptive.ts';
import { LruCache } from '../../../shared/util/lru-cache.ts';
import { countColumnSlots } from '../design/coding.ts';
import { countLanes, type Kernel } from './kernel.ts';
import type { PreparedSplit } from './prepared-split.ts';
import { isRelevant } from './relevance.ts';

/** With fewer rows, a fit is too fast to benefit from a warm start. */
const MIN_ROWS = 2000;
/** A candidate with more slots may go to the dual solver, which does not support warm starts. */
const MAX_SLOTS = 256;
const MAX_MODELS_PER_SPLIT = 32;

interface ColumnProfile {
  readonly slotCount: number;
  readonly isRelevant: boolean;
}

/**
 * A fit starts from the model of those of its columns that pass a univariate screen. That model is near the
 * candidate's, and most candidates of a search step share it. It depends only on the candidate and the training rows,
 * so a fit is the same whether or not that model was cached.
 */
export class WarmStarts {
  private readonly profiles = new Map<number, ColumnProfile>();
  private readonly models = new LruCache<string, Float32Array>(MAX_MODELS_PER_SPLIT);
  private readonly kernel: Kernel;
  private readonly prepared: PreparedSplit;

  constructor(kernel: Kernel, prepared: PreparedSplit) {
    this.kernel = kernel;
    this.prepared = prepared;
  }

  /** The relevant columns' model with zeros for the other columns, or undefined if a warm start would not help. */
  getInitialWeights(features: readonly number[], C: number): Float32Array | undefined {
    const { split, labels } = this.prepared;
    const classCount = labels.classes.length;
    const hasNumericColumn = features.some((feature) => split.data.columns[feature].kind !== 'symbolic');
    const isSupported = classCount === 2 || (classCount > 2 && hasNumericColumn);
    if (!isSupported || split.train.length < MIN_ROWS || features.length >= MAX_SLOTS) return undefined;
    const profiles = features.map((feature) => this.getProfile(feature));
    const slotCount = 1 + sum(profiles.map((profile) => profile.slotCount));
    const relevantFeatures = features.filter((_, index) => profiles[index].isRelevant);
    if (slotCount > MAX_SLOTS || relevantFeatures.length === features.length) return undefined;
    const model = this.models.getOrInsertComputed(`${C} ${relevantFeatures.join()}`, () =>
      this.trainModel(relevantFeatures, C),
    );
    return expandWeights(model, profiles, slotCount, countLanes(classCount));
  }

  private trainModel(features: readonly number[], C: number): Float32Array {
    const { kernel, prepared } = this;
    const { split, labels } = prepared;
    const columns = prepared.getColumns(features);
    return kernel.run(
      () => features.map((feature) => split.data.columns[feature]),
      () => {
        const table = kernel.createTable(
          split.train.length,
          labels.classes.length,
          features.length,
          columns.getTrainColumn,
        );
        return kernel.readWeights(kernel.train(table, labels, C), table);
      },
    );
  }

  private getProfile(feature: number): ColumnProfile {
    return this.profiles.getOrInsertComputed(feature, () => {
      const { train } = this.prepared.getColumn(feature);
      const slotCount = countColumnSlots(train.coding);
      return { slotCount, isRelevant: slotCount < MAX_SLOTS && isRelevant(train, this.prepared.labels) };
    });
  }
}

/** Copies the relevant columns' weights from `model` to their slots in a model of all columns. */
function expandWeights(
  model: Float32Array,
  profiles: readonly ColumnProfile[],
  slotCount: number,
  laneCount: number,
): Float32Array {
  const weights = new Float32Array(slotCount * laneCount);
  let [sourceOffset, targetOffset] = [0, 0];
  for (const profile of [{ slotCount: 1, isRelevant: true }, ...profiles]) {
    const length = profile.slotCount * laneCount;
    if (profile.isRelevant) weights.set(model.subarray(sourceOffset, (sourceOffset += length)), targetOffset);
    targetOffset += length;
  }
  return weights;
}
