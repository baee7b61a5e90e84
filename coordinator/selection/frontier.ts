import { standardError } from '../../shared/statistics/descriptive.ts';
import { compareCandidates, findBest, type ScoredCandidate } from '../evaluation/scored-candidate.ts';
import type { SearchSpace } from './space.ts';

/** The best candidate found at each cost, from which a search can select however it ends. */
export class Frontier {
  private readonly bestByCost = new Map<number, ScoredCandidate>();
  private readonly space: Pick<SearchSpace, 'getCost' | 'maxCost'>;

  constructor(space: Pick<SearchSpace, 'getCost' | 'maxCost'>) {
    this.space = space;
  }

  get isEmpty(): boolean {
    return this.bestByCost.size === 0;
  }

  add(candidate: ScoredCandidate): void {
    const cost = this.space.getCost(candidate.features);
    const incumbent = this.bestByCost.get(cost);
    if (!incumbent || compareCandidates(candidate, incumbent) < 0) this.bestByCost.set(cost, candidate);
  }

  /** The candidates up to `maxCost`, by ascending cost. */
  listCandidates(maxCost = this.space.maxCost): ScoredCandidate[] {
    return [...this.bestByCost]
      .sort(([a], [b]) => a - b)
      .flatMap(([cost, candidate]) => (cost <= maxCost ? candidate : []));
  }

  /** The best candidate within the cost limit. */
  findBest(): ScoredCandidate | undefined {
    return findBest(this.listCandidates());
  }

  /** The lowest-cost candidate within one standard error of the best. */
  findWithinOneStandardError(): ScoredCandidate | undefined {
    const best = this.findBest();
    return (
      best &&
      this.listCandidates().find(({ utility }) => utility >= best.utility - standardError(best.foldUtilities))
    );
  }
}
