// An option is declared once. Its flag, its key in experiment files, its type in the library and its validation are all
// derived from that declaration.
import type { Kind } from './kinds.ts';

export const SEARCHING_COMMANDS = ['select', 'tune'] as const;
export const SCORING_COMMANDS = [...SEARCHING_COMMANDS, 'evaluate'] as const;
export const LEARNING_COMMANDS = [...SCORING_COMMANDS, 'train'] as const;
/** The commands that start a farm. */
export const COMPUTING_COMMANDS = [...LEARNING_COMMANDS, 'resume', 'experiment'] as const;
export const QUERYING_COMMANDS = ['runs', 'results', 'compare', 'report', 'delete', 'merge'] as const;
export const COMMANDS = [
  ...COMPUTING_COMMANDS,
  ...QUERYING_COMMANDS,
  'predict',
  'features',
  'score',
  'worker',
  'status',
  'credentials',
] as const;
export type CommandName = (typeof COMMANDS)[number];

interface OptionDetails<Value> {
  /** The default, if it is a constant. Otherwise the help text describes it. */
  readonly default?: Value;
  /** The flag, if it is not the option's name in kebab case. */
  readonly flag?: string;
  /** The help text of `--no-FLAG`, for a boolean flag that has one. */
  readonly negated?: string;
  /** Restricts the option to the command line or to the library. */
  readonly only?: 'flag' | 'library';
  readonly required?: true;
  /** Listed in the command's short help. */
  readonly common?: true;
}

export interface Option<
  Value = unknown,
  Command extends CommandName = CommandName,
> extends OptionDetails<Value> {
  readonly kind: Kind<Value>;
  readonly commands: readonly Command[];
  readonly help: string;
}

/** Options by name. A name may recur in another group, for other commands. */
export type OptionGroup = Readonly<Record<string, Option>>;

export function defineOption<
  Value,
  const Command extends CommandName,
  const ExtraDetails extends OptionDetails<Value> = object,
>(
  kind: Kind<Value>,
  commands: readonly Command[],
  help: string,
  details?: ExtraDetails,
): Option<Value, Command> & ExtraDetails {
  return { kind, commands, help, ...details! };
}

type OptionValue<Declaration> = Declaration extends Option<infer Value> ? Value : never;

/** The names in `Group` that the library's `Command` takes. For a union of commands, those that any of them takes. */
type OptionNames<Group extends OptionGroup, Command> = {
  [Name in keyof Group]: Group[Name] extends { only: 'flag' }
    ? never
    : Command extends Group[Name]['commands'][number]
      ? Name
      : never;
}[keyof Group];

/** The options of a group, as the library takes them. */
export type GroupOptions<Group extends OptionGroup, Command extends CommandName = CommandName> = {
  [Name in OptionNames<Group, Command>]?: OptionValue<Group[Name]>;
} & {
  [Name in OptionNames<Group, Command> as Group[Name] extends { required: true } ? Name : never]: OptionValue<
    Group[Name]
  >;
};
