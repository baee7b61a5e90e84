import { FeatfarmError } from '../errors.ts';

/**
 * A failure of the machine that a learner runs on, such as insufficient memory or a missing package. It is never a
 * candidate's outcome: the thread is replaced and the task is retried on another worker. Any other error that a learner
 * throws must be deterministic, so that every machine would throw it for the same candidate.
 */
export class MachineError extends FeatfarmError {
  override readonly name: string = 'MachineError';
}
