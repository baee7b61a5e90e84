import { countFrequencies, type SymbolicColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { formatCountedNoun, formatCount, formatTruncatedList, quoteValue } from '../../text/format.ts';

/** A summary line about the classes, and a warning if any class has only one row. */
export function describeClasses(labels: SymbolicColumn): {
  line: string;
  warnings: Warning[];
} {
  const counts = countFrequencies(labels);
  const classes = labels.values.map((value, code) => ({ value, count: counts[code] }));
  classes.sort((a, b) => b.count - a.count);
  const classSizes = classes.map(({ value, count }) => `${value} (${formatCount(count)})`);
  const singletonClasses = classes.filter(({ count }) => count === 1).map(({ value }) => quoteValue(value));
  const message = `Only one row has the class ${formatTruncatedList(singletonClasses)}; cross-validation can never predict that row correctly.`;
  return {
    line: `Target ${quoteValue(labels.name)}, ${formatCountedNoun(classes.length, 'class', 'classes')}: ${formatTruncatedList(classSizes)}`,
    warnings: singletonClasses.length > 0 ? [{ code: 'single-row-class', message }] : [],
  };
}
