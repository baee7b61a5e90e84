import type { LearnerCandidate, Settings } from '../candidate.ts';
import { applyDefaults, isVectorMetric } from './settings.ts';

/** Candidates with one feature subset, whose settings differ only in how neighbours vote. */
export interface Subset {
  readonly features: readonly number[];
  /** Their indices in the list of all candidates. */
  readonly candidateIndices: number[];
}

/** Subsets that share one search: each has the features of `base`, or one more, or one less. */
export interface Batch {
  readonly base: readonly number[];
  readonly subsets: readonly Subset[];
}

const MAX_SUBSETS = 128;
const VOTING_SETTINGS = ['k', 'voting', 'decay', 'power'];

function computeDistanceKey(settings: Settings): string {
  return JSON.stringify(Object.entries(settings).filter(([name]) => !VOTING_SETTINGS.includes(name)));
}

function groupBy<Item>(items: Iterable<Item>, getKey: (item: Item) => string | number): Item[][] {
  return [...Map.groupBy(items, getKey).values()];
}

/** Returns the features of `first` that are not in `second`. Both are ascending. */
export function subtractSorted(first: readonly number[], second: readonly number[]): number[] {
  let index = 0;
  return first.filter((feature) => {
    while (index < second.length && second[index] < feature) index++;
    return second[index] !== feature;
  });
}

export function toSingletonBatch(subset: Subset): Batch {
  return { base: subset.features, subsets: [subset] };
}

/** Returns the largest batch that `first` forms with any of `otherSubsets`. */
function findLargestBatch(first: Subset, otherSubsets: readonly Subset[]): Batch {
  const swaps = otherSubsets.flatMap((subset) => {
    if (subset.features.length !== first.features.length) return [];
    const removedFeatures = subtractSorted(first.features, subset.features);
    return removedFeatures.length === 1
      ? [
          {
            subset,
            removedFeature: removedFeatures[0],
            addedFeature: subtractSorted(subset.features, first.features)[0],
          },
        ]
      : [];
  });
  const findLargestGroup = (key: 'removedFeature' | 'addedFeature'): typeof swaps =>
    groupBy(swaps, (swap) => swap[key]).reduce(
      (largestGroup, group) => (group.length > largestGroup.length ? group : largestGroup),
      [],
    );
  const [forwardSwaps, backwardSwaps] = [
    findLargestGroup('removedFeature'),
    findLargestGroup('addedFeature'),
  ];
  if (first.features.length === 1 || swaps.length === 0) return toSingletonBatch(first);
  const isForward = forwardSwaps.length >= backwardSwaps.length;
  return {
    base: isForward
      ? subtractSorted(first.features, [forwardSwaps[0].removedFeature])
      : [...first.features, backwardSwaps[0].addedFeature].sort((a, b) => a - b),
    subsets: [first, ...(isForward ? forwardSwaps : backwardSwaps).map((swap) => swap.subset)],
  };
}

/** A step's candidates are consecutive, so a batch is sought among the next `MAX_SUBSETS` subsets only. */
function* generateBatches(subsets: readonly Subset[]): Generator<Batch> {
  let pendingSubsets: Subset[] = [];
  for (let nextIndex = 0; nextIndex < subsets.length || pendingSubsets.length > 0;) {
    while (nextIndex < subsets.length && pendingSubsets.length < MAX_SUBSETS)
      pendingSubsets.push(subsets[nextIndex++]);
    const batch = findLargestBatch(pendingSubsets[0], pendingSubsets.slice(1));
    const batchedSubsets = new Set(batch.subsets);
    pendingSubsets = pendingSubsets.filter((subset) => !batchedSubsets.has(subset));
    yield batch;
  }
}

/** Groups candidates into the batches that share a neighbour search. */
export function groupIntoBatches(candidates: readonly LearnerCandidate[]): Batch[] {
  return groupBy(candidates.keys(), (index) => computeDistanceKey(candidates[index].settings)).flatMap(
    (sameDistanceIndices) => {
      const subsets = groupBy(sameDistanceIndices, (index) => candidates[index].features.join()).map(
        (candidateIndices) => ({
          features: candidates[candidateIndices[0]].features,
          candidateIndices,
        }),
      );
      const { algorithm, metric } = applyDefaults(candidates[sameDistanceIndices[0]].settings);
      return algorithm === 'igtree' || isVectorMetric(metric)
        ? subsets.map(toSingletonBatch)
        : [...generateBatches(subsets)];
    },
  );
}

export function getCandidateIndices(batch: Batch): number[] {
  return batch.subsets.flatMap((subset) => subset.candidateIndices);
}
