import { expect } from 'vitest';

/** Fields that vary between attempts or releases: effort, the JSON version, run ids and the wording of messages. */
const VOLATILE_FIELDS = new Set(['evaluations', 'seconds', 'version', 'run', 'message']);

/**
 * A pattern for `toMatchObject` that matches the JSON value `expected`, with numbers equal to `digitCount` decimal
 * places, and without `VOLATILE_FIELDS` at any depth.
 */
export function toPattern<Value>(expected: Value, digitCount = 9): Value {
  return JSON.parse(JSON.stringify(expected), (field, value: unknown): unknown => {
    if (VOLATILE_FIELDS.has(field)) return undefined;
    return typeof value === 'number' ? expect.closeTo(value, digitCount) : value;
  }) as Value;
}
