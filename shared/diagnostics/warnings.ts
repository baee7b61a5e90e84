/** A warning about a result. `code` is a stable kebab-case identifier; the wording of `message` may change. */
export interface Warning {
  readonly code: string;
  readonly message: string;
}
