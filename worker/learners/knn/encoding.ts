import type { Column } from '../../../shared/data/dataset.ts';
import { isDistributionMetric, type KnnSettings } from '../../../shared/learners/knn/settings.ts';
import { getOrCompute } from './cache.ts';
import { findRank, getCodes, type CodedColumn, type RankedColumn } from './codes.ts';
import { getSymbolStatistics, type Feature } from './features.ts';
import { KERNEL_METRICS, type Kernel, type Pointer } from './kernel.ts';
import { getKernelLabel, getTargets, type Targets, type Training } from './training.ts';
import { assignValueIds, type ValueIds } from './value-ids.ts';

/** Rows are written in chunks of this many, so that a chunk stays in the CPU cache. */
const ROWS_PER_CHUNK = 512;

/** A feature's column, encoded as ids for the tree. A numeric feature's ids are its codes. */
export interface EncodedFeature {
  readonly feature: Feature;
  readonly codedColumn: CodedColumn;
  readonly symbolIds?: ValueIds;
}

export function encodeFeature(
  training: Training,
  feature: Feature,
  { threshold }: KnnSettings,
): EncodedFeature {
  const { column, metric } = feature;
  const codedColumn = getCodes(feature.source);
  if (metric === 'numeric') return { feature, codedColumn };
  // A threshold of 1 accepts every value that occurs, however small its rows' weights.
  const minFrequency = !isDistributionMetric(metric) ? Infinity : threshold > 1 ? threshold : 0;
  const symbolIds = getOrCompute(training, `ids ${column} ${metric} ${minFrequency}`, () =>
    assignValueIds(
      getSymbolStatistics(training, column).table,
      getTargets(training).sizes.length,
      minFrequency,
      metric !== 'mvdm',
    ),
  );
  return { feature, codedColumn, symbolIds };
}

/** Returns the same feature with the cells of `column`, which may belong to another dataset. */
export function encodeQueryColumn(encoded: EncodedFeature, column: Column): EncodedFeature {
  const { feature, symbolIds } = encoded;
  if (column === feature.source) return encoded;
  const codedColumn = getCodes(column, false);
  if (!symbolIds || !codedColumn.numbers) return { feature, codedColumn, symbolIds };
  const findId = (number: number): number =>
    symbolIds.idByCode[findRank(encoded.codedColumn as RankedColumn, number)] ?? symbolIds.lastId;
  return {
    feature,
    codedColumn,
    symbolIds: { ...symbolIds, idByCode: Int32Array.from(codedColumn.numbers, findId) },
  };
}

/** Codes that the training rows' dictionary lacks are unseen values. */
export function getId({ codedColumn, symbolIds }: EncodedFeature, row: number): number {
  const code = codedColumn.codes[row];
  return !symbolIds ? code : code < symbolIds.idByCode.length ? symbolIds.idByCode[code] : symbolIds.lastId;
}

function writeColumnIds(
  cells: Int32Array,
  offset: number,
  columnCount: number,
  rows: Uint32Array,
  column: EncodedFeature,
): void {
  const { codes } = column.codedColumn;
  if (column.symbolIds)
    for (let index = 0; index < rows.length; index++)
      cells[offset + index * columnCount] = getId(column, rows[index]);
  else
    for (let index = 0; index < rows.length; index++)
      cells[offset + index * columnCount] = codes[rows[index]];
}

/** Writes `rows` to the kernel as one id per column, followed by the class if `targets` is given. */
export function createKernelRows(
  kernel: Kernel,
  rows: Uint32Array,
  columns: readonly EncodedFeature[],
  targets?: Targets,
): Pointer {
  const columnCount = columns.length + (targets ? 1 : 0);
  const pointer = kernel.allocate(4 * rows.length * columnCount);
  const cells = kernel.createInt32View(pointer, rows.length * columnCount);
  for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
    const chunk = rows.subarray(start, start + ROWS_PER_CHUNK);
    columns.forEach((column, columnIndex) =>
      writeColumnIds(cells, start * columnCount + columnIndex, columnCount, chunk, column),
    );
    for (let index = 0; targets && index < chunk.length; index++)
      cells[(start + index + 1) * columnCount - 1] = getKernelLabel(targets, chunk[index]);
  }
  return kernel.createRows(pointer, rows.length, columnCount, 0);
}

export function createAxis(
  kernel: Kernel,
  { feature, codedColumn, symbolIds }: EncodedFeature,
  columnIndex: number,
  classCount: number,
): Pointer {
  const { weight, min, max, median } = feature;
  if (!symbolIds)
    return kernel.createNumericAxis(
      columnIndex,
      weight,
      codedColumn.size - 1,
      kernel.copyToMemory(codedColumn.numbers!),
      min,
      max,
      median,
    );
  const { lastId, profileCount, starts, classes, probabilities, firstIds, internalNodes } = symbolIds;
  const metric = KERNEL_METRICS.findIndex((name) => name === feature.metric);
  const arrays = [starts, classes, probabilities].map((array) => kernel.copyToMemory(array));
  const pointer = kernel.createSymbolicFeature(metric, weight, lastId, profileCount, ...arrays);
  return kernel.createSymbolicAxis(
    columnIndex,
    pointer,
    firstIds.length - 1,
    kernel.copyToMemory(firstIds),
    kernel.copyToMemory(internalNodes),
    classCount,
  );
}
