import { createCandidate, type Candidate, type Settings } from '../../../shared/learners/candidate.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray, type Random } from '../../../shared/statistics/random.ts';
import { findUnits, toSubset } from '../space.ts';
import type { SelectionContext } from '../strategy.ts';

/** The initial subsets have at most this many units, so that the first generation is cheap on very wide data. */
const MAX_INITIAL_UNITS = 50;
const SETTINGS_MUTATION_RATE = 0.3;
/** Attempts per offspring to generate a new candidate. A small space can be exhausted. */
const MAX_ATTEMPTS = 20;

/** The genetic operators. No candidate is generated twice. */
export class CandidateGenerator {
  private readonly generatedKeys = new Set<string>();
  private readonly context: SelectionContext;
  private readonly random: Random;

  constructor(context: SelectionContext) {
    this.context = context;
    this.random = createRandom(context.seed);
  }

  /** Half of the initial population has the first settings of the grid. */
  createInitialPopulation(): Candidate[] {
    const { space, grid } = this.context;
    const maxUnitCount = Math.min(space.units.length, MAX_INITIAL_UNITS);
    const userCandidates = space.start ? [this.buildCandidate(findUnits(space, space.start), grid[0])] : [];
    return this.fillPopulation((index) => {
      const units = shuffleArray(range(space.units.length), this.random).slice(
        0,
        1 + this.drawInteger(maxUnitCount),
      );
      return userCandidates.pop() ?? this.buildCandidate(units, index % 2 ? this.drawItem(grid) : grid[0]);
    });
  }

  /** `parents` are sorted, the best first. Each parent is the winner of a tournament of two. */
  createOffspring(parents: readonly Candidate[]): Candidate[] {
    const selectParent = (): Candidate =>
      parents[Math.min(this.drawInteger(parents.length), this.drawInteger(parents.length))];
    return this.fillPopulation(() => {
      const [first, second] = [selectParent(), selectParent()];
      return this.buildCandidate(
        this.mutateUnits(this.crossUnits(first, second)),
        this.inheritSettings(first, second),
      );
    });
  }

  private fillPopulation(generateCandidate: (index: number) => Candidate): Candidate[] {
    const { population: size } = this.context.plan;
    const population: Candidate[] = [];
    for (let attempt = 0; attempt < size * MAX_ATTEMPTS && population.length < size; attempt++) {
      const candidate = generateCandidate(population.length);
      const key = JSON.stringify(candidate);
      if (candidate.features.length > 0 && !this.generatedKeys.has(key)) population.push(candidate);
      this.generatedKeys.add(key);
    }
    return population;
  }

  /** Uniform crossover: the units of both parents, and each unit of only one with probability 0.5. */
  private crossUnits(first: Candidate, second: Candidate): number[] {
    const [a, b] = [first, second].map(({ features }) => new Set(findUnits(this.context.space, features)));
    return [...a.union(b)].filter((unit) => (a.has(unit) && b.has(unit)) || this.drawBoolean(0.5));
  }

  /** Removal and addition are equally likely, so subsets do not drift towards half of all units. */
  private mutateUnits(units: number[]): number[] {
    const unitCount = this.context.space.units.length;
    if (this.drawBoolean(0.5)) units.splice(this.drawInteger(units.length), 1);
    if (this.drawBoolean(0.5) && unitCount > 0) units.push(this.drawInteger(unitCount));
    return [...new Set(units)];
  }

  /** One parent's settings. A mutation changes a single setting, if the grid has such an entry. */
  private inheritSettings(first: Candidate, second: Candidate): Settings {
    const { settings } = this.drawBoolean(0.5) ? first : second;
    if (!this.drawBoolean(SETTINGS_MUTATION_RATE)) return settings;
    const { grid } = this.context;
    const countDifferences = (other: Settings): number =>
      Object.keys({ ...settings, ...other }).filter((name) => settings[name] !== other[name]).length;
    const neighbours = grid.filter((other) => countDifferences(other) === 1);
    return this.drawItem(neighbours.length > 0 ? neighbours : grid);
  }

  /** Drops random units until the subset is within the cost limit. */
  private buildCandidate(units: number[], settings: Settings): Candidate {
    const { space, config } = this.context;
    let remainingCost = space.maxCost - space.getCost(space.fixed);
    const affordableUnits = shuffleArray(units, this.random).filter((unit) => {
      const cost = space.getCost(space.units[unit]);
      return cost <= remainingCost && (remainingCost -= cost) >= 0;
    });
    return createCandidate({ ...config, settings }, toSubset(space, affordableUnits));
  }

  private drawBoolean(probability: number): boolean {
    return this.random() < probability;
  }

  private drawInteger(exclusiveMax: number): number {
    return Math.floor(this.random() * exclusiveMax);
  }

  private drawItem<Item>(items: readonly Item[]): Item {
    return items[this.drawInteger(items.length)];
  }
}
