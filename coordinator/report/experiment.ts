// The other stages of the experiment that a run belongs to.
import type { RunResult } from '../assessment/result.ts';
import type { ExperimentRun } from '../planning/experiment.ts';
import type { StoredRun } from '../runs/stored.ts';
import type { Database } from '../store/database.ts';
import { readDetails, listRunHeaders, type RunHeader } from '../store/runs.ts';

export interface StageRun {
  readonly stage: ExperimentRun;
  /** Undefined if the stage has not started, or shares its run with a later stage. */
  readonly run?: RunHeader;
  readonly result?: RunResult;
}

const SELECT_SIBLING_RUNS = `
  SELECT run, origin ->> 'stage' FROM run_details
  WHERE origin -> 'experiment' = (SELECT origin -> 'experiment' FROM run_details WHERE run = ?)`;

/** Pairs each stage with its latest run, except that the stage of `currentRun` is paired with `currentRun`. */
export function readStages(
  db: Database,
  currentRun: RunHeader,
  stages: readonly ExperimentRun[] = [],
): StageRun[] {
  if (stages.length === 0) return [];
  const stageNameByRunId = new Map(
    db.prepare<[string], [string, string]>(SELECT_SIBLING_RUNS).raw().all(currentRun.id),
  );
  const runs = [currentRun, ...listRunHeaders(db)];
  return stages.map((stage) => {
    const run = runs.find(({ id }) => stageNameByRunId.get(id) === stage.name);
    const details =
      run?.status === 'finished' ? readDetails<StoredRun, 'result'>(db, run.id, ['result']) : undefined;
    return { stage, run, result: details?.result };
  });
}
