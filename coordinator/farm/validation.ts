// Validates workers' messages before their contents reach the store.
import { MAX_TEXT_LENGTH, MAX_THREADS } from '../../shared/protocol/limits.ts';
import type { Hello, Report, WireOutcome } from '../../shared/protocol/messages.ts';
import { TASK_CODECS } from '../../shared/tasks/codecs.ts';
import type { Outcome } from '../../shared/tasks/task.ts';
import type { Task } from './tasks.ts';

/** An invalid message from a worker. It closes that worker's connection. */
export class ProtocolError extends Error {}

export function assertProtocol(condition: boolean, reason: string): asserts condition {
  if (!condition) throw new ProtocolError(`The coordinator refused a message: ${reason}`);
}

export function validateHello({ name, threads }: Hello): void {
  assertProtocol(
    name.length > 0 && name.length <= MAX_TEXT_LENGTH,
    `name must have 1 to ${MAX_TEXT_LENGTH} characters`,
  );
  assertProtocol(threads > 0 && threads <= MAX_THREADS, `threads must be from 1 to ${MAX_THREADS}`);
}

/** Returns an error message, with a remedy, if the worker lacks a required learner or has a different fingerprint. */
export function findLearnerMismatch(
  { name, learners }: Hello,
  requiredFingerprints: ReadonlyMap<string, string>,
): string | undefined {
  for (const [learner, fingerprint] of requiredFingerprints) {
    const offeredFingerprint = learners.find((offer) => offer.name === learner)?.fingerprint;
    if (offeredFingerprint === undefined)
      return `The worker ${name} does not offer ${learner}. Start it with --learner ${learner}`;
    if (offeredFingerprint !== fingerprint)
      return `The worker ${name} has another version of ${learner}. Give it the coordinator's code and package versions`;
  }
  return undefined;
}

function parseOutcome({ error, score, summary, payload }: WireOutcome, task: Task, seconds: number): Outcome {
  if (error) return { error: error.slice(0, MAX_TEXT_LENGTH) };
  const mayOmitScore = !TASK_CODECS[task.pending.work.request.type].alwaysHasScore;
  assertProtocol(
    Number.isFinite(score) || (score === undefined && mayOmitScore),
    'score is not a finite number',
  );
  assertProtocol(!summary || isJson(summary), 'summary is not a JSON object');
  assertProtocol(
    (payload?.length ?? 0) <= task.pending.work.outcomeBytes,
    'payload is larger than the request allows',
  );
  // The payload is copied, because a view would retain the whole message buffer.
  return { score, seconds, summary: summary || undefined, payload: payload && new Uint8Array(payload) };
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/** Validates and returns a report's outcomes: one for each candidate of `task`, or none. */
export function parseOutcomes({ outcomes, seconds }: Report, task: Task): Outcome[] {
  assertProtocol(Number.isFinite(seconds) && seconds >= 0, 'seconds is negative or not finite');
  assertProtocol(
    outcomes.length === 0 || outcomes.length === task.candidateCount,
    'the outcome count differs from the candidate count',
  );
  return outcomes.map((outcome) => parseOutcome(outcome, task, seconds / task.candidateCount));
}
