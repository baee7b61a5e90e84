import type { ClassPrediction, NumberPrediction, Prediction } from '../../../shared/data/prediction.ts';
import type { KnnSettings } from '../../../shared/learners/knn/settings.ts';
import type { Classes } from './counts.ts';
import type { DistanceGroups } from './distance-groups.ts';
import type { Queries, Targets } from './training.ts';

/** Turns neighbours into one candidate's predictions. */
export interface Voter {
  readonly settings: KnnSettings;
  readonly prediction: Prediction;
  /** Sets the vote for a query whose neighbours all have class `classIndex`. */
  setUnanimous?(classIndex: number): void;
  /** Returns false if a tie requires more than `searchedGroupCount` groups. */
  vote(groups: DistanceGroups, searchedGroupCount: number): boolean;
  /** Stores the last vote as the prediction for a query. */
  record(queryIndex: number): void;
}

export function createVoter(
  targets: Targets,
  { data, test }: Queries,
  settings: KnnSettings,
  includeProbabilities: boolean,
): Voter {
  return data.target.kind === 'numeric'
    ? new RegressionVoter(targets, settings, test.length)
    : new ClassificationVoter(targets, settings, test.length, includeProbabilities ? data.target.size : 0);
}

/** The weight of each vote in `group`, when `k` groups vote. */
function computeVoteWeight(
  { voting, decay, power }: KnnSettings,
  groups: DistanceGroups,
  group: number,
  k: number,
): number {
  // Rounding can make a cosine distance negative.
  const distance = Math.max(0, groups.distances[group]);
  switch (voting) {
    case 'majority':
      return 1;
    case 'inverse-distance':
      return 1 / (distance + Number.EPSILON);
    case 'exponential-decay':
      return Math.exp(-decay * (power === 1 ? distance : distance ** power)) || Number.EPSILON;
    case 'inverse-linear': {
      if (group === 0 || groups.length < k) return 1;
      const maxDistance = groups.distances[k - 1];
      return (maxDistance - groups.distances[group]) / (maxDistance - groups.distances[0]);
    }
  }
}

/** Regression: the mean target of the neighbours, each weighted as its vote would be. */
class RegressionVoter implements Voter {
  readonly prediction: NumberPrediction;
  private mean = 0;
  private readonly targets: Targets;
  readonly settings: KnnSettings;

  constructor(targets: Targets, settings: KnnSettings, rowCount: number) {
    this.targets = targets;
    this.settings = settings;
    this.prediction = { numbers: new Float64Array(rowCount) };
  }

  vote(groups: DistanceGroups): boolean {
    const {
      settings,
      targets: { centre, sumUnit, weightUnit, magnitude },
    } = this;
    let [sum, totalWeight] = [0, 0];
    for (let group = 0; group < settings.k && group < groups.length; group++) {
      const weight = computeVoteWeight(settings, groups, group, settings.k);
      sum += weight * groups.sums[group];
      totalWeight += weight * groups.counts[group];
    }
    this.mean = (centre + sumUnit * (sum / totalWeight) * weightUnit) * magnitude;
    return true;
  }

  record(queryIndex: number): void {
    this.prediction.numbers[queryIndex] = this.mean;
  }
}

/** Classification, by TiMBL's rules. */
class ClassificationVoter implements Voter {
  readonly prediction: ClassPrediction;
  private readonly scores: Float64Array;
  /** The classes in the last vote, ascending. */
  private readonly presentClasses: Int32Array;
  private presentCount = 0;
  private winningClass = 0;
  private readonly classes: Classes;
  readonly settings: KnnSettings;
  private readonly labelCount: number;

  /** Probabilities are given for `labelCount` label codes, unless that is 0. */
  constructor(classes: Classes, settings: KnnSettings, rowCount: number, labelCount: number) {
    this.classes = classes;
    this.settings = settings;
    this.labelCount = labelCount;
    this.scores = new Float64Array(this.classes.sizes.length);
    this.presentClasses = new Int32Array(this.classes.sizes.length);
    this.prediction = {
      labels: new Uint16Array(rowCount),
      probabilities: labelCount > 0 ? new Float64Array(rowCount * labelCount) : undefined,
    };
  }

  setUnanimous(classIndex: number): void {
    this.winningClass = this.presentClasses[0] = classIndex;
    this.presentCount = this.scores[classIndex] = 1;
  }

  vote(groups: DistanceGroups, searchedGroupCount: number): boolean {
    const { k } = this.settings;
    if (this.countVotes(groups, k)) return true;
    if (searchedGroupCount <= k && groups.length >= k) return false;
    // If one more group leaves a tie, the vote of `k` groups is used.
    if (!this.countVotes(groups, k + 1)) this.countVotes(groups, k);
    return true;
  }

  record(queryIndex: number): void {
    const { labels, probabilities } = this.prediction;
    labels[queryIndex] = this.classes.labels[this.winningClass];
    if (!probabilities) return;
    const { scores, presentClasses, presentCount, labelCount } = this;
    const offset = queryIndex * labelCount;
    let totalScore = 0;
    for (let index = 0; index < presentCount; index++) totalScore += scores[presentClasses[index]];
    probabilities.fill(0, offset, offset + labelCount);
    for (let index = 0; index < presentCount; index++) {
      probabilities[offset + this.classes.labels[presentClasses[index]]] =
        scores[presentClasses[index]] / totalScore;
    }
  }

  /** Counts the votes of `k` groups, and returns whether the winner is unique. */
  private countVotes(groups: DistanceGroups, k: number): boolean {
    this.presentCount = 0;
    for (let group = 0; group < k && group < groups.length; group++) {
      const weight = computeVoteWeight(this.settings, groups, group, k);
      for (let entryIndex = groups.starts[group]; entryIndex < groups.starts[group + 1]; entryIndex++) {
        this.addClass(groups.classes[entryIndex]);
        this.scores[groups.classes[entryIndex]] += groups.counts[entryIndex] * weight;
      }
    }
    return this.findWinner();
  }

  private addClass(classIndex: number): void {
    const { presentClasses } = this;
    let index = 0;
    while (index < this.presentCount && presentClasses[index] < classIndex) index++;
    if (index < this.presentCount && presentClasses[index] === classIndex) return;
    for (let destinationIndex = this.presentCount++; destinationIndex > index; destinationIndex--)
      presentClasses[destinationIndex] = presentClasses[destinationIndex - 1];
    presentClasses[index] = classIndex;
    this.scores[classIndex] = 0;
  }

  /** Among tied classes, the one with the most training rows wins, then the first. Returns whether there was no tie. */
  private findWinner(): boolean {
    const { scores, presentClasses } = this;
    this.winningClass = presentClasses[0];
    let maxScore = scores[this.winningClass];
    let isUntied = true;
    for (let index = 1; index < this.presentCount; index++) {
      const classIndex = presentClasses[index];
      if (scores[classIndex] > maxScore) {
        this.winningClass = classIndex;
        maxScore = scores[classIndex];
        isUntied = true;
      } else if (maxScore - scores[classIndex] < Number.EPSILON) {
        if (this.classes.sizes[classIndex] > this.classes.sizes[this.winningClass])
          this.winningClass = classIndex;
        isUntied = false;
      }
    }
    return isUntied;
  }
}
