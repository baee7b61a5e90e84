import type { SymbolicColumn } from '../data/dataset.ts';
import { InputError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import { requireKnownName } from '../text/names.ts';
import { memoizeByObject } from '../util/memoize.ts';
import { formatFeatureName } from './feature-name.ts';
import { createLexiconTemplates } from './lexicon.ts';
import { createRichTemplates } from './rich/index.ts';
import type { Corpus, FeatureSet, FeatureSettings, Template } from './template.ts';
import { createThesisTemplates } from './thesis.ts';
import { shiftColumn, listWindowOffsets, withPadding } from './window.ts';

/** Stored models name their feature set, so the features of a released set must never change. */
const FEATURE_SETS: Record<string, FeatureSet> = {
  thesis: createThesisTemplates,
  rich: createRichTemplates,
};

const getTemplates = memoizeByObject((settings: FeatureSettings): Required<Template>[] => {
  const createTemplates =
    FEATURE_SETS[requireKnownName('feature set', settings.featureSet, Object.keys(FEATURE_SETS))];
  const templates = [
    ...createTemplates(settings),
    ...(settings.lexicons ?? []).flatMap(createLexiconTemplates),
  ];
  const duplicate = templates.find(
    ({ name }, index) => templates.findIndex((other) => other.name === name) < index,
  );
  if (duplicate) throw new InputError(`Duplicate feature name "${duplicate.name}"; rename the column`);
  const offsets = listWindowOffsets(settings.window);
  return templates.map((template) => ({ offsets, ...template }));
});

/** The names of all features that `extractFeatures` can give, in its order. */
export function listCorpusFeatureNames(settings: FeatureSettings): string[] {
  return getTemplates(settings).flatMap(({ name, offsets }) =>
    offsets.map((offset) => formatFeatureName(name, offset)),
  );
}

/** One column per entry of `featureNames`, in template order. The offsets of a template share a dictionary. */
export function extractFeatures(
  corpus: Corpus,
  settings: FeatureSettings,
  featureNames: readonly string[] = listCorpusFeatureNames(settings),
): SymbolicColumn[] {
  checkLimit(
    'cells',
    corpus.rowCount * featureNames.length,
    `${corpus.rowCount} tokens by ${featureNames.length} features`,
  );
  const requestedNames = new Set(featureNames);
  return getTemplates(settings).flatMap((template) => {
    const { name } = template;
    const offsets = template.offsets.filter((offset) => requestedNames.has(formatFeatureName(name, offset)));
    if (offsets.length === 0) return [];
    const padded = withPadding({ ...template.compute(corpus), name });
    return offsets.map((offset) => shiftColumn(padded, offset, corpus.sentences));
  });
}
