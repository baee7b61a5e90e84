// Every option of every command. To add one, declare it in one of these groups.
import { InputError } from '../errors.ts';
import { formatFlag, quoteValue } from '../text/format.ts';
import { createUnknownNameError, formatSuggestion } from '../text/names.ts';
import { CLUSTER_OPTIONS, FARM_OPTIONS } from './farm.ts';
import { FILE_OPTIONS, MONITORING_OPTIONS, PREDICTION_OPTIONS, TRAINING_OPTIONS } from './files.ts';
import type { Kind } from './kinds.ts';
import { LEARNER_OPTIONS, SCORING_OPTIONS, SEARCH_OPTIONS, STAGE_OPTIONS } from './learning.ts';
import type { CommandName, GroupOptions, Option, OptionGroup } from './option.ts';
import { QUERY_OPTIONS } from './queries.ts';
import { READING_OPTIONS } from './reading.ts';
import { EVENT_OPTIONS, USER_LEARNER_OPTIONS } from './user-learners.ts';

/** Keyed by their headings in the help. */
export const OPTION_GROUPS = {
  Files: FILE_OPTIONS,
  Model: TRAINING_OPTIONS,
  'Input and output': PREDICTION_OPTIONS,
  Query: QUERY_OPTIONS,
  Cluster: CLUSTER_OPTIONS,
  'Learner and features': LEARNER_OPTIONS,
  'User-defined learners': USER_LEARNER_OPTIONS,
  'Machine-readable output': EVENT_OPTIONS,
  Search: SEARCH_OPTIONS,
  Scoring: SCORING_OPTIONS,
  'Reading the data': READING_OPTIONS,
  'Stages, for a corpus': STAGE_OPTIONS,
  'Threads and workers': FARM_OPTIONS,
  Monitoring: MONITORING_OPTIONS,
};

type Groups = typeof OPTION_GROUPS;
type Flatten<Fields> = { [Name in keyof Fields]: Fields[Name] };

/** The options that the library's function for `Command` takes. */
export type CommandOptions<Command extends CommandName> = Flatten<
  { [Title in keyof Groups]: (options: GroupOptions<Groups[Title], Command>) => void }[keyof Groups] extends (
    options: infer Intersection,
  ) => void
    ? Intersection
    : never
>;

export interface NamedOption extends Option {
  readonly name: string;
  readonly flag: string;
  readonly group: string;
}

export const ALL_OPTIONS: readonly NamedOption[] = Object.entries<OptionGroup>(OPTION_GROUPS).flatMap(
  ([group, options]) =>
    Object.entries(options).map(([name, declaration]) => ({
      flag: formatFlag(name),
      ...declaration,
      name,
      group,
    })),
);

/** The flag with its placeholder, as shown in the help and in docs/flags.md. */
export function formatOptionUsage({ flag, kind }: NamedOption): string {
  return kind.placeholder ? `${flag} ${kind.placeholder}` : flag;
}

/** `choices` are the option's values, if they are not those of its kind. */
export function formatOptionHelp(
  { help, kind, default: defaultValue }: Option,
  choices = kind.choices,
): string {
  const choiceList =
    choices && !choices.every((choice) => help.includes(choice)) ? `: ${choices.join(', ')}` : '';
  return `${help}${choiceList}${defaultValue === undefined ? '' : ` (default: ${defaultValue as string})`}`;
}

export function listCommandOptions(command: CommandName): NamedOption[] {
  return ALL_OPTIONS.filter(({ commands }) => commands.includes(command));
}

/** Returns why `value` is invalid for this kind, as text to follow the option's name, or undefined if it is valid. */
export function describeInvalidValue(
  { schema, expected, choices }: Kind<unknown>,
  value: unknown,
): string | undefined {
  if (schema.safeParse(value).success) return undefined;
  const formattedValue =
    typeof value === 'string' ? quoteValue(value) : value instanceof Object ? undefined : String(value);
  const hint = choices && typeof value === 'string' ? formatSuggestion(value, choices) : '';
  return `must be ${expected}${formattedValue ? `, not ${formattedValue}` : ''}${hint && `.${hint}`}`;
}

function createUnsupportedOptionError(
  command: CommandName,
  name: string,
  commandOptions: readonly NamedOption[],
): InputError {
  const optionWithSameFlag = commandOptions.find(({ flag }) => flag === formatFlag(name));
  if (optionWithSameFlag)
    return new InputError(`The option "${name}" is called "${optionWithSameFlag.name}"`);
  const otherCommands = ALL_OPTIONS.filter(
    (option) => option.name === name && option.only !== 'flag',
  ).flatMap(({ commands }) => commands);
  if (otherCommands.length === 0)
    return createUnknownNameError(
      'option',
      name,
      commandOptions.map((option) => option.name),
    );
  return new InputError(
    `The option "${name}" does not apply to ${command}, only to ${otherCommands.join(', ')}`,
  );
}

/** These do not affect results, so every function accepts them, and callers can share one options object. */
const IGNORABLE_OPTIONS = ['db', 'threads', 'log'];

/**
 * Validates at run time: JavaScript callers have no type checker, and an ignored option would silently change the
 * result.
 */
export function checkOptions(command: CommandName, options: unknown = {}): void {
  if (!(options instanceof Object))
    throw new InputError(`The options must be an object, not ${String(options)}`);
  const commandOptions = listCommandOptions(command).filter(({ only }) => only !== 'flag');
  const providedOptions = new Map(Object.entries(options).filter(([, value]) => value !== undefined));
  for (const [name, value] of providedOptions) {
    const declaration = commandOptions.find((option) => option.name === name);
    if (!declaration && IGNORABLE_OPTIONS.includes(name)) continue;
    if (!declaration) throw createUnsupportedOptionError(command, name, commandOptions);
    const problem = describeInvalidValue(declaration.kind, value);
    if (problem) throw new InputError(`The option "${name}" ${problem}`);
  }
  const missingOption = commandOptions.find(({ name, required }) => required && !providedOptions.has(name));
  if (missingOption) throw new InputError(`The option "${missingOption.name}" is required`);
}
