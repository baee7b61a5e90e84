// Fills the stages' placeholder columns for one split, using only the labels of its training rows. The exception is the
// task `perfect-chunks`, whose score is therefore an upper bound.
import { getFeatureNames, getLabels, type Dataset } from '../data/dataset.ts';
import type { ClassPrediction } from '../data/prediction.ts';
import { InputError } from '../errors.ts';
import { computeVoteColumns } from '../features/votes.ts';
import { extractWordCorpus } from '../features/words.ts';
import { DEFAULT_SEED, makeFolds } from '../folds/folds.ts';
import { findRows, TEST, TRAIN, type Split } from '../folds/split.ts';
import { findSmallestUnits } from '../folds/units.ts';
import type { LearnerCandidate } from '../learners/candidate.ts';
import { parseTags } from '../tags/schemes.ts';
import { matchNames } from '../text/names.ts';
import { toChunkingDataset, createChunkColumn, createStackColumns } from './columns.ts';
import { computeLearnedSeedColumns, computeSeedColumn } from './seed-lists.ts';
import { withReplacedColumns, type BaseModel, type Stages } from './stages.ts';

/** Per split, trains the candidate and predicts the test rows. */
export type Predict = (
  data: Dataset,
  candidate: LearnerCandidate,
  splits: readonly Split[],
  needsProbabilities: boolean,
) => Promise<ClassPrediction[]>;

/** Enough folds that the first pass is nearly as accurate on the training rows as on new text. */
export const VOTE_FOLD_COUNT = 4;
const DEFAULT_INNER_FOLD_COUNT = 3;
/** Seed list folds need no fits, so there can be more of them. */
const SEED_FOLD_COUNT = 10;

export function resolveCandidate(data: Dataset, { features, settings }: BaseModel): LearnerCandidate {
  return { features: matchNames('feature', features, getFeatureNames(data)), settings };
}

/** `foldCount` folds of the training rows, or one per sentence if there are fewer sentences. */
function createInnerFolds(data: Dataset, split: Split, foldCount: number): Split[] {
  const rows = findRows(split, TRAIN);
  const sentenceCount = findSmallestUnits(data, rows).sizes.length;
  if (sentenceCount < 2)
    throw new InputError('Seed lists, two-step tagging and stacking need at least two training sentences');
  return makeFolds(data, rows, Math.min(foldCount, sentenceCount), DEFAULT_SEED);
}

function fillSeedColumns(data: Dataset, { seedLists = [] }: Stages, split: Split): Dataset {
  const learnedLists = seedLists.filter(({ fromTraining }) => fromTraining);
  const fileLists = seedLists.filter(({ fromTraining }) => !fromTraining);
  return withReplacedColumns(data, [
    ...fileLists.map((list) => computeSeedColumn(data, list)),
    ...(learnedLists.length > 0
      ? computeLearnedSeedColumns(data, learnedLists, split, createInnerFolds(data, split, SEED_FOLD_COUNT))
      : []),
  ]);
}

/**
 * Predicts the test rows with a model of all training rows. The training rows get out-of-fold predictions from
 * `innerFoldCount` folds, or their gold tags if that is undefined.
 */
async function predictRows(
  predict: Predict,
  data: Dataset,
  model: BaseModel,
  split: Split,
  innerFoldCount?: number,
  needsProbabilities = false,
): Promise<ClassPrediction> {
  const { codes, values, size } = getLabels(data);
  const splits = [
    ...(split.includes(TEST) ? [split] : []),
    ...(innerFoldCount === undefined ? [] : createInnerFolds(data, split, innerFoldCount)),
  ];
  // Unused rows are outside any entity, so that they cast no votes.
  const outsideCode = parseTags(values).findIndex(({ type }) => type === undefined);
  const labels = new Uint16Array(data.rows).fill(needsProbabilities ? Math.max(outsideCode, 0) : 0);
  const probabilities = needsProbabilities ? new Float32Array(data.rows * size) : undefined;
  if (innerFoldCount === undefined) for (const row of findRows(split, TRAIN)) labels[row] = codes[row];
  const predictions =
    splits.length > 0 ? await predict(data, resolveCandidate(data, model), splits, needsProbabilities) : [];
  predictions.forEach((prediction, splitIndex) =>
    findRows(splits[splitIndex], TEST).forEach((row, position) => {
      labels[row] = prediction.labels[position];
      probabilities?.set(
        prediction.probabilities!.subarray(position * size, (position + 1) * size),
        row * size,
      );
    }),
  );
  return { labels, probabilities };
}

/** The dataset that the learner receives for `split`. For the chunking task, its labels are B, I and O. */
export async function fillStages(
  unfilledData: Dataset,
  stages: Stages,
  split: Split,
  predict: Predict,
): Promise<Dataset> {
  const { task, chunker, stack, votes, innerFolds: innerFoldCount = DEFAULT_INNER_FOLD_COUNT } = stages;
  let data = fillSeedColumns(unfilledData, stages, split);
  if (task === 'chunking') data = toChunkingDataset(data);
  else if (task) {
    const chunkingData = toChunkingDataset(data);
    const tags = chunker
      ? (await predictRows(predict, chunkingData, chunker, split, innerFoldCount)).labels
      : getLabels(chunkingData).codes;
    data = withReplacedColumns(data, [createChunkColumn(tags)]);
  }
  if (!stack && !votes) return data;
  const { values } = getLabels(data);
  if (stack) {
    const { labels } = await predictRows(
      predict,
      data,
      stack.first,
      split,
      stack.mode === 'gold' ? undefined : innerFoldCount,
    );
    data = withReplacedColumns(data, createStackColumns(stack.mode, labels, values, data.sentences!));
  }
  if (!votes) return data;
  const firstPass = await predictRows(
    predict,
    data,
    votes,
    split,
    stages.innerFolds ?? VOTE_FOLD_COUNT,
    true,
  );
  return withReplacedColumns(data, computeVoteColumns(extractWordCorpus(data), values, firstPass));
}
