import { readdirSync } from 'node:fs';
import { join } from 'node:path';

export const SELECTION_PEER = 'test/bench/selection_peer.py';

/** Finds the files in `directory` for the tables in `names`, in any format. `FEATFARM_TABLES` overrides `names`. */
export function findPublicTables(
  directory: string | undefined,
  names: readonly string[],
): [name: string, path: string][] {
  if (!directory) console.error('Without --tables DIRECTORY, the jobs on public tables are skipped.');
  const selectedNames = process.env.FEATFARM_TABLES?.split(',') ?? names;
  const files = directory ? readdirSync(directory) : [];
  return selectedNames.flatMap((name) =>
    files
      .filter((file) => file.startsWith(`${name}.`))
      .map((file): [string, string] => [name, join(directory!, file)]),
  );
}
