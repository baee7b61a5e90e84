// The data that the page embeds for its script, by figure kind. Scores are raw metric values, not utilities.
import type { Breakdown, Importance } from '../assessment/result.ts';

export interface MetricFigure {
  readonly metric: string;
}

export interface ComparisonFigure extends MetricFigure {
  /** The result, followed by its baselines. */
  readonly rows: readonly {
    readonly label: string;
    readonly score: number;
    readonly interval?: readonly [low: number, high: number];
    readonly foldScores: readonly number[];
  }[];
  readonly isOptimistic: boolean;
}

export interface ImportanceFigure extends MetricFigure {
  readonly bars: readonly Importance[];
}

export interface SizeFigure extends MetricFigure {
  readonly points: readonly {
    readonly size: number;
    readonly score: number;
    readonly standardError: number;
  }[];
  readonly selectedSize?: number;
  /** The smallest size whose score is within one standard error of the best. */
  readonly oneSeSize?: number;
}

export interface PathFigure extends MetricFigure {
  readonly steps: readonly {
    readonly kind: 'added' | 'removed' | 'other';
    readonly label: string;
    readonly score: number;
  }[];
}

/** The features added or removed, and the resulting gain, which is null if the move was scored on no fold. */
export type Gain = readonly [features: readonly string[], gain: number | null, isEstimate?: true];

export interface GainStep {
  /** The 1-based index in the search path. */
  readonly stepNumber: number;
  readonly label: string;
  readonly isRemoval: boolean;
  /** Set only on the first step, which has no previous score: names the score that its gains are relative to. */
  readonly referenceLabel?: string;
  /** The best moves, starting with the move taken. */
  readonly gains: readonly Gain[];
  readonly candidateCount: number;
}

export interface GainsFigure extends MetricFigure {
  readonly steps: readonly GainStep[];
  /** Cells are shaded relative to at least this gain, so a step with only smaller gains stays pale. */
  readonly minShadingScale: number;
  /** Whether the steps evaluated enough window features to fill a heat map of attribute by position. */
  readonly showsWindowMap: boolean;
}

export interface RoundsFigure {
  readonly rounds: readonly {
    readonly label: string;
    readonly entrantCount: number;
    readonly survivorCount: number;
  }[];
}

export interface ConfusionFigure {
  readonly classes: readonly string[];
  /** `fraction` is relative to the row count of the gold class. */
  readonly cells: readonly (readonly [gold: string, predicted: string, rowCount: number, fraction: number])[];
}

export interface CurvesFigure {
  readonly curve: NonNullable<Breakdown['curve']>;
  /** The operating point, which `label` names. `precision` is undefined if no row is predicted positive. */
  readonly point: {
    readonly recall: number;
    readonly falsePositiveRate: number;
    readonly precision?: number;
  };
  readonly label: string;
  /** The fraction of rows in the positive class. */
  readonly prevalence: number;
}

export interface ScatterFigure {
  readonly target: string;
  readonly points: NonNullable<Breakdown['scatter']>;
}

export interface FrequenciesFigure {
  readonly axisLabel: string;
  readonly bars: readonly { readonly label: string; readonly fraction: number }[];
}

/** `features` are column indexes, and `settingsIndex` is an index into `SubsetsFigure.settingsLabels`. */
export type SubsetRow = readonly [
  score: number,
  standardError: number,
  settingsIndex: number,
  features: readonly number[],
];

export interface SubsetsFigure extends MetricFigure {
  readonly settingsLabels: readonly string[];
  /** The column indexes that are in every subset. They are omitted from `rows`. */
  readonly commonFeatures: readonly number[];
  /** Sorted by score, best first. */
  readonly rows: readonly SubsetRow[];
}

export interface FigureData {
  readonly comparison: ComparisonFigure;
  readonly importance: ImportanceFigure;
  readonly size: SizeFigure;
  readonly path: PathFigure;
  readonly gains: GainsFigure;
  readonly rounds: RoundsFigure;
  readonly roc: CurvesFigure;
  readonly precisionRecall: CurvesFigure;
  readonly scatter: ScatterFigure;
  readonly confusion: ConfusionFigure;
  readonly frequencies: FrequenciesFigure;
  readonly subsets: SubsetsFigure;
}
