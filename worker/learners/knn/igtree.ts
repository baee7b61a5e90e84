import type { KnnSettings } from '../../../shared/learners/knn/settings.ts';
import { DistanceGroups } from './distance-groups.ts';
import { getSymbolStatistics } from './features.ts';
import { TrieNode } from './matches.ts';
import type { Queries, Training } from './training.ts';
import type { Voter } from './votes.ts';

/**
 * IGTREE: predicts the majority class of the rows that match the query on the longest prefix of the features, by
 * descending weight.
 */
export class IgTree {
  private readonly root: TrieNode;
  private readonly columns: readonly number[];

  constructor(training: Training, features: readonly number[], { weighting }: KnnSettings) {
    const weights = new Map(
      features.map((column) => [column, getSymbolStatistics(training, column).weights[weighting]]),
    );
    this.columns = features.toSorted((a, b) => weights.get(b)! - weights.get(a)!);
    this.root = new TrieNode(training);
  }

  predict({ data, test }: Queries, [voters]: readonly (readonly Voter[])[]): void {
    const groups = new DistanceGroups(1);
    test.forEach((row, queryIndex) => {
      let node = this.root;
      for (const column of this.columns) {
        const child = node.classCounts.size > 1 && node.findChild(column, data, row);
        if (!child) break;
        node = child;
      }
      groups.assign(node.classCounts);
      for (const voter of voters) {
        voter.vote(groups, Infinity);
        voter.record(queryIndex);
      }
    });
  }
}
