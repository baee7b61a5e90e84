// Wraps a user's JavaScript module as a learner. The module runs in the compute thread.
import { pathToFileURL } from 'node:url';
import { densifyColumn, type Column, type Dataset } from '../../../shared/data/dataset.ts';
import type { Prediction } from '../../../shared/data/prediction.ts';
import { selectRows } from '../../../shared/folds/select-rows.ts';
import { listAllRows } from '../../../shared/folds/units.ts';
import type { LearnerCandidate, Settings } from '../../../shared/learners/candidate.ts';
import { toArgument } from '../../../shared/learners/user/arguments.ts';
import { MachineError } from '../../../shared/protocol/machine-error.ts';
import { createRandom } from '../../../shared/statistics/random.ts';
import type { Learner, ModelState, PredictionWithImportances, TrainTestSplit } from '../learner.ts';
import type { Fit, FittedModel, LearnerRow } from './types.ts';

const MAX_STACK_FRAMES = 3;

function getCellValues(storedColumn: Column, rows: Uint32Array): (string | number)[] {
  const column = densifyColumn(storedColumn);
  if (column.kind === 'numeric') return Array.from(rows, (row) => column.numbers[row]);
  const { codes, values } = column;
  return Array.from(rows, (row) => values[codes[row]]);
}

function toLearnerRows(columns: readonly Column[], rows: Uint32Array): LearnerRow[] {
  const valuesByColumn = columns.map((column) => getCellValues(column, rows));
  return Array.from(rows, (_, rowIndex) => valuesByColumn.map((columnValues) => columnValues[rowIndex]));
}

class JavaScriptLearner implements Learner {
  private lastFit?: { readonly fitId: number; readonly model: FittedModel; readonly classes: Set<unknown> };
  private readonly name: string;
  private readonly module: Promise<{ fit?: Fit }>;

  constructor(name: string, module: Promise<{ fit?: Fit }>) {
    this.name = name;
    this.module = module;
  }

  /** Rethrows an error from `callback` with the top MAX_STACK_FRAMES frames of the user's code. */
  private async runUserCode<Result>(callback: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await callback();
    } catch (error) {
      const { stack = '', code: errorCode } = Object(error) as NodeJS.ErrnoException;
      const frames = stack.split('\n').filter((line) => /^\s+at .*file:/.test(line));
      const message = [`${this.name}: ${String(error)}`, ...frames.slice(0, MAX_STACK_FRAMES)].join('\n');
      const isMachineError = /MODULE_NOT_FOUND/.test(errorCode ?? '') || 'syscall' in Object(error);
      throw isMachineError || /RangeError.*(alloc|memory)/i.test(String(error))
        ? new MachineError(message)
        : new Error(message, { cause: error });
    }
  }

  private assert(condition: unknown, message: string): asserts condition {
    if (!condition) throw new Error(`${this.name}: ${message}`);
  }

  private requireOnePerRow<Item>(
    method: string,
    returnedValues: ArrayLike<Item> | undefined,
    rowCount: number,
  ): Item[] {
    const description = returnedValues?.length === undefined ? 'no array' : `${returnedValues.length} values`;
    this.assert(
      returnedValues?.length === rowCount,
      `${method} returned ${description} for ${rowCount} rows`,
    );
    return Array.from(returnedValues);
  }

  /** The model stays in the thread until the next fit. The returned state only identifies it. */
  async fit(
    data: Dataset,
    train: Uint32Array,
    { features, settings }: LearnerCandidate,
  ): Promise<ModelState> {
    const { fit } = await this.runUserCode(() => this.module);
    this.assert(typeof fit === 'function', 'the module must export a function named fit');
    const columns = features.map((feature) => data.columns[feature]);
    const y = getCellValues(data.target, train);
    const classes = new Set(data.target.kind === 'symbolic' ? y : []);
    Math.random = createRandom(0);
    const model = await this.runUserCode(() =>
      fit({
        features: columns.map(({ name, kind }) => ({
          name,
          kind: kind === 'symbolic' ? 'category' : 'number',
        })),
        x: toLearnerRows(columns, train),
        y,
        weights: Array.from(train, (row) => data.weights?.[row] ?? 1),
        settings: Object.fromEntries(
          Object.entries(settings).map(([name, value]) => [name, toArgument(value)]),
        ),
      }),
    );
    this.assert(
      typeof model?.predict === 'function',
      'fit must return an object with a function named predict',
    );
    this.lastFit = { fitId: (this.lastFit?.fitId ?? 0) + 1, model, classes };
    return { fit: Uint32Array.of(this.lastFit.fitId) };
  }

  async predict(
    { fit: fitIds }: ModelState,
    _: Settings,
    data: Dataset,
    withProbabilities: boolean,
  ): Promise<Prediction> {
    this.assert(fitIds[0] === this.lastFit?.fitId, 'only the most recently fitted model can predict');
    const [{ model, classes }, { target, rows: rowCount }] = [this.lastFit, data];
    const x = toLearnerRows(data.columns, listAllRows(data));
    const predicted = this.requireOnePerRow(
      'predict',
      await this.runUserCode(() => model.predict(x)),
      rowCount,
    );
    const isValid = (value: unknown): boolean =>
      target.kind === 'numeric' ? Number.isFinite(value) : classes.has(value);
    const invalidIndex = predicted.findIndex((value) => !isValid(value));
    const expected = target.kind === 'numeric' ? 'a finite number' : 'one of the strings in y';
    this.assert(
      invalidIndex < 0,
      `predict returned ${String(predicted[invalidIndex])}, which is not ${expected}`,
    );
    if (target.kind === 'numeric') return { numbers: Float64Array.from(predicted as number[]) };

    const codeByLabel = new Map(target.values.map((value, code) => [value, code]));
    const labels = Uint16Array.from(predicted, (label) => codeByLabel.get(label as string)!);
    if (!withProbabilities) return { labels };
    const distributions = model.probabilities
      ? this.requireOnePerRow(
          'probabilities',
          await this.runUserCode(() => model.probabilities!(x)),
          rowCount,
        )
      : predicted.map((label) => ({ [label]: 1 }));
    const probabilities = new Float64Array(rowCount * target.size);
    distributions.forEach((distribution, row) => {
      let total = 0;
      for (const [label, probability] of Object.entries(distribution ?? {}))
        if (classes.has(label) && probability >= 0)
          total += probabilities[row * target.size + codeByLabel.get(label)!] = probability;
      this.assert(
        Math.abs(total - 1) < 1e-3,
        'probabilities must return, per row, an object that maps classes to numbers that sum to 1',
      );
    });
    return { labels, probabilities };
  }

  async explain(
    { data, train, test }: TrainTestSplit,
    candidate: LearnerCandidate,
    withProbabilities: boolean,
  ): Promise<PredictionWithImportances | undefined> {
    const state = await this.fit(data, train, candidate);
    const { importances } = this.lastFit!.model;
    if (!importances) return undefined;
    const { features, settings } = candidate;
    this.assert(importances.length === features.length, 'importances must contain one number per feature');
    const prediction = await this.predict(
      state,
      settings,
      selectRows(data, features, test),
      withProbabilities,
    );
    return { prediction, importances: Float32Array.from(importances, (importance) => importance || 0) };
  }
}

/** `onOutput` receives the module's stdout and stderr, which would otherwise mix with the command's output. */
export function loadJavaScriptLearner(name: string, file: string, onOutput: (text: string) => void): Learner {
  process.stdout.write = process.stderr.write = (text: string | Uint8Array): boolean => {
    onOutput(Buffer.from(text).toString());
    return true;
  };
  const module = import(pathToFileURL(file).href) as Promise<{ fit?: Fit }>;
  // The first fit reports a rejected import.
  module.catch(() => undefined);
  return new JavaScriptLearner(name, module);
}
