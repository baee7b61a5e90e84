// A model may depend on a column that plain text lacks, such as part-of-speech tags. It then includes an annotator: a
// small tagger for that column, trained on the same corpus.
import { createSymbolicColumn, type Dataset } from '../../shared/data/dataset.ts';
import { extractFeatures } from '../../shared/features/extract.ts';
import type { Corpus } from '../../shared/features/template.ts';
import { getAttributeColumn } from '../../shared/features/window.ts';
import { extractWordCorpus } from '../../shared/features/words.ts';
import { createCorpusDataset } from '../../shared/io/corpora/corpus.ts';
import { createUnknownLabels } from '../../shared/io/input/growable-array.ts';
import type { CorpusSchema } from '../../shared/io/types.ts';
import { crf } from '../../shared/learners/crf.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import type { LabelledPrediction } from './chain-state.ts';
import { createChain } from './chain.ts';
import { trainStep, type LearnedStep } from './learned.ts';

export interface Annotator {
  readonly attribute: string;
  readonly step: LearnedStep;
}

/** A column with more distinct values, such as lemmas, is not treated as a tag set. */
const MAX_TAG_COUNT = 400;
const FEATURE_OPTIONS = {
  featureSet: 'rich',
  window: [1, 1],
  attributes: ['word'],
  functionWords: [],
} as const;
const FEATURES = [
  'lower_L1',
  'lower_FOCUS',
  'lower_R1',
  'outline_FOCUS',
  'prefix3_FOCUS',
  'suffix1_FOCUS',
  'suffix2_FOCUS',
  'suffix3_FOCUS',
  'suffix4_FOCUS',
];
const SETTINGS = { epochs: 3, margin: 2 };

/** Returns the corpus columns, other than `word`, from which `features` are derived. */
export function findSourceAttributes(schema: CorpusSchema, features: readonly string[]): string[] {
  const isDerivedFrom = (attribute: string) => (feature: string) =>
    feature.startsWith(attribute) && /^[_A-Z]/.test(feature.slice(attribute.length));
  return schema.attributes.filter(
    (attribute) => attribute !== 'word' && features.some(isDerivedFrom(attribute)),
  );
}

export async function trainAnnotators(data: Dataset, attributes: readonly string[]): Promise<Annotator[]> {
  const annotators: Annotator[] = [];
  const corpus = extractWordCorpus(data);
  for (const attribute of attributes) {
    const labels = getAttributeColumn(data, attribute);
    if (labels.size > MAX_TAG_COUNT) continue;
    const trainingData = createCorpusDataset(
      corpus,
      extractFeatures(corpus, FEATURE_OPTIONS, FEATURES),
      labels,
    );
    const candidate = {
      features: range(FEATURES.length),
      settings: crf.resolveSettings(SETTINGS, trainingData),
    };
    annotators.push({ attribute, step: await trainStep(trainingData, crf, candidate) });
  }
  return annotators;
}

/** Returns `corpus` with the annotator's predicted column added. */
export async function applyAnnotator(corpus: Corpus, { attribute, step }: Annotator): Promise<Corpus> {
  const columns = extractFeatures(
    corpus,
    FEATURE_OPTIONS,
    step.features.map(({ name }) => name),
  );
  const data = createCorpusDataset(corpus, columns, createUnknownLabels(attribute, corpus.rowCount));
  const { labels, classes } = (await (await createChain([step]))(data, false)) as LabelledPrediction;
  const attributes = new Map(corpus.attributes).set(
    attribute,
    createSymbolicColumn(attribute, labels, classes),
  );
  return { ...corpus, attributes };
}
