// Zod schemas for the values of YAML files.
import * as z from 'zod/mini';
import { createUnknownNameError } from '../../text/names.ts';

/** An object with only the keys of `shape`. The error for any other key suggests the nearest one. */
export function createStrictObjectSchema<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? createUnknownNameError('key', issue.keys[0], Object.keys(shape)).message
        : undefined,
  });
}

/** A list of at least `minLength` items. A single item is accepted as a list of length 1. */
export function createListSchema<Item>(item: z.ZodMiniType<Item>, minLength = 1): z.ZodMiniType<Item[]> {
  return z.pipe(
    z.transform((value): unknown => (value === undefined || Array.isArray(value) ? value : [value])),
    z.array(item).check(z.minLength(minLength)),
  );
}
