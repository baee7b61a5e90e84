// References to user-defined learners, and the descriptions from which threads load them.
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../errors.ts';
import { formatCommand } from '../../text/format.ts';

/** A Python estimator, or a JavaScript module by its path or `file:` URL. */
export type UserLearnerReference = `python:${string}` | `${string}.${'mjs' | 'js'}` | URL;

export type LearnerSource = { readonly name: string } & (
  | { readonly language: 'javascript'; readonly file: string }
  /** `module` is the module's name, or else the file's path. */
  | {
      readonly language: 'python';
      readonly file?: string;
      readonly module: string;
      readonly attribute: string;
    }
);

/** Everything that a thread needs to load the learner. It comes from this process's options, never from data. */
export type DescribedLearner = LearnerSource & {
  readonly fingerprint: string;
  readonly python: string;
  /** The name of the BroadcastChannel on which threads forward the learner's output. */
  readonly outputChannel: string;
  /** The flags that allow this learner on a worker that this process starts. */
  readonly workerFlags: readonly string[];
};

export function isUserLearner(learner: string | URL | undefined): learner is UserLearnerReference {
  return learner instanceof URL || /^(python|file):|\.m?js$/.test(learner ?? '');
}

/** The error for a user-defined learner that `requester`, a stored run or a file, uses but the caller did not name. */
export function createLearnerNotNamedError(learner: string, requester = 'The run'): InputError {
  return new InputError(
    `${requester} uses a user-defined learner, whose code runs only if --learner names it. If you trust it, add ${formatCommand(['--learner', learner])}`,
    { code: 'learner-not-named' },
  );
}

function resolveLearnerPath(reference: string): string {
  if (!/^[a-z][a-z+]+:/.test(reference)) return resolve(reference);
  if (reference.startsWith('file:')) return fileURLToPath(reference);
  throw new InputError(`A learner must be a file on this machine, and ${reference} is not`);
}

/** The name of a file's learner omits the directory, so that it is the same on machines with different paths. */
export function parseLearnerReference(learner: UserLearnerReference): LearnerSource {
  const reference = String(learner);
  if (!reference.startsWith('python:')) {
    const file = resolveLearnerPath(reference);
    return { language: 'javascript', name: `./${basename(file)}`, file };
  }
  const [, file, name] = /^python:(.+\.py):([\p{L}\d_]+)$/u.exec(reference) ?? [];
  if (file)
    return {
      language: 'python',
      name: `python:${basename(file)}:${name}`,
      file: resolve(file),
      module: resolve(file),
      attribute: name,
    };
  const [, module, attribute] =
    /^python:([\p{L}\d_]+(?:\.[\p{L}\d_]+)*)[.:]([\p{L}\d_]+)$/u.exec(reference) ?? [];
  if (module && attribute !== 'py')
    return { language: 'python', name: `python:${module}.${attribute}`, module, attribute };
  throw new InputError(
    `Write a Python learner as python:MODULE.CLASS or python:FILE.py:NAME, not ${reference}`,
  );
}
