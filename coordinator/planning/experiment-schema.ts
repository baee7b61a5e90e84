// The schema of an experiment file, which docs/experiments.md describes. Options have the library's names.
import { createStrictObjectSchema, createListSchema } from '../../shared/io/config/schemas.ts';
import { describeInvalidValue } from '../../shared/options/index.ts';
import {
  LEARNER_OPTIONS,
  SCORING_OPTIONS,
  SEARCH_OPTIONS,
  STAGE_OPTIONS,
} from '../../shared/options/learning.ts';
import { SCORING_COMMANDS, type OptionGroup, type GroupOptions } from '../../shared/options/option.ts';
import { READING_OPTIONS } from '../../shared/options/reading.ts';
import type { RunOptions } from './options.ts';

import * as z from 'zod/mini';

const TEXT = z.string().check(z.minLength(1));
const NAMES = createListSchema(TEXT, 0);
const NUMBER = z.number();

/** These are either top-level keys or stage references of the file, or do not apply to an experiment. */
const EXCLUDED_OPTIONS = ['test', 'dev', 'accept', 'chunker', 'firstStage'];

/** A list option also accepts a single item, and YAML may parse an item as a number or a boolean. */
function createOptionSchemas(...groups: OptionGroup[]): Record<string, z.ZodMiniType> {
  const options = groups
    .flatMap((group) => Object.entries(group))
    .filter(([name, { only }]) => !only && !EXCLUDED_OPTIONS.includes(name));
  const listItem = z.pipe(z.union([z.string(), NUMBER, z.boolean()]), z.transform(String));
  const entries = options.map(([name, { kind }]) => {
    const schema = z.custom((value) => !describeInvalidValue(kind, value), {
      error: ({ input }) => describeInvalidValue(kind, input),
    });
    return [name, z.optional(kind.isList ? createListSchema(listItem, 0) : schema)] as const;
  });
  return Object.fromEntries(entries);
}

const OPTIONS = createOptionSchemas(LEARNER_OPTIONS, SEARCH_OPTIONS, SCORING_OPTIONS, STAGE_OPTIONS);

/** Published scores to compare with, as percentages. */
const REFERENCE = z.partial(
  createStrictObjectSchema({
    development: NUMBER,
    test: NUMBER,
    features: NAMES,
    rules: z.record(TEXT, z.tuple([NUMBER, NUMBER])),
  }),
);

const STAGE_FIELDS = z.partial(
  createStrictObjectSchema({
    command: z.enum(SCORING_COMMANDS),
    label: TEXT,
    heading: TEXT,
    reference: REFERENCE,
    from: TEXT,
    chunker: TEXT,
    firstStage: TEXT,
  }),
);

export const EXPERIMENT_FILE = createStrictObjectSchema({
  title: z.optional(TEXT),
  reference: z._default(TEXT, 'reference'),
  train: TEXT,
  dev: z.optional(TEXT),
  test: z.optional(TEXT),
  read: z._default(
    createStrictObjectSchema(createOptionSchemas(READING_OPTIONS)) as z.ZodMiniType<
      GroupOptions<typeof READING_OPTIONS>
    >,
    {},
  ),
  defaults: z._default(createStrictObjectSchema(OPTIONS) as z.ZodMiniType<EntryOptions>, {}),
  retune: z._default(z.boolean(), false),
  stages: z
    .array(
      createStrictObjectSchema({
        name: TEXT,
        ...STAGE_FIELDS.shape,
        ...OPTIONS,
      }) as z.ZodMiniType<StageEntry>,
    )
    .check(z.minLength(1)),
});

export type EntryOptions = Omit<RunOptions, 'chunker' | 'firstStage'>;
export type StageEntry = { name: string } & z.infer<typeof STAGE_FIELDS> & EntryOptions;
export type ExperimentFile = z.infer<typeof EXPERIMENT_FILE>;
export type Reference = z.infer<typeof REFERENCE>;
