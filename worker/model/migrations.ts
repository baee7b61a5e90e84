// Migrates the contents of older model files. All other code sees the current format only.
import { migrateFormat1Schema, type Format1Schema } from '../../shared/io/schema-migration.ts';
import type { Tag } from '../../shared/tags/schemes.ts';
import type { ModelStep } from './chain.ts';
import type { ModelContents } from './contents.ts';

const CONLL_TAG = /^([OBIES]$|[BIESLU]-)/;
const CONLL_OPENING_TAG = /^[BI]-/;

/** The tags of `labels` as release 0.1.0 parsed them. It recognized only the CoNLL notation. */
export function parseConllTags(labels: readonly string[]): Tag[] {
  const areAllConllTags = labels.every((label) => CONLL_TAG.test(label));
  const isChunkScheme = areAllConllTags || labels.some((label) => CONLL_OPENING_TAG.test(label));
  return labels.map((label) => {
    if (label === 'O') return { extends: false, open: false };
    const hasMark = isChunkScheme && CONLL_TAG.test(label) && (areAllConllTags || label.length > 1);
    return hasMark
      ? { type: label.slice(2), extends: 'IEL'.includes(label[0]), open: 'BI'.includes(label[0]) }
      : { type: label, extends: false, open: false };
  });
}

/** Format 2 requires the schema's `layout`, and the `tags` of `votes` and `rules` steps. */
function migrateToFormat2(
  contents: Omit<ModelContents, 'schema'> & { schema: Format1Schema },
): ModelContents {
  let classes: readonly string[] = [];
  const steps = contents.steps.map((step): ModelStep => {
    if (step.kind === 'learned') ({ classes } = step);
    return step.kind === 'votes' || step.kind === 'rules'
      ? { ...step, tags: step.tags ?? parseConllTags(classes) }
      : step;
  });
  return { ...contents, schema: migrateFormat1Schema(contents.schema), steps };
}

/** The entry at index `n` migrates from format version `n + 1` to `n + 2`. */
const MIGRATIONS = [migrateToFormat2];

export const FORMAT_VERSION = MIGRATIONS.length + 1;

export function migrateModel(contents: ModelContents, formatVersion: number): ModelContents {
  return MIGRATIONS.slice(formatVersion - 1).reduce((migrated, migrate) => migrate(migrated), contents);
}
