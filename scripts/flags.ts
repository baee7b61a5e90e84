// Writes docs/flags.md from the option schema.
import { writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { REGISTERED_CHOICES } from '../api/option-choices.ts';
import {
  ALL_OPTIONS,
  formatOptionHelp,
  formatOptionUsage,
  type NamedOption,
} from '../shared/options/index.ts';
import { COMPUTING_COMMANDS, LEARNING_COMMANDS } from '../shared/options/option.ts';

export const FLAGS_PAGE = 'docs/flags.md';

function formatCommands({ commands }: NamedOption): string {
  const commandSets = [
    ['_computing_', COMPUTING_COMMANDS],
    ['_learning_', LEARNING_COMMANDS],
  ] as const;
  const [name, members] =
    commandSets.find(([, commandSet]) => commandSet.every((command) => commands.includes(command))) ?? [];
  return [
    name ?? [],
    commands.filter((command) => !(members as readonly string[] | undefined)?.includes(command)),
  ]
    .flat()
    .join(', ');
}

export async function renderFlagsPage(): Promise<string> {
  const flags = ALL_OPTIONS.filter(({ only }) => only !== 'library');
  const formatRow = (option: NamedOption): string =>
    `| ${[`\`${formatOptionUsage(option)}\``, formatOptionHelp(option, REGISTERED_CHOICES[option.name]).replace(/[*_<]/g, '\\$&'), formatCommands(option)].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  const tables = [...new Set(flags.map(({ group }) => group))].map((group) =>
    [
      `## ${group}\n`,
      '| Flag | Description | Commands |',
      '| - | - | - |',
      ...flags.filter((option) => option.group === group).map(formatRow),
    ].join('\n'),
  );
  const legend = `_learning_ is ${LEARNING_COMMANDS.join(', ')}; _computing_ adds ${COMPUTING_COMMANDS.slice(LEARNING_COMMANDS.length).join(' and ')}.`;
  const page = [
    '# Flags',
    `This page is generated from the option schema by \`npm run docs\`. ${legend}`,
    ...tables,
  ].join('\n\n');
  return format(page, { ...(await resolveConfig(FLAGS_PAGE)), parser: 'markdown' });
}

if (import.meta.filename === process.argv[1]) writeFileSync(FLAGS_PAGE, await renderFlagsPage());
