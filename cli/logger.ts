import { pino, stdTimeFunctions } from 'pino';
import type { Log } from '../api/types.ts';
import { requireKnownName } from '../shared/text/names.ts';

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

/** JSON lines on standard error. `FEATFARM_LOG` sets the level. */
export function createLogger(): Log {
  const level = requireKnownName('FEATFARM_LOG level', process.env.FEATFARM_LOG ?? 'info', LEVELS);
  return pino({ level, base: null, timestamp: stdTimeFunctions.isoTime }, process.stderr);
}
