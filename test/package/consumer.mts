// A user's program. check.sh compiles it against the installed package's types, and runs it.
import { InputError, select, type RunResult } from 'featfarm';

const result: RunResult = await select('node_modules/featfarm/examples/pumps.csv', { db: 'import.db' });
if (!result.features.includes('vibration'))
  throw new Error(`Expected vibration among the features, got ${result.features.join()}`);

// @ts-expect-error The types must be real ones, not `any`.
const rejection: unknown = await select([], { maxFeatures: 'two' }).catch((error: unknown) => error);
if (!(rejection instanceof InputError)) throw new Error('Expected an InputError for an invalid maxFeatures');
