import { defineNumberSetting, parseSettings } from './settings.ts';
import type { LearnerSpec } from './spec.ts';

/** Beyond these bounds, single precision cannot distinguish neighbouring values of C. */
const SETTINGS = { C: defineNumberSetting(1, 1e-6, 1e6) };

/** Ordered by distance from the default, so that a tie goes to the value that is closer to it. */
const C_GRID = [1, 0.3, 3, 0.1, 10, 0.03, 30, 0.01, 100];

/** Maximum entropy: multinomial logistic regression with an L2 penalty. */
export const maxent: LearnerSpec = {
  name: 'maxent',
  isLinear: true,
  version: 10,
  resolveSettings: (userSettings) => parseSettings('maxent', SETTINGS, userSettings),
  createGrid: () => C_GRID.map((C) => ({ C })),
};
