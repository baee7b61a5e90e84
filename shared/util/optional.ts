/** Applies `transform` to `value` unless it is undefined. */
export function mapOptional<Value, Result>(
  value: Value | undefined,
  transform: (value: Value) => Result,
): Result | undefined {
  return value === undefined ? undefined : transform(value);
}
