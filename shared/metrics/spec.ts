import type { TargetKind } from '../targets/target-type.ts';

/** A metric's metadata, without its formula. It is JSON-serializable, for tasks and reports. */
export interface MetricSpec {
  readonly name: string;
  /** Part of every cache key: increment it with any change that can alter a score. */
  readonly version: number;
  readonly targets: readonly TargetKind[];
  /** The part of a prediction that the metric reads. */
  readonly needs: 'labels' | 'probabilities' | 'numbers' | 'squared errors';
  readonly direction: 'maximize' | 'minimize';
  /** A `fraction` prints as a percentage. A `plain` score has no unit, and a `target` score has the target's. */
  readonly scale: 'fraction' | 'plain' | 'target';
  /** The score of a perfect prediction. */
  readonly bestScore: number;
  /** The worst possible score, if intervals are to be clipped there. */
  readonly worstScore?: number;
  /** The no-skill predictor that a score is compared with: the training rows' class frequencies, or their mean. */
  readonly baseline: 'prior' | 'mean';
  /** Whether, on a table, the score depends on a positive class. */
  readonly positiveClass?: 'required' | 'optional';
  readonly parameters: {
    /** The name of a table's positive class. */
    readonly positive?: string;
  };
}

/** A utility is a score oriented so that higher is better. This converts a score, or a difference of scores. */
export function toUtility({ direction }: Pick<MetricSpec, 'direction'>, score: number): number {
  return direction === 'minimize' ? -score : score;
}

/** The inverse of `toUtility`. */
export function toScore(metric: Pick<MetricSpec, 'direction'>, utility: number): number {
  return toUtility(metric, utility);
}

/** The utility of a perfect prediction minus `utility`. */
export function getRemainingLoss(metric: MetricSpec, utility: number): number {
  return toUtility(metric, metric.bestScore) - utility;
}
