// Reads a stored run's input, so that it can be resumed.
import { InputError } from '../../shared/errors.ts';
import type { CommandOptions } from '../../shared/options/index.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import type { RunResult } from '../assessment/result.ts';
import type { Origin } from '../planning/origin.ts';
import type { Plan } from '../planning/plan.ts';
import type { RunInput } from '../planning/run-input.ts';
import { withDatabase } from '../store/database.ts';
import { loadDataset } from '../store/datasets.ts';
import type { RunDetails, RunSummary } from '../store/records.ts';
import { findRun, hasScores, readDetails, summariseRun } from '../store/runs.ts';

export type StoredRun = RunDetails<Plan, Origin, RunResult>;

/** A new budget defines a new run, which finds the scores of `run` in the cache. `run` itself is not changed. */
function applyBudget(
  input: RunInput,
  { accept, maxSeconds, maxEvaluations }: CommandOptions<'resume'>,
  run: RunSummary,
): RunInput {
  const hasNewBudget = (maxSeconds ?? maxEvaluations) !== undefined;
  if (!hasNewBudget && (!accept || run.status === 'finished')) return input;
  const { plan, origin } = input;
  if (!plan.search)
    throw new InputError(
      `Run ${run.id} was started by ${plan.command}. Only a select run takes a budget or --accept`,
    );
  if (accept && hasNewBudget) throw new InputError('--accept and a new budget are mutually exclusive');
  const search = {
    ...plan.search,
    maxSeconds,
    maxEvaluations,
    accepted: accept ? Math.round(1000 * run.seconds) : undefined,
  };
  return {
    ...input,
    id: undefined,
    plan: { ...plan, search },
    origin: { ...origin, experiment: undefined, stage: undefined },
  };
}

/** The run whose id starts with `options.run`; by default the latest unfinished one, or else the latest. */
export function readRun(options: CommandOptions<'resume'>): RunInput {
  return withDatabase(options.db, (db) => {
    // A run that failed before its first score must not take precedence over one that has work to continue.
    const header = findRun(db, options.run, (run) =>
      run.status === 'failed' ? hasScores(db, run) : run.status !== 'finished',
    );
    const { plan, origin, datasets } = readDetails<StoredRun>(db, header.id);
    const [data, test, dev] = ['data', 'test', 'dev'].map((role) =>
      mapOptional(datasets[role], (hash) => loadDataset(db, hash)),
    );
    const input = { id: header.id, plan, origin, data: data!, test, dev };
    return applyBudget(input, options, summariseRun(db, header));
  });
}
