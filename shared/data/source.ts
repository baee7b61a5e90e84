/** A value of an in-memory row. `null`, `undefined` and NaN are missing values. */
export type Cell = string | number | bigint | boolean | Date | null | undefined;

/** A file's path, or a table as one record per row. */
export type Source = string | readonly Readonly<Record<string, Cell>>[];
