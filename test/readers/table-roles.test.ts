import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import { writeReduced } from '../../shared/io/writers/reduced.ts';
import { createTempFile, loadContents, getInputErrorMessage } from './support.ts';

describe('weights', () => {
  const TEXT = 'a,b,class,w,t\n1,5,x,2,3\n2,5,y,0,1\n3,6,,,2\n4,7,y,0.5,2\n';

  test('are not a feature, and rows of weight 0 are dropped', async () => {
    const { data, rowNumbers, warnings } = await loadContents(TEXT, { weight: 'w', time: 't' });
    expect([getFeatureNames(data), [...data.weights!], [...data.times!], [...rowNumbers!]]).toEqual([
      ['a', 'b'],
      [2, 0.5],
      [1, 0],
      [1, 4],
    ]);
    expect(warnings).toContainEqual({
      code: 'weightless-rows',
      message: 'Dropped 1 row of weight 0, the first on line 3.',
    });
  });

  test.each([
    ['-1', 'negative'],
    ['NA', 'missing'],
  ])('%s is rejected with its line number', async (weight, problem) => {
    const message = await getInputErrorMessage(
      loadContents(`${TEXT}5,5,x,${weight},1\n`, { weight: 'w', time: 't' }),
    );
    expect(message).toContain(`data:6: the weight in "w" is ${problem}`);
  });

  test('are read from a test file that has them, and written to the reduced table', async () => {
    const path = createTempFile(TEXT);
    const { schema } = await loadData(path, { weight: 'w', time: 't' });
    const loadWeights = async (text: string): Promise<unknown> =>
      (await loadWithSchema(createTempFile(text), schema, { labelled: true })).data.weights;
    expect(await loadWeights('w,a,b,class\n3,1,1,x\n0,1,1,x\n')).toEqual(Float64Array.of(3));
    expect(await loadWeights('a,b,class\n1,1,x\n')).toBeUndefined();
    expect((await loadWithSchema(path, schema)).data.rows).toBe(4);
    await writeReduced(path, schema, ['b'], `${path}.csv`);
    expect(readFileSync(`${path}.csv`, 'utf8')).toMatch(/^b,w,t,class\n5,2,3,x\n/);
  });
});

describe('times', () => {
  async function loadTimeRanks(times: readonly string[]): Promise<number[]> {
    const text = `t;a;class\n${times.map((time, row) => `${time};${row};${row % 2}\n`).join('')}`;
    return [...(await loadContents(text, { time: 't' })).data.times!];
  }

  test.each([
    ['numbers', ['10', '9,5', '100', '10']],
    ['ISO dates', ['2024-02-01', '2023-12-31', '2024-10-01', '2024-2-1']],
    ['months', ['2024-02', '2023-12', '2024-10', '2024-02']],
    [
      'zones',
      ['2024-02-01T10:00Z', '2024-02-01 11:00+02:00', '2024-02-01 10:00:00.5', '2024-02-01T04:30-05:30'],
    ],
    ['days first', ['01/02/2024', '13/01/2024', '01/03/2024', '1/2/2024']],
    ['months first', ['2/1/2024 11:00 AM', '1/13/2024', '2/1/2024 1:00 PM', '2/1/2024 11:00']],
    ['period-separated dates', ['01.02.2024', '02.01.2024', '01.03.2024', '1.2.2024']],
  ])('may be %s', async (_, times) => {
    expect(await loadTimeRanks(times)).toEqual([1, 0, 2, 1]);
  });

  test('may be dates in records', async () => {
    const records = [5, 1, 9].map((time, a) => ({ t: new Date(time), a, class: a % 2 }));
    expect([...(await loadData(records, { time: 't' })).data.times!]).toEqual([1, 0, 2]);
  });

  test.each([
    [['01/01/2024', '01/02/2024'], 'data:3: "01/02/2024" may have the day or the month first'],
    [['13/01/2024', '01/13/2024'], 'data:3: "01/13/2024" is invalid or inconsistent'],
    [['2024-01-31', '2024-02-31'], 'data:3: "2024-02-31" is invalid or inconsistent'],
    [['2024-01-31', '17'], 'data:3: "17" is invalid or inconsistent'],
    [['2024-01-31', ''], 'data:3: the time column "t" has no value'],
  ])('%j are rejected', async (times, message) => {
    expect(await getInputErrorMessage(loadTimeRanks(times))).toContain(message);
  });
});
