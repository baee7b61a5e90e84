// The commands that change the store without computing.
import type { Command } from 'commander';
import prettyBytes from 'pretty-bytes';
import { formatCountedNoun, formatTruncatedList } from '../../shared/text/format.ts';
import { addCommand } from '../flags.ts';
import { printLine, printJson } from '../format/output.ts';

export function addMaintenanceCommands(program: Command): void {
  addCommand(program, 'delete', {
    description: 'delete runs, with the scores and data that no remaining run uses',
    arguments: { '<runs...>': "each run's id, or a unique prefix of it" },
    async action(ids, options, { json }) {
      const deleteResult = (await import('../../api/maintenance.ts')).deleteRun(ids, options);
      const { runs, foldScores, freedBytes } = deleteResult;
      const runList = `${runs.length === 1 ? 'run' : 'runs'} ${formatTruncatedList(runs)}`;
      if (json) printJson(deleteResult);
      else
        printLine(
          `Deleted ${runList} and ${formatCountedNoun(foldScores, 'fold score')}; freed ${prettyBytes(freedBytes)}`,
        );
    },
  });
  addCommand(program, 'merge', {
    description: "add another store's scores and runs to this one",
    arguments: { '<source>': 'the store to merge from, which is not modified' },
    async action([source], options, { json }) {
      const mergeResult = (await import('../../api/maintenance.ts')).merge(source, options);
      if (json) printJson(mergeResult);
      else
        printLine(
          `Added ${formatCountedNoun(mergeResult.foldScores, 'fold score')} and ${formatCountedNoun(mergeResult.runs.length, 'run')}`,
        );
    },
  });
}
