import { InputError } from '../errors.ts';
import { omitDecodeSetting } from './decoding.ts';
import { defineNumberSetting, parseSettings } from './settings.ts';
import type { LearnerSpec } from './spec.ts';

const SETTINGS = {
  /** Passes over the training sentences. */
  epochs: defineNumberSetting(10, 1, 1000, { isInteger: true }),
  /** The fraction of a token's features that is dropped at each update. */
  dropout: defineNumberSetting(0.1, 0, 0.9),
  /** The required margin between the gold tag's score and any other tag's. */
  margin: defineNumberSetting(4, 0, 20),
  /** Multiplies the learning rate. */
  rate: defineNumberSetting(1, 0.01, 10),
};

export type CrfSettings = Readonly<Record<keyof typeof SETTINGS, number>>;

/** A linear-chain conditional random field, for corpora. */
export const crf: LearnerSpec = {
  name: 'crf',
  targets: ['tags'],
  version: 2,
  resolveSettings(userSettings, data) {
    if (!data.sentences)
      throw new InputError('The crf learner tags the sentences of a corpus. For a table, use maxent or knn.');
    // A CRF always decodes with Viterbi, so `decode=viterbi` is accepted and ignored.
    return parseSettings(
      'crf',
      SETTINGS,
      userSettings.decode === 'viterbi' ? omitDecodeSetting(userSettings) : userSettings,
    );
  },
  createGrid: () =>
    [0.1, 0.3, 0.5].flatMap((dropout) =>
      [4, 2, 0].flatMap((margin) => [1, 0.5, 2].map((rate) => ({ dropout, margin, rate }))),
    ),
};
