import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Column } from '../../shared/data/dataset.ts';
import { createBlob, packDataset } from '../../shared/data/pack.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import type { Assignment } from '../../shared/protocol/messages.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { BlobCache } from '../../worker/runtime/blob-cache.ts';
import { createLocalDownload } from '../../worker/runtime/download.ts';
import { openDataset, type SharedDataset } from '../../worker/runtime/shared-dataset.ts';
import { generateTableDataset } from '../support/synthetic.ts';

const COLUMN_BYTES = 80_000;
const table = generateTableDataset({ rowCount: COLUMN_BYTES / 8, numericCount: 1 });
const split = createBlob(new Uint8Array(8));
const columns = range(100).map((columnIndex): Column => ({
  kind: 'numeric',
  name: `x${columnIndex}`,
  numbers: new Float64Array(table.rows).fill(columnIndex),
}));

/** Loads the dataset with `columnIndexes` from `cache`, checks its contents, and returns the downloaded columns. */
async function loadColumns(
  cache: BlobCache,
  columnIndexes: number[],
): Promise<{ fetchedColumns: number[]; dataset: SharedDataset }> {
  const { hash, blobs } = packDataset({
    ...table,
    columns: columnIndexes.map((columnIndex) => columns[columnIndex]),
  });
  const fetchedColumns: number[] = [];
  const download = createLocalDownload((blobHash) => {
    const bytes = blobs.get(blobHash) ?? split.bytes;
    if (bytes.length === COLUMN_BYTES) fetchedColumns.push(new Float64Array(bytes.buffer)[0]);
    return bytes;
  });
  const { dataset } = await cache.loadInputs({ dataset: hash, split: split.hash } as Assignment, download);
  const openedColumns = openDataset(hash, dataset).columns;
  expect(openedColumns.map((column) => 'numbers' in column && column.numbers.at(-1))).toEqual(columnIndexes);
  return { fetchedColumns, dataset };
}

it('caches any number of datasets within its capacity', async () => {
  const cache = new BlobCache(SILENT_LOG, 110 * COLUMN_BYTES);
  for (const columnIndex of range(100))
    expect((await loadColumns(cache, [columnIndex])).fetchedColumns).toEqual([columnIndex]);
  expect((await loadColumns(cache, range(100))).fetchedColumns).toEqual([]);
});

it('evicts the least recently used dataset, flags it for the threads, and retains an oversized newest one', async () => {
  const cache = new BlobCache(SILENT_LOG, 1.5 * COLUMN_BYTES);
  const loads = [];
  for (const columnIndex of [0, 1, 2, 0, 3]) loads.push(await loadColumns(cache, [columnIndex]));
  expect(loads.map(({ dataset }) => dataset.evicted[0])).toEqual([0, 1, 0, 0, 0]);
  expect((await loadColumns(cache, range(20))).fetchedColumns).toEqual([1, ...range(20).slice(4)]);
  expect((await loadColumns(cache, range(21))).fetchedColumns).toEqual([20]);
});

it('returns correct contents and stays within its capacity for any request sequence', async () => {
  const requests = fc.array(fc.uniqueArray(fc.nat(30), { minLength: 1, maxLength: 5 }), { maxLength: 20 });
  const property = fc.property(
    requests,
    fc.integer({ min: 1, max: 10 }),
    async (columnSets, capacityInColumns) => {
      const cache = new BlobCache(SILENT_LOG, capacityInColumns * COLUMN_BYTES);
      const loadedDatasets: SharedDataset[] = [];
      for (const columnIndexes of columnSets) {
        const { dataset } = await loadColumns(cache, columnIndexes);
        if (loadedDatasets.includes(dataset)) continue;
        const retainedSlabs = new Set(
          loadedDatasets.flatMap(({ evicted, slabs }) => (evicted[0] ? [] : slabs)),
        );
        const olderSlabs = [...retainedSlabs].filter((slab) => !dataset.slabs.includes(slab));
        expect(olderSlabs.reduce((bytes, slab) => bytes + slab.byteLength, 0)).toBeLessThanOrEqual(
          capacityInColumns * COLUMN_BYTES,
        );
        loadedDatasets.push(dataset);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
