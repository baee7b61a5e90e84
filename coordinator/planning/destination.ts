import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../shared/errors.ts';
import { checkNotAnInput } from '../../shared/io/output/atomic.ts';
import { DEFAULT_STORE } from '../store/records.ts';
import type { RunOptions } from './options.ts';

/** Throws an InputError if the directory of `path` does not exist, or if `path` is one of the command's inputs. */
export async function checkDestination(path: string, source: unknown, options: RunOptions): Promise<void> {
  if (!existsSync(dirname(path))) throw new InputError(`Cannot write ${path}: its directory does not exist`);
  const { db = DEFAULT_STORE, test, dev, rules, functionWords, lexicon = [], seedLists = [] } = options;
  await checkNotAnInput(path, [source, db, test, dev, rules, functionWords, ...lexicon, ...seedLists]);
}
