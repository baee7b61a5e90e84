// With `--time`, test rows are always later than training rows. Rows with equal times are never separated.
import { InputError } from '../errors.ts';
import { range } from '../statistics/descriptive.ts';
import { formatCountedNoun } from '../text/format.ts';
import { TEST, TRAIN, UNUSED, type Split } from './split.ts';

/** The times at the `quantiles` of `rows`, adjusted so that every period between cuts has at least one row. */
function findCutTimes(times: Uint32Array, rows: Uint32Array, quantiles: readonly number[]): number[] {
  const sortedTimes = rows.map((row) => times[row]).sort();
  const distinctTimes = [...new Set(sortedTimes)];
  if (distinctTimes.length <= quantiles.length)
    throw new InputError(
      `The --time column has ${formatCountedNoun(distinctTimes.length, 'distinct value')} in the rows to split, and ${quantiles.length + 1} are needed. Lower --folds.`,
    );
  let previousIndex = 0;
  return quantiles.map((quantile, cutIndex) => {
    const idealIndex = distinctTimes.indexOf(
      sortedTimes[Math.min(Math.round(quantile * sortedTimes.length), sortedTimes.length - 1)],
    );
    return distinctTimes[
      (previousIndex = Math.min(
        Math.max(idealIndex, previousIndex + 1),
        distinctTimes.length - quantiles.length + cutIndex,
      ))
    ];
  });
}

function createTimeSplit(
  times: Uint32Array,
  rows: Uint32Array,
  testStart: number,
  testEnd = Infinity,
): Split {
  const split = new Uint8Array(times.length);
  for (const row of rows) split[row] = times[row] < testStart ? TRAIN : times[row] < testEnd ? TEST : UNUSED;
  return split;
}

/**
 * Divides `rows` into `foldCount` + 1 periods of about equal size. Each fold tests on one period and trains on all
 * earlier ones.
 */
export function createForwardChainingFolds(
  times: Uint32Array,
  rows: Uint32Array,
  foldCount: number,
): Split[] {
  const cutTimes = findCutTimes(
    times,
    rows,
    range(foldCount).map((fold) => (fold + 1) / (foldCount + 1)),
  );
  return cutTimes.map((testStart, fold) => createTimeSplit(times, rows, testStart, cutTimes[fold + 1]));
}

export function createTimeHoldoutSplit(times: Uint32Array, rows: Uint32Array, fraction: number): Split {
  return createTimeSplit(times, rows, findCutTimes(times, rows, [1 - fraction])[0]);
}
