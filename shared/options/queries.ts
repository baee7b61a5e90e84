import { createListKind, createStringKind, booleanKind, createIntegerKind } from './kinds.ts';
import { defineOption } from './option.ts';

/** Lists of features may contain globs. */
export const QUERY_OPTIONS = {
  run: defineOption(
    createStringKind('id'),
    ['compare'],
    'take the subsets from this run (default: the latest runs that have both)',
  ),
  top: defineOption(createIntegerKind(1), ['results'], 'the number of results to list (default: 20)'),
  bestPerSize: defineOption(booleanKind, ['results'], 'the best subset of each size'),
  with: defineOption(createListKind(), ['results'], 'only subsets with all of these features'),
  without: defineOption(createListKind(), ['results'], 'only subsets with none of these features'),
  features: defineOption(createListKind(), ['results'], 'look up exactly this subset'),
  learner: defineOption(createStringKind('name'), ['results', 'compare'], "only this learner's scores"),
  size: defineOption(createIntegerKind(1), ['results'], 'only subsets of this many features'),
  csv: defineOption(booleanKind, ['results'], 'print CSV', { only: 'flag' }),
  sizes: defineOption(booleanKind, ['runs'], 'also show the disk space that each run uses', { only: 'flag' }),
  out: defineOption(createStringKind('file'), ['report'], 'the output file (default: featfarm-RUN.html)'),
};
