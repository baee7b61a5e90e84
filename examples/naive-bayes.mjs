// A user-defined learner in JavaScript: naive Bayes, for categorical and numeric features.
//
//   featfarm select examples/pumps.csv --learner ./examples/naive-bayes.mjs --set smoothing=0.5

/** @typedef {{ value: string | number, weight: number }} Cell */

/** @param {Cell[]} cells @param {(value: any) => number} transform */
function sumWeighted(cells, transform = () => 1) {
  return cells.reduce((sum, { value, weight }) => sum + weight * transform(value), 0);
}

/**
 * Returns the log density function of a normal distribution fitted to `classCells`. It returns 0 for a missing value.
 * @param {Cell[]} classCells @param {Cell[]} allCells
 */
function fitGaussian(classCells, allCells) {
  const [classMoments, pooledMoments] = [classCells, allCells].map((cells) => {
    const observed = cells.filter(({ value }) => !Number.isNaN(value));
    const mean = sumWeighted(observed, (value) => value) / sumWeighted(observed);
    return { mean, variance: sumWeighted(observed, (value) => (value - mean) ** 2) / sumWeighted(observed) };
  });
  const mean = Number.isNaN(classMoments.mean) ? pooledMoments.mean : classMoments.mean;
  const variance = (classMoments.variance || 0) + pooledMoments.variance / 100;
  return (/** @type {any} */ value) => -((value - mean) ** 2 / variance + Math.log(variance)) / 2 || 0;
}

/**
 * Returns a function that gives the log of a value's relative frequency in `classCells`, with additive smoothing.
 * @param {Cell[]} classCells @param {Cell[]} allCells @param {number} smoothing
 */
function fitCategorical(classCells, allCells, smoothing) {
  const counts = new Map(allCells.map(({ value }) => [value, smoothing]));
  for (const { value, weight } of classCells) counts.set(value, (counts.get(value) ?? 0) + weight);
  const totalCount = sumWeighted(classCells) + smoothing * counts.size;
  return (/** @type {any} */ value) => Math.log((counts.get(value) ?? totalCount) / totalCount);
}

/** @type {import('featfarm').Fit<string>} */
export function fit({ features, x, y, weights, settings: { smoothing = 1 } }) {
  const columns = features.map((_, index) =>
    x.map((values, row) => ({ value: values[index], weight: weights[row] })),
  );
  const classes = [...new Set(y)].sort().map((label) => {
    const classColumns = columns.map((cells) => cells.filter((_, row) => y[row] === label));
    const models = features.map(({ kind }, index) =>
      (kind === 'number' ? fitGaussian : fitCategorical)(
        classColumns[index],
        columns[index],
        Number(smoothing),
      ),
    );
    return { label, logPrior: Math.log(sumWeighted(classColumns[0])), models };
  });

  /** @param {import('featfarm').LearnerRow} values */
  const computeOdds = (values) => {
    const scores = classes.map(({ logPrior, models }) =>
      models.reduce((sum, model, index) => sum + model(values[index]), logPrior),
    );
    const maxScore = Math.max(...scores);
    return scores.map((score) => Math.exp(score - maxScore));
  };
  return {
    predict: (rows) => rows.map((values) => classes[computeOdds(values).indexOf(1)].label),
    probabilities: (rows) =>
      rows.map(computeOdds).map((odds) => {
        const sum = odds.reduce((a, b) => a + b);
        return Object.fromEntries(classes.map(({ label }, index) => [label, odds[index] / sum]));
      }),
  };
}
