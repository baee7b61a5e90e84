/** Drops the digits that the page never displays, at any magnitude, to keep the embedded JSON small. */
export function roundForEmbedding(value: number): number {
  return Math.abs(value) < 1e8 ? Number(value.toPrecision(8)) : Math.round(value);
}
