import type { LearnerSpec } from '../spec.ts';
import { getCandidateIndices, groupIntoBatches } from './batches.ts';
import { createGrid, listTableSettings } from './grid.ts';
import { resolveSettings } from './settings.ts';
import { formatTimblOptions } from './timbl-options.ts';

/** Memory-based learning as TiMBL does it: exact k nearest neighbours, or IGTREE. */
export const knn: LearnerSpec = {
  name: 'knn',
  targets: ['classes', 'tags', 'numbers'],
  listTableSettings,
  version: 3,
  resolveSettings,
  createGrid,
  bundleCandidates: (candidates) => groupIntoBatches(candidates).map(getCandidateIndices),
  formatSettings: formatTimblOptions,
};
