// The commands that operate on one file.
import type { Command } from 'commander';
import { addCommand } from '../flags.ts';
import { formatClassScores, formatConlleval } from '../format/conlleval.ts';
import { printLine, printJson } from '../format/output.ts';

export function addFileCommands(program: Command): void {
  addCommand(program, 'features', {
    description: 'export the feature values of every row or token',
    arguments: { '<data>': 'a CoNLL corpus or a table' },
    async action([data], options, { json }) {
      const [{ openDisplay }, { exportFeatures }] = await Promise.all([
        import('../format/progress.ts'),
        import('../../api/files.ts'),
      ]);
      const exportResult = await exportFeatures(data, { ...options, onProgress: openDisplay().onProgress });
      if (json) printJson(exportResult);
      else
        console.error(
          `Wrote ${exportResult.rows} rows of ${exportResult.features.length} features to ${exportResult.out}`,
        );
    },
  });
  addCommand(program, 'score', {
    description: 'score predicted classes, or tags as conlleval does',
    arguments: { '<file>': 'its last two columns are the true and the predicted class or tag' },
    async action([file], options, { json }) {
      const fileScore = await (await import('../../api/files.ts')).score(file, options);
      if (json) printJson(fileScore);
      else printLine(fileScore.table ? formatClassScores(fileScore) : formatConlleval(fileScore));
    },
  });
}
