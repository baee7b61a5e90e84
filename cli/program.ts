import { Command } from 'commander';
import { VERSION } from '../shared/util/package-files.ts';
import { addClusterCommands } from './commands/cluster.ts';
import { addFileCommands } from './commands/files.ts';
import { addMaintenanceCommands } from './commands/maintenance.ts';
import { addPredictCommand } from './commands/predict.ts';
import { addQueryCommands } from './commands/queries.ts';
import { addRunCommands } from './commands/runs.ts';

export function createProgram(): Command {
  const program = new Command('featfarm')
    .description('Feature selection for CoNLL corpora and tables: cached, resumable and distributed')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help to see the options.');
  addRunCommands(program);

  addQueryCommands(program);
  addMaintenanceCommands(program);
  addPredictCommand(program);
  addFileCommands(program);
  addClusterCommands(program);

  return program;
}
