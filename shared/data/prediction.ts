/** A learner's predicted classes for a list of rows, in the order of that list. */
export interface ClassPrediction {
  /** Label codes. A class without training rows is never predicted. */
  readonly labels: Uint16Array;
  /** Present only on request: a row-major matrix with one probability per label code. */
  readonly probabilities?: Float32Array | Float64Array;
}

export interface NumberPrediction {
  readonly numbers: Float64Array;
}

/** The variant matches the kind of the target. */
export type Prediction = ClassPrediction | NumberPrediction;

/** Narrows `prediction` to classes or tags. Throws if it is numeric. */
export function requireClassPrediction(prediction: Prediction): ClassPrediction {
  if ('labels' in prediction) return prediction;
  throw new Error('The learner predicted numbers, not classes');
}

/** The values of a regression prediction. Throws if `prediction` holds classes. */
export function requireNumbers(prediction: Prediction): Float64Array {
  if ('numbers' in prediction) return prediction.numbers;
  throw new Error('The learner predicted classes, not numbers');
}
