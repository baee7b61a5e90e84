import { compareCandidates, type ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import { EarlyStopping } from '../early-stopping.ts';
import { runFrontierSearch } from '../frontier-search.ts';
import { checkStartCost } from '../space.ts';
import type { SelectionContext, Strategy } from '../strategy.ts';
import { CandidateGenerator } from './candidate-generator.ts';

async function evolvePopulation(context: SelectionContext): Promise<boolean> {
  const { plan } = context;
  const generator = new CandidateGenerator(context);
  const earlyStopping = new EarlyStopping(plan);
  const survivorCount = Math.ceil(plan.population / 2);
  let parents: ScoredCandidate[] = [];
  for (let generation = 0; generation < plan.generations && !earlyStopping.shouldStop; generation++) {
    const population =
      generation === 0 ? generator.createInitialPopulation() : generator.createOffspring(parents);
    const hints = {
      winnerCount: Math.ceil(survivorCount / 2),
      minUtility: parents.at(survivorCount - 1)?.utility,
    };
    const offspring = (await context.evaluateBatch(population, hints)).filter(
      (scored) => scored !== undefined,
    );
    parents = [...parents, ...offspring].sort(compareCandidates).slice(0, survivorCount);
    if (population.length === 0 || parents.length === 0) return true;
    earlyStopping.update(parents[0], generation);
    context.reportStep({ action: 'generation', chosen: parents[0] });
  }
  return false;
}

/** An elitist genetic algorithm over subsets and hyperparameters: parents compete with their offspring. */
export const genetic: Strategy = {
  name: 'genetic',
  version: 1,
  searchesGrid: true,
  defaultPatience: 10,
  checkSpace: checkStartCost,
  run: (context) => runFrontierSearch(context, () => evolvePopulation(context)),
};
