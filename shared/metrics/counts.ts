import { getLabels, type Dataset } from '../data/dataset.ts';
import { sum } from '../statistics/descriptive.ts';
import { findChunks, parseTags, findSequenceBreaks, type Chunk, type Tag } from '../tags/chunks.ts';
import { createUnmarkedTag } from '../tags/schemes.ts';

/** How often a class or entity type occurs, is predicted, and is predicted correctly. */
export type Tally = [name: string, gold: number, predicted: number, correct: number];

/** The counts behind a score. */
export interface Counts {
  /** The non-zero cells of the confusion matrix, by label code. A row counts by its weight. */
  readonly confusion: [gold: number, predicted: number, rows: number][];
  /** Per entity type, for the metrics that count entities. */
  readonly entities?: Tally[];
}

/** The gold labels of a set of rows. */
export interface Gold {
  readonly names: readonly string[];
  readonly labels: Uint16Array;
  readonly tags: readonly Tag[];
  readonly breaks: Uint8Array;
  readonly weights?: Float64Array;
  chunks?: readonly Chunk[];
}

/** A search scores thousands of predictions against the same rows. */
const goldCache = new WeakMap<Uint32Array, { data: object; gold: Gold }>();

export function getGold(data: Pick<Dataset, 'target' | 'sentences' | 'weights'>, rows: Uint32Array): Gold {
  const cached = goldCache.get(rows);
  if (cached?.data === data) return cached.gold;
  const { codes, values } = getLabels(data);
  const labels = new Uint16Array(rows.map((row) => codes[row]));
  const gold = {
    names: values,
    labels,
    tags: data.sentences ? parseTags(values) : values.map(createUnmarkedTag),
    breaks: findSequenceBreaks(rows, data.sentences),
    weights: data.weights && Float64Array.from(rows, (row) => data.weights![row]),
  };
  goldCache.set(rows, { data, gold });
  return gold;
}

/**
 * A reusable confusion matrix. It is all zeros between calls, so clearing it does not cost the square of the class
 * count.
 */
let confusionBuffer = new Float64Array(0);

export function countConfusion(
  { names, labels, weights }: Gold,
  predicted: ArrayLike<number>,
): Counts['confusion'] {
  const classCount = names.length;
  if (confusionBuffer.length < classCount * classCount)
    confusionBuffer = new Float64Array(classCount * classCount);
  const cellCounts = confusionBuffer;
  const offDiagonalCells: number[] = [];
  for (let index = 0; index < labels.length; index++) {
    const cell = labels[index] * classCount + predicted[index];
    if (cellCounts[cell] === 0 && labels[index] !== predicted[index]) offDiagonalCells.push(cell);
    cellCounts[cell] += weights ? weights[index] : 1;
  }
  const diagonalCells = names
    .map((_, label) => label * classCount + label)
    .filter((cell) => cellCounts[cell] > 0);
  return [...diagonalCells, ...offDiagonalCells].map((cell) => {
    const count = cellCounts[cell];
    cellCounts[cell] = 0;
    return [Math.floor(cell / classCount), cell % classCount, count];
  });
}

/** Sums counts per name. */
export class TallyMap {
  private readonly byName = new Map<string, Tally>();

  add(name: string, gold: number, predicted: number, correct: number): void {
    let tally = this.byName.get(name);
    if (!tally) this.byName.set(name, (tally = [name, 0, 0, 0]));
    tally[1] += gold;
    tally[2] += predicted;
    tally[3] += correct;
  }

  /** The tallies, sorted by name. */
  toArray(): Tally[] {
    return [...this.byName.values()].sort((a, b) => (a[0] < b[0] ? -1 : 1));
  }
}

/** An entity is correct if its type and both its ends are. */
export function countEntities(gold: Gold, predicted: ArrayLike<number>): Tally[] {
  const expected = (gold.chunks ??= findChunks(gold.labels, gold.tags, gold.breaks));
  const tallies = new TallyMap();
  for (const chunk of expected) tallies.add(chunk.type, 1, 0, 0);
  let nextIndex = 0;
  for (const { start, end, type } of findChunks(predicted, gold.tags, gold.breaks)) {
    while (nextIndex < expected.length && expected[nextIndex].start < start) nextIndex++;
    const match = expected.at(nextIndex);
    tallies.add(type, 0, 1, Number(match?.start === start && match.end === end && match.type === type));
  }
  return tallies.toArray();
}

/** One tally per class that occurs or is predicted. */
export function countByClass(confusion: Counts['confusion'], names: readonly string[]): Tally[] {
  const tallies = new TallyMap();
  for (const [gold, predicted, rows] of confusion) {
    tallies.add(names[gold], rows, 0, gold === predicted ? rows : 0);
    tallies.add(names[predicted], 0, rows, 0);
  }
  return tallies.toArray();
}

export function sumTallies(tallies: readonly Tally[]): Tally {
  const sumField = (field: 1 | 2 | 3): number => sum(tallies.map((tally) => tally[field]));
  return ['', sumField(1), sumField(2), sumField(3)];
}

function divideOrZero(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : numerator / denominator;
}

export function computePrecision([, , predicted, correct]: Tally): number {
  return divideOrZero(correct, predicted);
}

export function computeRecall([, gold, , correct]: Tally): number {
  return divideOrZero(correct, gold);
}

export function computeFScore([, gold, predicted, correct]: Tally, beta = 1): number {
  return divideOrZero((1 + beta * beta) * correct, beta * beta * gold + predicted);
}

export function computeMatthewsCorrelation(tallies: readonly Tally[]): number {
  const [, rowCount, , correct] = sumTallies(tallies);
  const sumProducts = (a: 1 | 2, b: 1 | 2): number => sum(tallies.map((tally) => tally[a] * tally[b]));
  const scale = Math.sqrt(
    (rowCount * rowCount - sumProducts(1, 1)) * (rowCount * rowCount - sumProducts(2, 2)),
  );
  return scale === 0 ? 0 : (correct * rowCount - sumProducts(1, 2)) / scale;
}

export interface ClassScore {
  /** A class, or an entity type if the metric counts entities. */
  readonly name: string;
  readonly gold: number;
  readonly predicted: number;
  readonly correct: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

export function scoreTally(tally: Tally): Omit<ClassScore, 'name'> {
  const [, gold, predicted, correct] = tally;
  return {
    precision: computePrecision(tally),
    recall: computeRecall(tally),
    f1: computeFScore(tally),
    gold,
    predicted,
    correct,
  };
}

export function scoreClass(tally: Tally): ClassScore {
  return { name: tally[0], ...scoreTally(tally) };
}
