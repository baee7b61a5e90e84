// The commands for running on several machines.
import type { Command } from 'commander';
import { addCommand } from '../flags.ts';

const importActions = (): Promise<typeof import('../cluster.ts')> => import('../cluster.ts');

export function addClusterCommands(program: Command): void {
  addCommand(program, 'worker', {
    description: 'run tasks for a coordinator until its run ends',
    action: async (_, options) => (await importActions()).runWorker(options),
  });
  addCommand(program, 'status', {
    description: "show a running farm's workers, rates, queue and failures",
    action: async (_, { join }, { json }) => (await importActions()).showStatus(join, json),
  });
  addCommand(program, 'credentials', {
    description: 'create a join file and its key in advance, such as for a Kubernetes Secret',
    action: async (_, options) => (await importActions()).createCredentials(options),
  });
}
