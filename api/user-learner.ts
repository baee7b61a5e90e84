// User-defined learners. Only those named in the caller's options are fingerprinted, and so can be loaded.
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { BroadcastChannel } from 'node:worker_threads';
import type { Experiment } from '../coordinator/planning/experiment.ts';
import type { RunOptions } from '../coordinator/planning/options.ts';
import type { Log } from '../shared/diagnostics/log.ts';
import { InputError } from '../shared/errors.ts';
import type { Settings } from '../shared/learners/candidate.ts';
import type { LearnerSpec } from '../shared/learners/spec.ts';
import { toSetting, type Argument, type Arguments } from '../shared/learners/user/arguments.ts';
import {
  isUserLearner,
  parseLearnerReference,
  createLearnerNotNamedError,
  type DescribedLearner,
  type LearnerSource,
  type UserLearnerReference,
} from '../shared/learners/user/reference.ts';
import { computeLearnerFingerprint } from '../shared/learners/user/spec.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { USER_LEARNER_OPTIONS } from '../shared/options/user-learners.ts';

/** A user-defined learner also accepts null, arrays and objects as settings. */
export type WithArguments<Options> = {
  [Name in keyof Options]: Name extends 'settings'
    ? Arguments
    : Name extends 'grid'
      ? Readonly<Record<string, readonly Argument[]>> | readonly Arguments[]
      : Options[Name];
};

export interface UserLearnerOptions {
  readonly learner?: string | URL | readonly (string | URL)[];
  readonly python?: string;
}

export interface UserLearners {
  /** Returns the learners with fingerprints of their current code. */
  readonly describe: () => Promise<DescribedLearner[]>;
  /** Stops logging the learners' output. The process can exit without calling this. */
  readonly close: () => void;
}

export { isUserLearner };

const MAX_LOGGED_LINES = 10;

async function computeCodeHash(source: LearnerSource, python: string): Promise<string> {
  if (source.language === 'javascript')
    return (await import('../worker/learners/javascript/fingerprint.ts')).computeJavaScriptFingerprint(
      source.file,
    );
  const { computePythonFingerprint } = await import('../worker/learners/python/fingerprint.ts');
  return computePythonFingerprint({ ...source, python });
}

async function describeLearner(
  reference: UserLearnerReference,
  { python: pythonOption }: UserLearnerOptions,
  outputChannel: string,
): Promise<DescribedLearner> {
  const source = parseLearnerReference(reference);
  const python = pythonOption ?? USER_LEARNER_OPTIONS.python.default;
  if (source.file && !statSync(source.file, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`Cannot find the learner's file ${source.file}`);
  const hash = await computeCodeHash(source, python);
  const workerFlags = [
    `--learner=${String(reference)}`,
    ...(pythonOption ? [`--python=${pythonOption}`] : []),
  ];
  return { ...source, fingerprint: computeLearnerFingerprint(hash), python, outputChannel, workerFlags };
}

/** Logs the first MAX_LOGGED_LINES distinct lines that the compute threads forward. */
function logLearnerOutput(channelName: string, log: Log): BroadcastChannel {
  const channel = new BroadcastChannel(channelName);
  const loggedLines = new Set<string>();
  channel.onmessage = (message) => {
    const line = (message as { data: string }).data;
    if (loggedLines.has(line) || loggedLines.size > MAX_LOGGED_LINES) return;
    if (loggedLines.add(line).size > MAX_LOGGED_LINES)
      log.warn({}, 'Further output from the learner is not shown');
    else log.warn({}, `The learner printed: ${line}`);
  };
  return channel.unref();
}

export function openUserLearners(options: UserLearnerOptions, log: Log): UserLearners {
  const references = [options.learner].flat().filter(isUserLearner);
  const names = references.map((reference) => parseLearnerReference(reference).name);
  const duplicateName = names.find((name, index) => names.indexOf(name) < index);
  if (duplicateName)
    throw new InputError(`Two learners have the name ${duplicateName}. Give --learner only one of them.`);
  const channelName = references.length > 0 ? randomUUID() : '';
  const channel = channelName ? logLearnerOutput(channelName, log) : undefined;
  return {
    describe: () =>
      Promise.all(references.map((reference) => describeLearner(reference, options, channelName))),
    close: () => channel?.close(),
  };
}

/** The name that identifies a learner in plans, results and workers. */
export function getLearnerName(learner: string | URL): string {
  return isUserLearner(learner) ? parseLearnerReference(learner).name : learner;
}

/**
 * Throws if `learner` is user-defined and not in `allowedLearners`. `requester` names the stored run or file that uses
 * it.
 */
export function requireAllowedLearner(
  learner: string,
  allowedLearners: readonly LearnerSpec[],
  requester: string,
): void {
  if (!isUserLearner(learner) || allowedLearners.some(({ name }) => name === getLearnerName(learner))) return;
  throw createLearnerNotNamedError(learner, requester);
}

/** Replaces each stage's learner reference with its name. Every user-defined one must be in `allowedLearners`. */
export function resolveExperimentLearners(
  experiment: Experiment,
  allowedLearners: readonly LearnerSpec[],
): Experiment {
  const stages = experiment.stages.map((stage) => {
    const { learner } = stage.options;
    if (learner === undefined) return stage;
    requireAllowedLearner(
      learner,
      allowedLearners,
      `${experiment.path}:${stage.line}: the stage "${stage.name}"`,
    );
    return { ...stage, options: { ...stage.options, learner: getLearnerName(learner) } };
  });
  return { ...experiment, stages };
}

/** Settings values are scalars, so null, arrays and objects are converted to their `--set` syntax. */
export function flattenSettings(
  options: WithArguments<CommandOptions<'select'>>,
): Omit<RunOptions, 'learner'> {
  const flattenValue = (value: Argument): Settings[string] =>
    typeof value === 'object' ? toSetting(value) : value;
  const mapValues = <From, To>(
    record: Readonly<Record<string, From>>,
    transform: (value: From) => To,
  ): Record<string, To> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, transform(value)]));
  const { settings, grid } = options;
  return {
    ...options,
    settings: settings && mapValues(settings, flattenValue),
    grid: Array.isArray(grid)
      ? grid.map((entry: Arguments) => mapValues(entry, flattenValue))
      : grid && mapValues(grid as Arguments, (values) => [values].flat().map(flattenValue)),
  };
}
