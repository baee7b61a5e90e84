// Commands that process one file, without a farm or a store.
import { checkDestination } from '../coordinator/planning/destination.ts';
import { reportDataSummary, readData } from '../coordinator/planning/read.ts';
import { getFeatureNames } from '../shared/data/dataset.ts';
import type { Source } from '../shared/data/source.ts';
import { listAllRows } from '../shared/folds/units.ts';
import { readTags } from '../shared/io/loading/predicted-tags.ts';
import type { FileOptions } from '../shared/io/types.ts';
import { writeInstances } from '../shared/io/writers/instances.ts';
import {
  scoreClass,
  countByClass,
  countConfusion,
  countEntities,
  getGold,
  computeRecall,
  scoreTally,
  sumTallies,
  type ClassScore,
} from '../shared/metrics/counts.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { matchNames } from '../shared/text/names.ts';

export interface FileScore extends Omit<ClassScore, 'name'> {
  readonly rows: number;
  /** The file is a table, so its rows are not tokens. */
  readonly table?: true;
  /** The fraction of rows whose predicted tag is correct. */
  readonly accuracy: number;
  /** Per entity type; for tags without chunk prefixes, per tag. */
  readonly classes: readonly ClassScore[];
}

/** Scores a file whose last two columns are gold and predicted tags, as conlleval does. */
export async function score(
  path: string,
  options: FileOptions & CommandOptions<'score'> = {},
): Promise<FileScore> {
  const tags = await readTags(path, options);
  const rowCount = tags.predicted.length;
  const gold = getGold(tags, listAllRows({ rows: rowCount }));
  const entities = countEntities(gold, tags.predicted);
  const accuracy = computeRecall(sumTallies(countByClass(countConfusion(gold, tags.predicted), gold.names)));
  return {
    ...scoreTally(sumTallies(entities)),
    accuracy,
    rows: rowCount,
    table: tags.sentences ? undefined : true,
    classes: entities.map(scoreClass),
  };
}

export type ExportOptions = CommandOptions<'features'>;

/** Writes one instance per row. */
export async function exportFeatures(
  source: Source,
  options: ExportOptions,
): Promise<{ out: string; rows: number; features: string[] }> {
  await checkDestination(options.out, source, options);
  const { data, ...loaded } = await readData(source, options);
  reportDataSummary(options, loaded);
  const names = getFeatureNames(data);
  const features = matchNames('feature', options.features ?? names, names).map((feature) => names[feature]);
  await writeInstances(data, features, options.out);
  return { out: options.out, rows: data.rows, features };
}
