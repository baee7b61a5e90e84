// Converts gold or predicted tags to feature columns.
import { getLabels, createSymbolicColumn, type Dataset, type SymbolicColumn } from '../data/dataset.ts';
import { shiftColumn, withPadding } from '../features/window.ts';
import { listAllRows } from '../folds/units.ts';
import { findChunks, parseTags, findSequenceBreaks, type Chunk } from '../tags/chunks.ts';
import { CHUNK_FEATURE, STACK_TEMPLATE, getStackOffsets, type StackingMode } from './stages.ts';

const CHUNK_TAGS = ['O', 'B', 'I'];
const [BEGIN, INSIDE] = [1, 2];

const entityCache = new WeakMap<SymbolicColumn, Chunk[]>();

export function getGoldEntities(data: Dataset): readonly Chunk[] {
  const [labels, { sentences }] = [getLabels(data), data];
  return entityCache.getOrInsertComputed(labels, () =>
    findChunks(labels.codes, parseTags(labels.values), findSequenceBreaks(listAllRows(data), sentences)),
  );
}

/**
 * `data` with the labels B, I and O. They are derived from the entity spans, because dropping the types from IOB1 tags
 * would merge adjacent entities.
 */
export function toChunkingDataset(data: Dataset): Dataset {
  const codes = new Uint8Array(data.rows);
  for (const { start, end } of getGoldEntities(data)) codes.fill(INSIDE, start, end)[start] = BEGIN;
  return { ...data, target: createSymbolicColumn(getLabels(data).name, codes, CHUNK_TAGS) };
}

/** `codes` are labels of the chunking task. */
export function createChunkColumn(codes: ArrayLike<number>): SymbolicColumn {
  return createSymbolicColumn(CHUNK_FEATURE, codes, CHUNK_TAGS);
}

/** Per stacking offset, a column with the tag at that offset. `codes` are indexes into `classes`. */
export function createStackColumns(
  mode: StackingMode,
  codes: ArrayLike<number>,
  classes: readonly string[],
  sentences: Uint32Array,
): SymbolicColumn[] {
  const padded = withPadding(createSymbolicColumn(STACK_TEMPLATE, codes, classes));
  return getStackOffsets(mode).map((offset) => shiftColumn(padded, offset, sentences));
}
