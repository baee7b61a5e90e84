import { computeStartOffsets, type ContingencyTable } from './counts.ts';

// Clusters only tighten the search's bounds. No prediction depends on them.

/** The clusters and their internal nodes must be addressable with one byte. */
const MAX_CLUSTERS = 128;

/** The values to cluster, and the total weight of the training rows that each represents. */
export interface ClusteringInput {
  readonly table: ContingencyTable;
  readonly valueWeights: Float64Array;
  readonly classCount: number;
  readonly isDivergence: boolean;
}

/** A binary tree over values, as kernel/cluster-tree.ts describes it. */
export interface Clustering {
  /** The values, sorted by cluster. A value's index here is its id. */
  readonly order: Int32Array;
  readonly firstIds: Int32Array;
  readonly internalNodes: Int32Array;
}

interface ClusterNode {
  readonly values: Int32Array;
  /** The benefit of splitting this node; 0 if it cannot be split. */
  readonly gain: number;
  readonly split: () => [ClusterNode, ClusterNode];
  children?: [ClusterNode, ClusterNode];
}

/** Values without a profile are equidistant, so they are split into halves of equal row weight. */
function createRareNode(valueWeights: Float64Array, values: Int32Array): ClusterNode {
  let totalWeight = 0;
  for (let index = 0; index < values.length; index++) totalWeight += valueWeights[values[index]];
  const splitNode = (): [ClusterNode, ClusterNode] => {
    let splitIndex = 1;
    for (
      let leftWeight = valueWeights[values[0]];
      splitIndex < values.length - 1 && leftWeight < totalWeight / 2;
    )
      leftWeight += valueWeights[values[splitIndex++]];
    return [
      createRareNode(valueWeights, values.subarray(0, splitIndex)),
      createRareNode(valueWeights, values.subarray(splitIndex)),
    ];
  };
  return { values, gain: values.length > 1 ? totalWeight / 2 : 0, split: splitNode };
}

function computeCoordinate(
  { table, isDivergence }: ClusteringInput,
  value: number,
  entryIndex: number,
): number {
  const probability = table.counts[entryIndex] / table.totals[value];
  return isDivergence ? Math.sqrt(probability) : probability;
}

/** Per class, the mean and variance of the values' coordinates. */
function computeMoments(
  input: ClusteringInput,
  values: Int32Array,
): { totalWeight: number; means: Float64Array; variances: Float64Array } {
  const { starts, classes } = input.table;
  const sums = new Float64Array(input.classCount);
  const squares = new Float64Array(input.classCount);
  let totalWeight = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    totalWeight += input.valueWeights[value];
    for (let entryIndex = starts[value]; entryIndex < starts[value + 1]; entryIndex++) {
      const coordinate = computeCoordinate(input, value, entryIndex);
      sums[classes[entryIndex]] += input.valueWeights[value] * coordinate;
      squares[classes[entryIndex]] += input.valueWeights[value] * coordinate * coordinate;
    }
  }
  const means = sums.map((sum) => sum / totalWeight);
  return {
    totalWeight,
    means,
    variances: squares.map((square, classIndex) => square / totalWeight - means[classIndex] ** 2),
  };
}

/** Profiles are split at the mean coordinate of the class with the highest variance. */
function createProfiledNode(input: ClusteringInput, values: Int32Array): ClusterNode {
  const { starts, classes } = input.table;
  const { totalWeight, means, variances } = computeMoments(input, values);
  const maxVariance = Math.max(...variances);
  const splitClass = variances.indexOf(maxVariance);
  const isAboveMean = (value: number): boolean => {
    for (let entryIndex = starts[value]; entryIndex < starts[value + 1]; entryIndex++) {
      if (classes[entryIndex] === splitClass)
        return computeCoordinate(input, value, entryIndex) > means[splitClass];
    }
    return false;
  };
  const splitNode = (): [ClusterNode, ClusterNode] => [
    createProfiledNode(
      input,
      values.filter((value) => !isAboveMean(value)),
    ),
    createProfiledNode(input, values.filter(isAboveMean)),
  ];
  // A variance this far above the rounding error guarantees values on both sides of the mean.
  return {
    values,
    gain: values.length > 1 && maxVariance > 1e-11 ? totalWeight * Math.sqrt(maxVariance) : 0,
    split: splitNode,
  };
}

function createRootNode(
  input: ClusteringInput,
  profiledValues: Int32Array,
  rareValues: Int32Array,
): ClusterNode {
  if (profiledValues.length === 0) return createRareNode(input.valueWeights, rareValues);
  if (rareValues.length === 0) return createProfiledNode(input, profiledValues);
  const splitNode = (): [ClusterNode, ClusterNode] => [
    createProfiledNode(input, profiledValues),
    createRareNode(input.valueWeights, rareValues),
  ];
  return { values: Int32Array.of(), gain: Infinity, split: splitNode };
}

/** `leaves` are ordered from left to right, and each of `internalNodes` precedes its children. */
function flattenTree(leaves: readonly ClusterNode[], internalNodes: readonly ClusterNode[]): Clustering {
  const firstIds = computeStartOffsets(leaves.map((leaf) => leaf.values.length));
  const order = new Int32Array(firstIds[leaves.length]);
  leaves.forEach((leaf, index) => order.set(leaf.values, firstIds[index]));
  const nodeIndices = new Map([...leaves, ...internalNodes].map((node, nodeIndex) => [node, nodeIndex]));
  const findFirstId = (node: ClusterNode): number =>
    node.children ? findFirstId(node.children[0]) : firstIds[nodeIndices.get(node)!];
  const nodeFields = internalNodes.flatMap(({ children }) => [
    ...children!.map((child) => nodeIndices.get(child)!),
    findFirstId(children![1]),
  ]);
  return { order, firstIds, internalNodes: Int32Array.from(nodeFields) };
}

/** Clusters the values that have a profile, then the rare ones. */
export function clusterValues(
  input: ClusteringInput,
  profiledValues: Int32Array,
  rareValues: Int32Array,
): Clustering {
  const leaves = [createRootNode(input, profiledValues, rareValues)];
  const internalNodes: ClusterNode[] = [];
  while (leaves.length < MAX_CLUSTERS) {
    const bestLeaf = leaves.reduce((bestLeaf, leaf) => (leaf.gain > bestLeaf.gain ? leaf : bestLeaf));
    if (bestLeaf.gain === 0) break;
    bestLeaf.children = bestLeaf.split();
    leaves.splice(leaves.indexOf(bestLeaf), 1, ...bestLeaf.children);
    internalNodes.push(bestLeaf);
  }
  return flattenTree(leaves, internalNodes);
}
