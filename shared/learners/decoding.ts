import { InputError } from '../errors.ts';
import { requireKnownName } from '../text/names.ts';
import type { LearnerCandidate, Settings } from './candidate.ts';
import type { LearnerSpec } from './spec.ts';

/** The settings of the wrapped learner. */
export function omitDecodeSetting(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name !== 'decode'));
}

export function toTokenCandidate({ features, settings }: LearnerCandidate): LearnerCandidate {
  return { features, settings: omitDecodeSetting(settings) };
}

/**
 * Gives a learner of single tokens the setting `decode=viterbi`, which picks the best legal sequence of
 * tags from its probabilities. It keeps the learner's version, so a change to decoding must increment the version of each wrapped learner.
 */
export function withDecoding(spec: LearnerSpec): LearnerSpec {
  return {
    ...spec,
    resolveSettings(userSettings, data) {
      const decode = requireKnownName('value of decode', String(userSettings.decode ?? 'off'), [
        'off',
        'viterbi',
      ]);
      const resolved = spec.resolveSettings(omitDecodeSetting(userSettings), data);
      if (decode === 'off') return resolved;
      if (!data.sentences)
        throw new InputError('decode=viterbi needs the sentences of a corpus, not a table');
      return { ...resolved, decode };
    },
    bundleCandidates:
      spec.bundleCandidates && ((candidates) => spec.bundleCandidates!(candidates.map(toTokenCandidate))),
    formatSettings:
      spec.formatSettings && ((candidate, data) => spec.formatSettings!(toTokenCandidate(candidate), data)),
  };
}
