// `train --run`: finds a finished run in the store, and reads the training data as that run's data was read.
import { basename, resolve } from 'node:path';
import { listColumnBlobs } from '../../shared/data/pack.ts';
import type { Source } from '../../shared/data/source.ts';
import { InputError } from '../../shared/errors.ts';
import { loadWithSchema } from '../../shared/io/loading/load.ts';
import type { LoadedDataset } from '../../shared/io/types.ts';
import type { CommandOptions } from '../../shared/options/index.ts';
import { STAGE_OPTIONS } from '../../shared/options/learning.ts';
import { READING_OPTIONS } from '../../shared/options/reading.ts';
import { filterSelectedRules } from '../../shared/stages/rule-selection.ts';
import { listAddedFeatures, pruneUnusedStages, withPlaceholderColumns } from '../../shared/stages/stages.ts';
import { getPackedDataset } from '../evaluation/fold.ts';
import { chooseLearner, mergeLearnerOptions } from '../planning/learner.ts';
import type { RunOptions } from '../planning/options.ts';
import { locateSource } from '../planning/origin.ts';
import { isSentences, type TrainingSource } from '../planning/read.ts';
import type { RunSelection } from '../planning/training.ts';
import { withDatabase } from '../store/database.ts';
import { readManifest } from '../store/datasets.ts';
import { findRun, listRunHeaders, readDetails } from '../store/runs.ts';
import type { StoredRun } from './stored.ts';

type TrainOptions = RunOptions & Pick<CommandOptions<'train'>, 'run'>;
type FinishedRun = Required<StoredRun> & { readonly id: string };

/** A run determines its data's columns and its stages. The file's format may differ, as it may for `predict`. */
const OPTIONS_FIXED_BY_RUN = [
  'preset',
  'task',
  ...Object.keys(STAGE_OPTIONS),
  ...Object.entries(READING_OPTIONS).flatMap(([name, { commands }]) =>
    (commands as readonly string[]).includes('predict') ? [] : name,
  ),
] as (keyof RunOptions)[];

/** Reads `source` with the run's schema. It need not be the run's own file. */
async function readWithRunSchema(
  { origin, result }: StoredRun,
  source: Source,
  options: RunOptions,
): Promise<LoadedDataset> {
  const tableSchema = origin.schema.kind === 'table' ? origin.schema : undefined;
  const features = tableSchema && !options.features ? result?.features : undefined;
  const fileOptions =
    (origin.path ?? resolve(origin.source)) === locateSource(source).path ? tableSchema?.file : {};
  const { data } = await loadWithSchema(source, origin.schema, {
    ...fileOptions,
    ...options,
    features,
    labelled: true,
  });
  return {
    data,
    schema: { ...origin.schema, classes: data.target.kind === 'symbolic' ? data.target.values : [] },
    summary: [],
    warnings: [],
  };
}

/** Whether `run` was made on `source`, or on a file with the same name and contents in a directory that has moved. */
async function isRunOnSource(run: StoredRun, source: Source, options: TrainOptions): Promise<boolean> {
  const location = locateSource(source);
  if (location.path && run.origin.path === location.path) return true;
  if (basename(run.origin.source) !== basename(location.source)) return false;
  const loaded = await readWithRunSchema(run, source, options).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!loaded) return false;
  const storedManifest = withDatabase(options.db, (db) => readManifest(db, run.datasets.data))!;
  const { labels, columns } = getPackedDataset(loaded.data).manifest;
  const hashesByName = new Map(
    [labels, ...columns].map((column) => [column.name, listColumnBlobs(column).join()]),
  );
  return [storedManifest.labels, ...storedManifest.columns].every((column) =>
    [undefined, listColumnBlobs(column).join()].includes(hashesByName.get(column.name)),
  );
}

/** A store may hold runs on many files, so without a run id only those on `source` count, the finished ones first. */
async function findFinishedRun(source: Source, options: TrainOptions): Promise<FinishedRun> {
  const runId = typeof options.run === 'string' ? options.run : undefined;
  const headers = withDatabase(options.db, (db) =>
    runId === undefined ? listRunHeaders(db) : [findRun(db, runId)],
  );
  for (const { id } of headers.toSorted(
    (a, b) => Number(b.status === 'finished') - Number(a.status === 'finished'),
  )) {
    const run = withDatabase(options.db, (db) => readDetails<StoredRun>(db, id));
    if (runId === undefined && !(await isRunOnSource(run, source, options))) continue;
    if (run.result) return { ...run, id, result: run.result };
    throw new InputError(`Run ${id} has no winner yet. Finish it with \`featfarm resume ${id}\`.`);
  }
  throw new InputError(
    `The store holds no run on ${locateSource(source).source}. To train another file's winner, give --run its id; \`featfarm runs\` lists them.`,
  );
}

export async function loadRunSelection(source: TrainingSource, options: TrainOptions): Promise<RunSelection> {
  const conflictingOption = OPTIONS_FIXED_BY_RUN.find((name) => options[name] !== undefined);
  if (conflictingOption)
    throw new InputError(
      `The run decides how its data is read, and its stages, so --run cannot go with "${conflictingOption}"`,
    );
  if (isSentences(source)) throw new InputError("A run's winner is trained on a file or on records");
  const run = await findFinishedRun(source, options);
  const { plan, origin, result } = run;
  const loaded = await readWithRunSchema(run, source, options);
  const data = withPlaceholderColumns(loaded.data, listAddedFeatures(plan.stages ?? {}).flat());
  const choice = chooseLearner(data, mergeLearnerOptions(result, options));
  const featureNames = choice.features.map((feature) => data.columns[feature].name);
  const stages = plan.stages && pruneUnusedStages(plan.stages, featureNames);
  const rules = plan.rules && filterSelectedRules(plan.rules, result.rules!.verdicts);
  const summary = [`Training the winner of run ${run.id} (${plan.command} ${origin.source})`];
  return {
    loaded: { ...loaded, summary },
    staged: { data, choice, stages, rules, warnings: [] },
    runPlan: plan,
  };
}
