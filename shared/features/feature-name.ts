// Names of window features, such as `word_L2`, `word_FOCUS` and `word_R1`. The report's browser script bundles this
// module, so it must have no imports.

export function formatPosition(offset: number): string {
  return offset === 0 ? 'FOCUS' : offset < 0 ? `L${-offset}` : `R${offset}`;
}

/** The name of the feature that holds `template` for the token at `offset` from the focus token; negative is left. */
export function formatFeatureName(template: string, offset: number): string {
  return `${template}_${formatPosition(offset)}`;
}

/** The inverse of `formatFeatureName`. Returns undefined if `name` does not end in a window position. */
export function parseFeatureName(name: string): { template: string; offset: number } | undefined {
  const match = /^(.+)_(?:FOCUS|([LR])(\d+))$/s.exec(name);
  if (!match) return undefined;
  const [, template, side, distance = 0] = match;
  return { template, offset: Number(distance) * (side === 'L' ? -1 : 1) };
}
