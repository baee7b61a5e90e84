// Format 3 adds to each run's documents the fields that release 0.1.0 did not write. Its cache may also hold results
// without a score.
import type { Database } from 'better-sqlite3';
import { migrateFormat1Schema, type Format1Schema } from '../../shared/io/schema-migration.ts';

interface Documents {
  readonly run: string;
  readonly plan: string;
  readonly origin: string;
  readonly result: string | null;
}

export function migrateToFormat3(db: Database): void {
  const selectOutdated = db.prepare<[], string>(
    "SELECT run FROM run_details WHERE origin -> '$.warnings' IS NULL OR origin -> '$.schema.layout' IS NULL",
  );
  const selectDocuments = db.prepare<[string], Documents>(
    'SELECT run, plan, origin, result FROM run_details WHERE run = ?',
  );
  const update = db.prepare<[Documents]>(
    'UPDATE run_details SET plan = :plan, origin = :origin, result = :result WHERE run = :run',
  );
  for (const run of selectOutdated.pluck().all()) {
    const documents = selectDocuments.get(run)!;
    const origin = JSON.parse(documents.origin) as { schema: Format1Schema };
    const schema = migrateFormat1Schema(origin.schema);
    // Release 0.1.0 had no --positive. Of a table's two classes, it took the later in code-unit order.
    const isBinaryTable = schema.kind === 'table' && schema.classes.length === 2;
    const plan = {
      positive: isBinaryTable ? schema.classes.toSorted()[1] : undefined,
      ...(JSON.parse(documents.plan) as object),
    };
    const resultDefaults = { target: schema.target, positive: plan.positive, warnings: [] };
    update.run({
      run,
      plan: JSON.stringify(plan),
      origin: JSON.stringify({ warnings: [], ...origin, schema }),
      result:
        documents.result &&
        JSON.stringify({ ...resultDefaults, ...(JSON.parse(documents.result) as object) }),
    });
  }
}
