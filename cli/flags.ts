// Creates a command's flags from the option schema.
import { Option as Flag, InvalidArgumentError, type Command } from 'commander';
import { REGISTERED_CHOICES } from '../api/option-choices.ts';
import { getErrorMessage, InputError } from '../shared/errors.ts';
import {
  describeInvalidValue,
  formatOptionHelp,
  formatOptionUsage,
  listCommandOptions,
  type CommandOptions,
  type NamedOption,
} from '../shared/options/index.ts';
import type { CommandName } from '../shared/options/option.ts';

/** The options that only the command line has. */
export interface OutputOptions {
  readonly json?: boolean;
  readonly csv?: boolean;
  readonly sizes?: boolean;
}

export interface CommandDefinition<Name extends CommandName> {
  readonly description: string;
  /** Each positional argument, as `<required>` or `[optional]`, with its help. */
  readonly arguments?: Readonly<Record<string, string>>;
  /** Shown first in the help. A command with examples lists only its common flags there, and all under --help-all. */
  readonly examples?: readonly string[];
  /** `options` are in the library's form. An omitted optional argument is undefined. */
  action(args: string[], options: CommandOptions<Name>, output: OutputOptions): Promise<void>;
}

function createFlag(option: NamedOption): Flag {
  const { kind, group, required } = option;
  const flag = new Flag(
    formatOptionUsage(option),
    formatOptionHelp(option, REGISTERED_CHOICES[option.name]),
  ).helpGroup(`${group}:`);
  if (!kind.placeholder) return flag;
  return flag.makeOptionMandatory(required ?? false).argParser((text: string, previousValue: unknown) => {
    try {
      return kind.parse ? kind.parse(text, previousValue) : text;
    } catch (error) {
      throw new InvalidArgumentError(getErrorMessage(error));
    }
  });
}

/** Builds the library's `chunker` and `firstStage` options from their `-features` and `-set` flags. */
function collectStageOptions(flags: Record<string, unknown>): object {
  const entries = ['chunker', 'firstStage'].flatMap((stage) => {
    const [features, settings] = [flags[`${stage}Features`], flags[`${stage}Set`]];
    return (features ?? settings) ? [[stage, { features, settings }] as const] : [];
  });
  return Object.fromEntries(entries);
}

function shortenHelp(command: Command, examples: readonly string[], commonFlags: readonly Flag[]): void {
  const helpAllFlag = new Flag('--help-all', 'list every flag');
  const visibleFlags = [...commonFlags, helpAllFlag];
  command
    .addOption(helpAllFlag)
    .addHelpText(
      'before',
      `Examples:\n${examples.map((example) => `  featfarm ${command.name()} ${example}\n`).join('')}`,
    )
    .configureHelp({
      visibleOptions: () => visibleFlags,
      groupItems: (_, items) => new Map([['Common flags:', items]]),
    })
    .on('option:help-all', () => command.configureHelp({}).help());
}

export function addCommand<Name extends CommandName>(
  program: Command,
  name: Name,
  definition: CommandDefinition<Name>,
): void {
  const command = program.command(name).description(definition.description);
  for (const [argument, help] of Object.entries(definition.arguments ?? {})) command.argument(argument, help);
  const flags = listCommandOptions(name).flatMap((option) =>
    option.only === 'library' ? [] : { option, flag: createFlag(option) },
  );
  for (const { option, flag } of flags) {
    command.addOption(flag);
    if (option.negated)
      command.addOption(
        new Flag(`--no-${option.flag.slice(2)}`, option.negated).helpGroup(`${option.group}:`),
      );
  }
  if (definition.examples)
    shortenHelp(
      command,
      definition.examples,
      flags.flatMap(({ option, flag }) => (option.common ? flag : [])),
    );
  command.action(() => {
    const [options, output]: Record<string, unknown>[] = [{}, {}];
    for (const { option, flag } of flags) {
      const value: unknown = command.getOptionValue(flag.attributeName());
      if (value === undefined) continue;
      const violation = describeInvalidValue(option.kind, value);
      if (violation) throw new InputError(`${option.flag} ${violation}`);
      (option.only === 'flag' ? output : options)[option.name] = value;
    }
    return definition.action(
      command.args,
      { ...options, ...collectStageOptions(output) } as CommandOptions<Name>,
      output,
    );
  });
}
