import type { Dataset, SymbolicColumn } from '../data/dataset.ts';
import type { Prediction } from '../data/prediction.ts';

export type TargetKind = 'classes' | 'tags' | 'numbers';

/** The operations that depend on the kind of target. */
export interface TargetType {
  readonly kind: TargetKind;
  /** The metric to use if the user names none. `isSearch` is false when a single candidate is evaluated. */
  getDefaultMetric(data: Dataset, isSearch: boolean): string;
  /** The widely known metrics that every result reports in addition to the run's metric. */
  listStandardMetrics(data: Dataset, positive?: string): string[];
  /** The entries of `prediction` at `rowIndices`. */
  selectRows(prediction: Prediction, rowIndices: Uint32Array): Prediction;
  /** Per row, its stratum for stratified folds and samples. */
  getStrata(data: Dataset): Pick<SymbolicColumn, 'codes' | 'size'>;
  /** Serializes a prediction of `rowCount` rows as a fold result's payload. Stored payloads depend on the layout. */
  encodePrediction(prediction: Prediction, rowCount: number): Uint8Array;
  decodePrediction(payload: Uint8Array, rowCount: number): Prediction;
}
