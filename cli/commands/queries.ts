// The commands that read the store.
import type { Command } from 'commander';
import { InputError } from '../../shared/errors.ts';
import { parseList } from '../../shared/text/names.ts';
import { addCommand } from '../flags.ts';
import { printLine, escapeControlCharacters, printJson } from '../format/output.ts';

const importQueries = (): Promise<typeof import('../../api/queries.ts')> => import('../../api/queries.ts');

export function addQueryCommands(program: Command): void {
  addCommand(program, 'runs', {
    description: 'list the runs in the store',
    async action(_, options, { json, sizes }) {
      const runs = sizes
        ? (await import('../../api/maintenance.ts')).runSizes(options)
        : (await importQueries()).runs(options);
      if (json) printJson({ runs });
      else printLine((await import('../format/listings.ts')).formatRuns(runs));
    },
  });
  addCommand(program, 'results', {
    description: 'list cross-validated subsets, the best first',
    arguments: {
      '[run]': "a run's id (default: the latest, and all runs whose scores are comparable with it)",
    },
    async action([run], options, { json, csv }) {
      if (json && csv) throw new InputError('--csv cannot be used with --json');
      const queryResult = (await importQueries()).results({ ...options, run });
      if (json) printJson(queryResult);
      else if (csv) printLine((await import('../format/csv.ts')).formatResultsCsv(queryResult.results));
      else
        printLine(
          (await import('../format/listings.ts')).formatResults(queryResult.results, options.bestPerSize),
        );
    },
  });
  addCommand(program, 'compare', {
    description: 'compare two cached subsets, fold by fold',
    arguments: {
      '<first>': "comma-separated features, or a run's id (or a unique prefix) for its result",
      '<second>': 'as for <first>; the difference is second minus first',
    },
    async action([first, second], options, { json }) {
      const comparison = await (await importQueries()).compare(parseList(first), parseList(second), options);
      if (json) printJson(comparison);
      else printLine((await import('../format/comparison.ts')).formatComparison(comparison));
    },
  });
  addCommand(program, 'report', {
    description: 'write a report on a run, as one HTML file',
    arguments: { '[run]': "a run's id (default: the latest)" },
    async action([run], options, { json }) {
      const reportResult = await (await importQueries()).report({ ...options, run });
      if (json) printJson(reportResult);
      // To standard error, since the report may have been written to standard output.
      else
        console.error(
          `Wrote the report on run ${reportResult.run} to ${escapeControlCharacters(reportResult.out)}`,
        );
    },
  });
}
