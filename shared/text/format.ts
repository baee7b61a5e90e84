// Formatting of numbers, lists and commands for display.

export function formatPercent(fraction: number): string {
  return (fraction * 100).toFixed(2);
}

/** `value` formatted by `formatMagnitude`, with its sign unless it rounds to zero. */
export function formatSigned(value: number, formatMagnitude: (magnitude: number) => string): string {
  const magnitude = formatMagnitude(Math.abs(value));
  return Number(magnitude) === 0 ? magnitude : `${value < 0 ? '-' : '+'}${magnitude}`;
}

/** The syntax of `--features`. A space keeps a name's trailing backslash from escaping the comma after it. */
export function formatList(names: readonly string[]): string {
  return names.map((name) => name.replaceAll(',', '\\,').replace(/\\$/, '\\ ')).join(',');
}

/** Inserts thousands separators without `Intl`, which takes longer to load than a small search takes to run. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatCountedNoun(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** The first `maxItems` items, and the number of omitted ones. */
export function formatTruncatedList(items: readonly string[], maxItems = 6): string {
  const suffix = items.length > maxItems ? ` and ${formatCount(items.length - maxItems)} more` : '';
  return items.slice(0, maxItems).join(', ') + suffix;
}

/** Quotes `value` for a message, truncated to 60 characters. */
export function quoteValue(value: string): string {
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const roundedSeconds = Math.round(seconds);
  if (roundedSeconds < 120) return `${roundedSeconds} s`;
  const minutes = Math.floor(roundedSeconds / 60);
  return minutes < 120
    ? `${minutes} min ${roundedSeconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** An ISO timestamp, truncated to minutes. */
export function formatMinute(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}

/** The flag for an option of the library: `foldColumn` is `--fold-column`. */
export function formatFlag(option: string): string {
  return `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** Quotes `words` so that a POSIX shell parses them as exactly these arguments. */
export function formatCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}
