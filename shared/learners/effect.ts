import { quoteValue } from '../text/format.ts';

/** The direction of a feature's effect in a linear model. */
export interface Effect {
  /** The class whose probability is described: the positive class, or else the one that the feature affects most. */
  readonly class?: string;
  /** For a numeric feature: the effect of a higher value on that probability, or on a numeric target. */
  readonly direction?: 'raises' | 'lowers';
  /** For a categorical feature: the categories with the highest and the lowest prediction. */
  readonly highest?: string;
  readonly lowest?: string;
}

export function formatEffect(
  { class: className, direction, highest, lowest }: Effect = {},
  targetName: string,
): string {
  const subject = className === undefined ? targetName : `P(${className})`;
  if (direction === 'raises') return `positive (higher values increase ${subject})`;
  if (direction === 'lowers') return `negative (higher values decrease ${subject})`;
  if (highest === undefined) return '';
  return `${subject} is highest for ${quoteValue(highest)}${lowest === undefined ? '' : `, lowest for ${quoteValue(lowest)}`}`;
}
