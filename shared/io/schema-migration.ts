// Migrates the schemas in stores and model files. A released migration's output never changes.
import type { CorpusSchema, Schema, TableSchema } from './types.ts';

type WithOptionalLayout<Current extends Schema> = Omit<Current, 'layout'> & Partial<Pick<Current, 'layout'>>;

/** A schema in a store of format 1 or 2, or in a model file of format 1. */
export type Format1Schema = WithOptionalLayout<CorpusSchema> | WithOptionalLayout<TableSchema>;

/** A schema without `layout` was written by release 0.1.0, which read test and prediction files verbatim. */
export function migrateFormat1Schema(schema: Format1Schema): Schema {
  if (schema.layout) return schema as Schema;
  if (schema.kind === 'corpus')
    return { ...schema, layout: { numbered: false, names: 'given', verbatim: true } };
  return {
    ...schema,
    layout: {},
    features: schema.features.map((feature) => ({ ...feature, verbatim: true })),
  };
}
