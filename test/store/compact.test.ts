// The compact encodings of scores, subsets and data in the store.
import * as fc from 'fast-check';
import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { merge, results } from '../../api/index.ts';
import { Compressor, decompress } from '../../coordinator/store/compression.ts';
import { withDatabase } from '../../coordinator/store/database.ts';
import { loadDataset, saveDataset } from '../../coordinator/store/datasets.ts';
import { ScoreCache } from '../../coordinator/store/score-cache.ts';
import { computeSymmetricDifference } from '../../coordinator/store/subsets.ts';
import { computeHash, packDataset } from '../../shared/data/pack.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { createStoreOptions, queryColumn } from './support.ts';
import { addSyntheticSearch, openAttempt } from './synthetic-runs.ts';

const INTERRUPTED = { status: 'interrupted' } as const;

describe('a candidate of ten folds on 1,000 columns', () => {
  it.each([
    { action: 'add', start: 0 },
    { action: 'remove', start: 1000 },
    { action: 'remove', start: 500 },
  ] as const)('takes at most 400 bytes: $action from $start', async (search) => {
    const [emptyStore, fullStore] = [createStoreOptions(), createStoreOptions()];
    await addSyntheticSearch(emptyStore.db, { ...search, steps: 0, prefix: 'column_' });
    const candidateCount = await addSyntheticSearch(fullStore.db, { ...search, steps: 3, prefix: 'column_' });
    expect((statSync(fullStore.db).size - statSync(emptyStore.db).size) / candidateCount).toBeLessThanOrEqual(
      400,
    );
    expect(queryColumn(fullStore.db, 'SELECT count(*) FROM results')).toEqual([candidateCount]);
  });
});

describe('evaluations', () => {
  it('round-trip without duplicates, through results() and the SQL view', async () => {
    const moves = fc.array(
      fc
        .uniqueArray(fc.nat(199), { maxLength: 150, size: 'max' })
        .chain((columns) => fc.constantFrom(columns, columns.slice(0, 1), columns.slice(0, 2))),
      { maxLength: 80, size: 'max' },
    );
    const property = fc.property(
      moves,
      fc.integer({ min: 2, max: 13 }),
      fc.constantFrom(1, -1),
      async (moves, foldCount, sign) => {
        const { db } = createStoreOptions();
        const expectedByNames = new Map<string, { features: number[]; foldScores: number[] }>();
        const random = createRandom(1);
        let features: number[] = [];
        for (const move of moves) {
          features = computeSymmetricDifference(
            features,
            move.toSorted((a, b) => a - b),
          );
          const names = JSON.stringify(features.map((index) => `n${index}`));
          if (features.length > 0)
            expectedByNames.set(names, {
              features,
              foldScores: range(foldCount).map(() => 1e3 * random() - 400),
            });
        }
        // A replay in another order chooses other bases.
        for (const order of [[...expectedByNames.values()], [...expectedByNames.values()].reverse()]) {
          const { journal, end } = await openAttempt(db, { featureCount: 200 });
          for (const { features, foldScores } of order)
            journal.recordEvaluation(
              { features, settings: {} },
              { utility: sign * mean(foldScores), foldScores },
            );
          await end(INTERRUPTED);
        }
        const listedResults = results({ db, top: 1000 }).results;
        expect(listedResults).toHaveLength(expectedByNames.size);
        for (const { features, foldScores } of listedResults)
          expect(foldScores).toEqual(expectedByNames.get(JSON.stringify(features))?.foldScores);
        const rows = queryColumn<string>(
          db,
          "SELECT json_array(features || '', score, json(fold_scores)) FROM results",
        );
        expect(rows).toHaveLength(expectedByNames.size);
        for (const [names, score, scores] of rows.map(
          (row) => JSON.parse(row) as [string, number, number[]],
        )) {
          const { foldScores } = expectedByNames.get(names)!;
          expect([score, ...scores]).toEqual(
            [mean(foldScores), ...foldScores].map((item): unknown => expect.closeTo(item, 9)),
          );
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it('list ties by size and then by column, and a failure only until it has a score', async () => {
    const { db } = createStoreOptions();
    const { journal, end } = await openAttempt(db, { featureCount: 12 });
    for (const features of [[0], [1]]) journal.recordEvaluation({ features, settings: {} }, 'out of memory');
    for (const features of [[2, 10], [11], [0, 11], [2, 3], [1], [9]])
      journal.recordEvaluation({ features, settings: {} }, { utility: 0.5, foldScores: [0.5, 0.5] });
    await end(INTERRUPTED);
    const listedResults = results({ db, top: 5 }).results.map(({ features }) => features.join());
    expect(listedResults).toEqual(['n1', 'n9', 'n11', 'n0,n11', 'n2,n3']);
    const selectFailuresSql =
      'SELECT json_array(features, score, merit, fold_scores) FROM results WHERE error NOTNULL';
    expect(
      queryColumn<string>(db, selectFailuresSql).map((row) =>
        JSON.stringify(JSON.parse(row)).replaceAll(/["\\]/g, ''),
      ),
    ).toEqual(['[[n0],null,null,null]']);
  });
});

describe('the cache', () => {
  it('keeps exact scores on any splits, and the details of each result, through a merge too', async () => {
    const [{ db }, copy] = [createStoreOptions(), createStoreOptions()];
    const [manySplitsKey, twoSplitsKey] = ['many', 'few'].map(computeHash);
    const splits = range(300).map((split) => computeHash(String(split)));
    const payload = new Uint8Array(5000).fill(7, 10, 20);
    const first = await openAttempt(db);
    const cache = new ScoreCache(first.connection);
    splits.forEach((split, index) =>
      cache.save({ key: manySplitsKey, split }, { score: 1 / (index - 150.5), seconds: 1 }),
    );
    const foldKey = { key: twoSplitsKey, split: splits[299] };
    cache.save({ key: twoSplitsKey, split: splits[0] }, { score: 1e300, seconds: 1 });
    cache.save(foldKey, { score: 0.1, seconds: 1, payload });
    first.connection.tryCommit();
    cache.save(foldKey, { score: 0.1, seconds: 1, summary: '{}' });
    cache.save(foldKey, { score: 0.1, seconds: 1 });
    const expectCacheContents = async (cache: ScoreCache): Promise<void> => {
      expect(await cache.getScores([manySplitsKey, twoSplitsKey, computeHash('none')])).toEqual([
        new Map(splits.map((split, index) => [split, 1 / (index - 150.5)])),
        new Map([
          [splits[0], 1e300],
          [splits[299], 0.1],
        ]),
        new Map(),
      ]);
      const [result, missingResult] = await cache.getResults([
        foldKey,
        { key: twoSplitsKey, split: splits[1] },
      ]);
      expect([result?.summary, Uint8Array.from(result!.payload!), missingResult]).toEqual([
        '{}',
        payload,
        undefined,
      ]);
    };
    await expectCacheContents(cache);
    await first.end(INTERRUPTED);
    expect(merge(db, copy).foldScores).toBe(302);
    const second = await openAttempt(copy.db);
    await expectCacheContents(new ScoreCache(second.connection));
    await second.end(INTERRUPTED);
  });
});

describe('compression', () => {
  it('shrinks a table of integers losslessly', () => {
    const { db } = createStoreOptions();
    const table = generateTableDataset({ rowCount: 3000, numericCount: 20 });
    const columns = table.columns.map((item) =>
      item.kind === 'numeric' ? { ...item, numbers: item.numbers.map(Math.round) } : item,
    );
    const packed = packDataset({ ...table, columns });
    withDatabase(db, (connection) => saveDataset(connection, packed), { create: true });
    expect(queryColumn(db, 'SELECT total(length(bytes)) FROM blobs')[0]).toBeLessThan((3000 * 20 * 8) / 3);
    expect(withDatabase(db, (connection) => loadDataset(connection, packed.hash)).columns).toEqual(columns);
  });

  it('stops on incompressible data, and detects corruption', () => {
    const [compressor, random, zeros] = [new Compressor(), createRandom(1), new Uint8Array(1000)];
    const [bytes, length] = compressor.compress(zeros);
    expect(decompress([bytes, length])).toEqual(Buffer.from(zeros));
    expect(decompress([bytes.subarray(0, -2), length])).toBeUndefined();
    const noise = Uint8Array.from({ length: 600_000 }, () => 256 * random());
    expect([noise, zeros].map((item) => compressor.compress(item)[1])).toEqual([null, null]);
  });
});
