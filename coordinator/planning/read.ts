// Reads the data of a run or a model, with the feature set that its preset requires.
import { getFeatureNames, type Dataset } from '../../shared/data/dataset.ts';
import type { Source } from '../../shared/data/source.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { InputError } from '../../shared/errors.ts';
import { loadCorpus } from '../../shared/io/corpora/corpus.ts';
import { SENTENCES_NAME, collectSentenceTokens, type Sentences } from '../../shared/io/corpora/sentences.ts';
import { detectFormat } from '../../shared/io/loading/detect-format.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import type { LoadedDataset, MatchedDataset } from '../../shared/io/types.ts';
import { withPlaceholderColumns } from '../../shared/stages/stages.ts';
import { mergeLearnerOptions } from './learner.ts';
import type { RunOptions } from './options.ts';

/** A file's path, a table as records, or a corpus whose tokens are `[word, …, tag]`. */
export type TrainingSource = Source | { readonly sentences: Sentences };

/** `--preset best`. It also adds a second pass; see `planStages`. */
const BEST_PRESET = { featureSet: 'rich', learner: 'crf', settings: { epochs: 15, dropout: 0.45 } };

export function isSentences(source: TrainingSource): source is { readonly sentences: Sentences } {
  return source instanceof Object && 'sentences' in source;
}

export function withPreset<Options extends RunOptions>(options: Options): Options {
  return options.preset ? { ...options, ...mergeLearnerOptions(BEST_PRESET, options) } : options;
}

export async function readData(source: TrainingSource, options: RunOptions): Promise<LoadedDataset> {
  const readOptions = {
    ...options,
    featureSet: options.featureSet ?? (options.preset && BEST_PRESET.featureSet),
  };
  if (isSentences(source))
    return loadCorpus(SENTENCES_NAME, collectSentenceTokens(source.sentences), readOptions);
  if (
    options.preset &&
    (typeof source !== 'string' || (await detectFormat(source, readOptions)).reader.kind !== 'corpus')
  ) {
    throw new InputError(
      `--preset ${options.preset} trains a tagger, and the data is read as a table. Run \`featfarm select DATA\`, then \`featfarm train DATA --run\`; or, if it is a corpus, add --format conll.`,
    );
  }
  return loadData(source, readOptions);
}

/** Reads test or development rows into the columns of `data`, which was made from `loaded`. */
export async function readHeldOutData(
  source: Source,
  loaded: LoadedDataset,
  data: Dataset,
  { format, encoding, delimiter, decimal, header }: RunOptions,
): Promise<MatchedDataset> {
  const sourceFeatures = new Set(getFeatureNames(loaded.data));
  const features = getFeatureNames(data).filter((name) => sourceFeatures.has(name));
  const heldOut = await loadWithSchema(source, loaded.schema, {
    format,
    encoding,
    delimiter,
    decimal,
    header,
    features,
    labelled: true,
  });
  return {
    ...heldOut,
    data: withPlaceholderColumns(
      heldOut.data,
      getFeatureNames(data).filter((name) => !sourceFeatures.has(name)),
    ),
  };
}

/** Emits a progress event with the data's summary and warnings, if there are any. */
export function reportDataSummary(
  { onProgress }: Pick<RunOptions, 'onProgress'>,
  { summary = [], warnings }: { summary?: readonly string[]; warnings: readonly Warning[] },
): void {
  if (summary.length + warnings.length > 0)
    onProgress?.({ type: 'data', summary, notes: warnings.map(({ message }) => message) });
}
