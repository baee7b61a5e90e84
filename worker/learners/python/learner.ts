// Wraps a Python estimator as a learner. Each column and split is sent to its process once, and then referred to by
// key.
import type { Column, Dataset } from '../../../shared/data/dataset.ts';
import type { Prediction } from '../../../shared/data/prediction.ts';
import type { LearnerCandidate, Settings } from '../../../shared/learners/candidate.ts';
import { toPythonLiteral } from '../../../shared/learners/user/arguments.ts';
import { MAX_CACHED_SPLITS_PER_THREAD } from '../../../shared/protocol/limits.ts';
import { MachineError } from '../../../shared/protocol/machine-error.ts';
import { LruCache } from '../../../shared/util/lru-cache.ts';
import type { Learner, ModelState, PredictionWithImportances, TrainTestSplit } from '../learner.ts';
import type { PythonProcess, Reply } from './process.ts';

/** The fields of python/adapter's `Column`. */
function serializeColumn(column: Column, length: number): object {
  const { name } = column;
  if (column.kind === 'symbolic') return { name, length, codes: column.codes, values: column.values };
  return { name, length, numbers: column.numbers, rows: column.kind === 'sparse' ? column.rows : undefined };
}

function countProbabilityColumns({ target }: Dataset, withProbabilities: boolean): number {
  return withProbabilities && target.kind === 'symbolic' ? target.size : 0;
}

function toPrediction({ numbers, labels, probabilities }: Reply['arrays']): Prediction {
  return numbers
    ? { numbers }
    : { labels: new Uint16Array(labels!), ...(probabilities && { probabilities }) };
}

/** An entry in the Python process's cache: a split, or the columns of a dataset that have been sent. */
interface CacheEntry {
  readonly key: number;
  readonly sentColumns: Set<number>;
}

export class PythonLearner implements Learner {
  private lastKey = 0;
  private readonly evictedKeys: number[] = [];
  private readonly datasets = this.createCache<Dataset['columns']>();
  private readonly splits = this.createCache<TrainTestSplit>();
  private fitCount = 0;
  private readonly name: string;
  private readonly pythonProcess: PythonProcess;

  constructor(name: string, pythonProcess: PythonProcess) {
    this.name = name;
    this.pythonProcess = pythonProcess;
  }

  private createCache<Key extends object>(): LruCache<Key, CacheEntry> {
    return new LruCache(MAX_CACHED_SPLITS_PER_THREAD, ({ key }) => this.evictedKeys.push(key));
  }

  private async sendRequest(request: object): Promise<Reply['arrays']> {
    const { error, isMachineError, arrays } = await this.pythonProcess.sendRequest(request);
    if (error === undefined) return arrays;
    throw new (isMachineError ? MachineError : Error)(`${this.name}: ${error}`);
  }

  /** The request includes any columns and split that the process has not cached. */
  private fitAndPredict(
    split: TrainTestSplit,
    { features, settings }: LearnerCandidate,
    withProbabilities: boolean,
    withImportances = false,
  ): Promise<Reply['arrays']> {
    const { data, train, test } = split;
    const newEntries: [number, object][] = [];
    const addEntry = (fields: object): CacheEntry => {
      newEntries.push([++this.lastKey, fields]);
      return { key: this.lastKey, sentColumns: new Set() };
    };
    const { key: datasetKey, sentColumns } = this.datasets.getOrInsertComputed(data.columns, () =>
      addEntry({}),
    );
    const splitKey = this.splits.getOrInsertComputed(split, () =>
      addEntry({ train, test, weights: data.weights, target: serializeColumn(data.target, data.rows) }),
    ).key;
    const unsentFeatures = features.filter((columnIndex) => !sentColumns.has(columnIndex));
    for (const columnIndex of unsentFeatures) sentColumns.add(columnIndex);
    return this.sendRequest({
      evictedKeys: this.evictedKeys.splice(0),
      newEntries,
      newColumns: unsentFeatures.map((columnIndex) => [
        datasetKey,
        columnIndex,
        serializeColumn(data.columns[columnIndex], data.rows),
      ]),
      datasetKey,
      splitKey,
      features,
      settings: Object.entries(settings).map(([name, value]) => [name, toPythonLiteral(value)]),
      classCount: countProbabilityColumns(data, withProbabilities),
      withImportances,
    });
  }

  async *evaluate(
    split: TrainTestSplit,
    candidates: readonly LearnerCandidate[],
    withProbabilities: boolean,
  ): AsyncIterable<Prediction> {
    for (const candidate of candidates)
      yield toPrediction(await this.fitAndPredict(split, candidate, withProbabilities));
  }

  async explain(
    split: TrainTestSplit,
    candidate: LearnerCandidate,
    withProbabilities: boolean,
  ): Promise<PredictionWithImportances | undefined> {
    const arrays = await this.fitAndPredict(split, candidate, withProbabilities, true);
    const { importances } = arrays;
    return importances && { prediction: toPrediction(arrays), importances: new Float32Array(importances) };
  }

  /** The model stays in the Python process until the next fit. The returned state only identifies it. */
  async fit(data: Dataset, train: Uint32Array, candidate: LearnerCandidate): Promise<ModelState> {
    await this.fitAndPredict({ data, train, test: new Uint32Array() }, candidate, false);
    return { fit: Uint32Array.of(++this.fitCount) };
  }

  async predict(
    { fit: fitIds }: ModelState,
    _: Settings,
    data: Dataset,
    withProbabilities: boolean,
  ): Promise<Prediction> {
    if (fitIds[0] !== this.fitCount)
      throw new Error(`${this.name}: only the most recently fitted model can predict`);
    const predictColumns = data.columns.map((column) => serializeColumn(column, data.rows));
    return toPrediction(
      await this.sendRequest({
        predictColumns,
        classCount: countProbabilityColumns(data, withProbabilities),
      }),
    );
  }
}
