import { isVectorMetric } from '../../../shared/learners/knn/settings.ts';
import { DistanceGroups } from './distance-groups.ts';
import type { Engine, SearchIndex } from './engine.ts';
import type { Queries, Targets } from './training.ts';
import type { Voter } from './votes.ts';

/** Returns, per row, the next row with the same representative, or −1. */
function linkDuplicates(representatives: Int32Array): Int32Array {
  const nextDuplicates = new Int32Array(representatives.length).fill(-1);
  for (let row = 0; row < representatives.length; row++) {
    if (representatives[row] === row) continue;
    nextDuplicates[row] = nextDuplicates[representatives[row]];
    nextDuplicates[representatives[row]] = row;
  }
  return nextDuplicates;
}

/** Runs a batch's search for each distinct query, and has every candidate vote on the neighbours. */
export class BatchPredictor {
  private readonly groups: DistanceGroups;
  private readonly exactGroups: DistanceGroups;
  private nextDuplicates: Int32Array = new Int32Array();
  private voters: readonly (readonly Voter[])[] = [];
  private readonly searchIndex: SearchIndex;

  constructor(searchIndex: SearchIndex, { weightUnit }: Targets) {
    this.searchIndex = searchIndex;
    this.groups = new DistanceGroups(weightUnit);
    this.exactGroups = new DistanceGroups(weightUnit);
  }

  /** `voters` lists each subset's candidates. */
  predict(queries: Queries, voters: readonly (readonly Voter[])[]): void {
    const { representatives, queryIndices } = this.searchIndex.loadQueries(queries);
    const groupCount = voters.flat().reduce((maxK, voter) => Math.max(maxK, voter.settings.k), 1);
    [this.nextDuplicates, this.voters] = [linkDuplicates(representatives), voters];
    for (let index = 0; index < queryIndices.length; index++)
      this.predictQuery(queryIndices[index], groupCount);
  }

  private predictQuery(queryIndex: number, groupCount: number): void {
    let tiedSubsets: number[] | undefined;
    const engine = this.searchIndex.findNeighbours(queryIndex, groupCount);
    for (let subsetIndex = 0; subsetIndex < this.voters.length; subsetIndex++) {
      if (!this.recordPredictions(engine, subsetIndex, subsetIndex, queryIndex, groupCount))
        (tiedSubsets ??= []).push(subsetIndex);
    }
    if (!tiedSubsets) return;
    engine.repeatSearch(groupCount + 1, tiedSubsets);
    tiedSubsets.forEach((subsetIndex, resultIndex) =>
      this.recordPredictions(engine, subsetIndex, resultIndex, queryIndex, groupCount + 1),
    );
  }

  /** Records a subset's predictions for a query and its duplicates. Returns false if a tie needs one more group. */
  private recordPredictions(
    engine: Engine,
    subsetIndex: number,
    resultIndex: number,
    queryIndex: number,
    groupCount: number,
  ): boolean {
    const { groups } = this;
    const unanimousLabel = engine.getUnanimousLabel(resultIndex);
    if (unanimousLabel < 0) engine.readGroups(resultIndex, groups);
    const voters = this.voters[subsetIndex];
    for (let index = 0; index < voters.length; index++) {
      const voter = voters[index];
      if (unanimousLabel >= 0) voter.setUnanimous!(unanimousLabel);
      else if (this.favoursExactMatch(voter)) {
        if (this.voteOnExactMatches(voter, subsetIndex, queryIndex, groupCount)) continue;
        return false;
      } else if (!voter.vote(groups, groupCount)) return false;
      for (let row = queryIndex; row >= 0; row = this.nextDuplicates[row]) voter.record(row);
    }
    return true;
  }

  /** With k = 1, rows identical to the query take precedence over others at distance 0, if their classes differ. */
  private favoursExactMatch({ settings }: Voter): boolean {
    const { distances, starts } = this.groups;
    return (
      settings.k === 1 && distances[0] < Number.EPSILON && starts[1] > 1 && !isVectorMetric(settings.metric)
    );
  }

  private voteOnExactMatches(
    voter: Voter,
    subsetIndex: number,
    queryIndex: number,
    groupCount: number,
  ): boolean {
    const { groups, exactGroups } = this;
    for (let row = queryIndex; row >= 0; row = this.nextDuplicates[row]) {
      const hasMatches = this.searchIndex.readExactMatches(subsetIndex, row, exactGroups);
      if (hasMatches) exactGroups.appendSecondGroup(groups);
      if (!voter.vote(hasMatches ? exactGroups : groups, groupCount)) return false;
      voter.record(row);
    }
    return true;
  }
}
