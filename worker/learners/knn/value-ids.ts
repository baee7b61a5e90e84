import { clusterValues, type Clustering, type ClusteringInput } from './clusters.ts';
import { computeStartOffsets, type ContingencyTable, type ValueNumbering } from './counts.ts';

/**
 * The ids of a symbolic feature's values. Values with equal class distributions are at distance 0, so they share an id:
 * a profile. Values under the frequency threshold (under overlap, all values) follow with one id each. The last id
 * represents every unseen value. A cluster is a range of ids.
 */
export interface ValueIds extends Omit<Clustering, 'order'> {
  readonly idByCode: Int32Array;
  readonly lastId: number;
  readonly profileCount: number;
  /** Profile `id` has the non-zero class probabilities from `starts[id]` to `starts[id + 1]`. */
  readonly starts: Int32Array;
  readonly classes: Int32Array;
  readonly probabilities: Float64Array;
}

function hashProfile({ totals, starts, classes, counts }: ContingencyTable, value: number): number {
  let hash = 0;
  for (let entryIndex = starts[value]; entryIndex < starts[value + 1]; entryIndex++) {
    hash =
      Math.imul(hash + classes[entryIndex], 0x9e3779b1) ^ ((counts[entryIndex] / totals[value]) * 2 ** 30);
  }
  // Small integers are a Map's fastest keys.
  return hash & (2 ** 29 - 1);
}

function haveEqualProfiles(
  { totals, starts, classes, counts }: ContingencyTable,
  first: number,
  second: number,
): boolean {
  if (starts[first + 1] - starts[first] !== starts[second + 1] - starts[second]) return false;
  for (let a = starts[first], b = starts[second]; a < starts[first + 1]; a++, b++) {
    if (classes[a] !== classes[b] || counts[a] / totals[first] !== counts[b] / totals[second]) return false;
  }
  return true;
}

/** Per value, the first value that shares its id. */
function findRepresentatives(table: ContingencyTable, threshold: number): Int32Array {
  const representativeByHash = new Map<number, number>();
  return new Int32Array(table.totals.length).map((_, value) => {
    if (table.totals[value] < threshold) return value;
    for (let hash = hashProfile(table, value); ; hash++) {
      const representative = representativeByHash.get(hash);
      if (representative === undefined) representativeByHash.set(hash, value);
      if (representative === undefined || haveEqualProfiles(table, representative, value))
        return representative ?? value;
    }
  });
}

function buildProfiles(
  table: ContingencyTable,
  values: Int32Array,
): Pick<ValueIds, 'starts' | 'classes' | 'probabilities'> {
  const starts = computeStartOffsets(values.map((value) => table.starts[value + 1] - table.starts[value]));
  const classes = new Int32Array(starts[values.length]);
  const probabilities = new Float64Array(classes.length);
  values.forEach((value, id) => {
    for (
      let destinationIndex = starts[id], sourceIndex = table.starts[value];
      destinationIndex < starts[id + 1];
      destinationIndex++, sourceIndex++
    ) {
      classes[destinationIndex] = table.classes[sourceIndex];
      probabilities[destinationIndex] = table.counts[sourceIndex] / table.totals[value];
    }
  });
  return { starts, classes, probabilities };
}

/** `isDivergence` is whether the metric is a divergence, which is more sensitive to small probabilities than MVDM. */
export function assignValueIds(
  table: ContingencyTable & ValueNumbering,
  classCount: number,
  threshold: number,
  isDivergence: boolean,
): ValueIds {
  const { totals } = table;
  const representatives = findRepresentatives(table, threshold);
  const valueWeights = new Float64Array(totals.length);
  const [profiledValues, rareValues]: number[][] = [[], []];
  for (let value = 0; value < totals.length; value++) {
    valueWeights[representatives[value]] += totals[value];
    if (representatives[value] === value)
      (totals[value] < threshold ? rareValues : profiledValues).push(value);
  }
  const input: ClusteringInput = { table, valueWeights, classCount, isDivergence };
  const { order, firstIds, internalNodes } = clusterValues(
    input,
    Int32Array.from(profiledValues),
    Int32Array.from(rareValues),
  );
  const idByValue = new Int32Array(totals.length);
  for (let id = 0; id < order.length; id++) idByValue[order[id]] = id;
  return {
    idByCode: table.valueByCode.map((value) =>
      value < 0 ? order.length : idByValue[representatives[value]],
    ),
    lastId: order.length,
    profileCount: profiledValues.length,
    ...buildProfiles(table, order.subarray(0, profiledValues.length)),
    firstIds,
    internalNodes,
  };
}
