import { computeHash } from '../../data/pack.ts';
import { requireKnownName } from '../../text/names.ts';
import type { Settings } from '../candidate.ts';
import type { LearnerSpec } from '../spec.ts';
import { toSetting } from './arguments.ts';
import type { DescribedLearner } from './reference.ts';

/**
 * Part of every user-defined learner's fingerprint. Increment it when their input or the use of their output changes.
 */
const ADAPTER_VERSION = 2;

/** `codeHash` covers the learner's code and the versions of its packages. */
export function computeLearnerFingerprint(codeHash: string): string {
  return computeHash(`${ADAPTER_VERSION} ${codeHash}`);
}

/** Only the learner's code knows which arguments are valid, so its first fit validates them. */
export function createUserLearnerSpec({ name, fingerprint, language }: DescribedLearner): LearnerSpec {
  return {
    name,
    version: ADAPTER_VERSION,
    fingerprint,
    fitCost: 'high',
    targets: ['classes', 'tags', 'numbers'],
    resolveSettings(settings): Settings {
      if (language === 'python' && 'input' in settings)
        requireKnownName('value of input', String(settings.input), ['array', 'dataframe']);
      const names = Object.keys(settings).sort();
      return Object.fromEntries(names.map((settingName) => [settingName, toSetting(settings[settingName])]));
    },
    createGrid: () => [{}],
  };
}
