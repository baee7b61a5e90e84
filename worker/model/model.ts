import type { Dataset } from '../../shared/data/dataset.ts';
import type { Log } from '../../shared/diagnostics/log.ts';
import { InputError } from '../../shared/errors.ts';
import { getAttributeColumn, WORD_FEATURE } from '../../shared/features/window.ts';
import { learnTokenStyle } from '../../shared/io/corpora/plain-text/style.ts';
import { writeAtomically } from '../../shared/io/output/atomic.ts';
import { narrowSchema } from '../../shared/io/tables/match-schema.ts';
import type { Schema } from '../../shared/io/types.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { VERSION } from '../../shared/util/package-files.ts';
import { findSourceAttributes, trainAnnotators } from './annotators.ts';
import type { ChainPrediction } from './chain-state.ts';
import { createChain, type Chain, type ModelStep } from './chain.ts';
import type { ModelContents } from './contents.ts';
import { decodeModel, encodeModel, readModel } from './file.ts';
import { readInput, type InputOptions, type ModelInput, type PredictionSource } from './input.ts';
import { toJsonChunks, toPredictions, toTextChunks, type Predictions } from './predictions.ts';
import { pruneDictionaries } from './prune.ts';

export interface PredictOptions extends InputOptions {
  /** Also return each class's probability. */
  probabilities?: boolean;
  log?: Log;
}

export interface ModelSummary {
  readonly kind: 'corpus' | 'table';
  /** The learner of the last trained step. `settings` and `features` describe the same step. */
  readonly learner: string;
  readonly settings: Settings;
  readonly features: readonly string[];
  /** Empty for regression. */
  readonly classes: readonly string[];
  /** The number of training rows. */
  readonly rows: number;
  /** The post-processing rules that were selected, if any were specified. */
  readonly rules?: readonly string[];
}

/** A trained model. Reuse it for repeated predictions: only the first call has the cost of initialization. */
export class Model {
  readonly summary: ModelSummary;
  private chain?: Promise<Chain>;
  private readonly contents: ModelContents;

  constructor(contents: ModelContents) {
    this.contents = contents;
    const { schema, steps, rows } = contents;
    const { learner, settings, features, classes } = steps.findLast((step) => step.kind === 'learned')!;
    const names = features.map(({ name }) => name);
    const rules = steps.find((step) => step.kind === 'rules')?.rules.map(({ name }) => name);
    this.summary = { kind: schema.kind, learner, settings, features: names, classes, rows, rules };
  }

  /** Loads a model file from a path or from its bytes. */
  static async load(source: string | Uint8Array): Promise<Model> {
    if (typeof source === 'string') return new Model(await readModel(source));
    return new Model(
      decodeModel('(bytes in memory)', Buffer.from(source.buffer, source.byteOffset, source.length)),
    );
  }

  async predict(source: PredictionSource, options: PredictOptions = {}): Promise<Predictions> {
    return toPredictions(...(await this.runChain(source, options)));
  }

  /** Streams the output of `featfarm predict`: the input with the prediction as its last column. */
  async *annotate(source: PredictionSource, options: PredictOptions = {}): AsyncGenerator<string> {
    yield* toTextChunks(...(await this.runChain(source, options)));
  }

  /**
   * Streams the output of `featfarm predict --json`. With many probabilities it uses far less memory than `predict`.
   */
  async *json(source: PredictionSource, options: PredictOptions = {}): AsyncGenerator<string> {
    yield* toJsonChunks(...(await this.runChain(source, options)));
  }

  /** Writes the model file atomically. */
  save(path: string): Promise<void> {
    return writeAtomically(path, encodeModel(this.contents));
  }

  private async runChain(
    source: PredictionSource,
    options: PredictOptions,
  ): Promise<[ModelInput, ChainPrediction]> {
    if (options.probabilities && this.summary.classes.length === 0)
      throw new InputError('--probabilities does not apply: the model predicts numbers, not classes');
    const chain = await (this.chain ??= createChain(this.contents.steps));
    const input = await readInput(this.contents, source, options);
    for (const column of input.predictedColumns) {
      options.log?.info({}, `The input has no "${column}" column, so the model predicts that first`);
    }
    for (const { code, message } of input.warnings) options.log?.warn({ code }, message);
    return [input, await chain(input.data, options.probabilities ?? false)];
  }
}

/** Creates a model from `steps`, which were trained on `data` and read the columns named in `features`. */
export async function assembleModel(
  data: Dataset,
  schema: Schema,
  features: readonly string[],
  steps: readonly ModelStep[],
): Promise<Model> {
  const contents: ModelContents = {
    featfarm: VERSION,
    rows: data.rows,
    schema: narrowSchema(schema, features),
    inputs: features,
    steps: pruneDictionaries(steps),
  };
  if (schema.kind === 'table') return new Model(contents);
  const style = learnTokenStyle(getAttributeColumn(data, 'word'));
  const annotators = await trainAnnotators(data, findSourceAttributes(schema, features));
  const inputs = [...new Set([...features, WORD_FEATURE])];
  return new Model({ ...contents, inputs, tagger: { style, annotators } });
}
