import type { UserLearnerReference } from '../learners/user/reference.ts';
import { createCustomKind, createStringKind, booleanKind, type Kind } from './kinds.ts';
import { COMPUTING_COMMANDS, defineOption } from './option.ts';

function isLearnerReference(value: unknown): boolean {
  return typeof value === 'string' || value instanceof URL;
}

/** A built-in learner's name, or a reference to a user-defined learner. Planning determines which. */
export function createLearnerKind<BuiltInName extends string>(): Kind<BuiltInName | UserLearnerReference> {
  return { ...createCustomKind('a name, a path or a URL', isLearnerReference), placeholder: '<name>' };
}

const learnerListKind: Kind<string | URL | readonly (string | URL)[]> = {
  ...createCustomKind('a name, a path, a URL, or an array of those', (value) =>
    [value].flat().every(isLearnerReference),
  ),
  placeholder: '<name>',
  parse: (input, previous = []) => [previous, input].flat(),
};

/** A process runs only the user code that these options, or the `learner` of a new run, name. */
export const USER_LEARNER_OPTIONS = {
  learner: defineOption(
    learnerListKind,
    ['resume', 'experiment', 'worker'],
    'allow a user-defined learner to run: python:MODULE.CLASS, python:FILE.py:NAME or ./FILE.mjs; repeatable',
  ),
  python: defineOption(
    createStringKind('path'),
    [...COMPUTING_COMMANDS, 'worker'],
    'the interpreter for a python: learner',
    {
      default: 'python3',
    },
  ),
};

export const EVENT_OPTIONS = {
  events: defineOption(
    booleanKind,
    COMPUTING_COMMANDS,
    'write progress, warnings and errors to standard error as JSON lines',
    {
      only: 'flag',
    },
  ),
};
