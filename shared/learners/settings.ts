// A learner's settings as a schema, for `LearnerSpec.resolveSettings`.
import { InputError } from '../errors.ts';
import { requireKnownName } from '../text/names.ts';
import type { Settings } from './candidate.ts';

import * as z from 'zod/mini';

/** A schema for a number from `min` to `max`. It also accepts the number as a string. */
export function defineNumberSetting(
  defaultValue: number,
  min: number,
  max: number,
  { isInteger = false } = {},
): z.ZodMiniType<number> {
  const toNumber = (input: unknown = defaultValue): number =>
    typeof input === 'boolean' || input === '' ? NaN : Number(input);
  const isInRange = (value: number): boolean =>
    value >= min && value <= max && (!isInteger || Number.isInteger(value));
  const expected = `${isInteger ? 'an integer' : 'a number'} from ${min} to ${max}`;
  return z.pipe(
    z.transform(toNumber),
    z.custom<number>((value) => isInRange(value), expected),
  );
}

/** Parses `userSettings` into every setting of `shape`, in that order. A schema's message completes "it must be …". */
export function parseSettings<Shape extends Record<string, z.ZodMiniType>>(
  learner: string,
  shape: Shape,
  userSettings: Settings,
): { [Name in keyof Shape]: z.output<Shape[Name]> } {
  for (const name of Object.keys(userSettings))
    requireKnownName(`${learner} setting`, name, Object.keys(shape));
  const entries = Object.entries(shape).map(([name, schema]) => {
    const { data, error } = schema.safeParse(userSettings[name]);
    if (!error) return [name, data];
    throw new InputError(
      `The ${learner} setting ${name} must be ${error.issues[0].message}, not "${userSettings[name]}".`,
    );
  });
  return Object.fromEntries(entries) as { [Name in keyof Shape]: z.output<Shape[Name]> };
}
