// The model steps for seed lists, predicted chunks, stacking, first-pass votes, rules and a decision threshold.
import { createSymbolicColumn, type Column } from '../../shared/data/dataset.ts';
import { computeVoteColumns } from '../../shared/features/votes.ts';
import { extractWordCorpus } from '../../shared/features/words.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { applyThreshold } from '../../shared/metrics/threshold.ts';
import { createChunkColumn, createStackColumns } from '../../shared/stages/columns.ts';
import { applyRules, type Rule } from '../../shared/stages/rules.ts';
import { computeSeedColumn } from '../../shared/stages/seed-lists.ts';
import type { SeedList, StackingMode } from '../../shared/stages/stages.ts';
import type { Tag } from '../../shared/tags/schemes.ts';
import type { ChainState, LabelledPrediction } from './chain-state.ts';

/** The classes as they were parsed into tags in training. */
interface StoredTags {
  readonly tags: readonly Tag[];
}

/** `chunks`, `stack` and `votes` convert the current prediction into features. */
export type StageStep =
  | { readonly kind: 'seeds'; readonly lists: readonly SeedList[] }
  | { readonly kind: 'chunks' }
  | { readonly kind: 'threshold'; readonly positive: string; readonly threshold: number }
  | { readonly kind: 'stack'; readonly mode: StackingMode }
  | ({ readonly kind: 'votes' } & StoredTags)
  | ({ readonly kind: 'rules'; readonly rules: readonly Rule[] } & StoredTags);

export function runStageStep(step: StageStep, state: ChainState): ChainState {
  const { data } = state;
  const appendColumns = (columns: readonly Column[]): ChainState => ({
    ...state,
    data: { ...data, columns: [...data.columns, ...columns] },
  });
  if (step.kind === 'seeds') return appendColumns(step.lists.map((list) => computeSeedColumn(data, list)));
  const prediction = state.prediction as LabelledPrediction;
  const { labels: predicted, classes } = prediction;
  if (step.kind === 'threshold')
    return {
      data,
      prediction: {
        ...prediction,
        ...applyThreshold(prediction, classes.indexOf(step.positive), step.threshold),
      },
    };
  if (step.kind === 'chunks') return appendColumns([createChunkColumn(predicted)]);
  if (step.kind === 'stack')
    return appendColumns(createStackColumns(step.mode, predicted, classes, data.sentences!));
  const { tags } = step;
  if (step.kind === 'votes')
    return appendColumns(computeVoteColumns(extractWordCorpus(data), classes, prediction, tags));
  const taggedData = { ...data, target: createSymbolicColumn(data.target.name, predicted, classes) };
  return {
    data,
    prediction: {
      ...prediction,
      labels: applyRules(step.rules, { data: taggedData, rows: listAllRows(data), predicted, tags }),
    },
  };
}
