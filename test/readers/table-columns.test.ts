import { describe, expect, test } from 'vitest';
import { getFeatureNames, getLabels } from '../../shared/data/dataset.ts';
import type { Source } from '../../shared/data/source.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import { migrateFormat1Schema } from '../../shared/io/schema-migration.ts';
import { narrowSchema } from '../../shared/io/tables/match-schema.ts';
import type { ReadOptions, Schema } from '../../shared/io/types.ts';
import { generateTableCsv, generateTableDataset } from '../support/synthetic.ts';
import {
  concatChunks,
  createTempFile,
  getCellsByColumn,
  getInputErrorMessage,
  loadContents,
} from './support.ts';
import { createWorkbook, formatSheetRows } from './workbooks.ts';

/** CSV text from a cell function per column. By default, the class alternates between x and y. */
function createCsv(columns: Record<string, (row: number) => string | number>, rowCount = 40): string {
  const allColumns = { ...columns, class: columns.class ?? ((row: number) => 'xy'[row % 2]) };
  const lines = Array.from({ length: rowCount }, (_, row) =>
    Object.values(allColumns)
      .map((getCell) => getCell(row))
      .join(),
  );
  return [Object.keys(allColumns).join(), ...lines].join('\n');
}

const getMeasurement = (row: number): number => ((row * 37) % 101) / 4;

describe('types', () => {
  test('a mixed table with missing values is read exactly', async () => {
    const tableOptions = {
      rowCount: 3000,
      numericCount: 6,
      categoricalCount: 4,
      missingFraction: 0.1,
      classCount: 3,
    };
    expect(getCellsByColumn(await loadContents(generateTableCsv(tableOptions)))).toEqual(
      getCellsByColumn({ data: generateTableDataset(tableOptions) }),
    );
  });

  test('missing-value markers keep the column numeric and do not drop the row', async () => {
    const cells = ['1', '', '?', 'NA', ' n/a ', 'NaN', 'NULL', '#DIV/0!', '-999.0', '2'];
    const loaded = await loadContents(createCsv({ a: (row) => cells[row] }, cells.length), {
      missing: ['-999'],
    });
    expect(getCellsByColumn(loaded).a).toEqual([1, ...Array<number>(8).fill(NaN), 2]);
    expect(loaded.summary).toContain('1 with missing values: a (8)');
  });

  test('among categories and classes, NA and None are values', async () => {
    const loaded = await loadContents('region,class\nNA,None\nEU,Some\n,None\n?,Some\n');
    expect(getCellsByColumn(loaded)).toEqual({
      region: ['NA', 'EU', '?', '?'],
      class: ['None', 'Some', 'None', 'Some'],
    });
  });

  test('codes with text late in the file become categories with their original text', async () => {
    const { doors } = getCellsByColumn(
      await loadContents(createCsv({ doors: (row) => (row === 900 ? '5more' : `0${row % 3}`) }, 901)),
    );
    expect([doors[1], doors[900]]).toEqual(['01', '5more']);
  });

  test('text in a continuous column is rejected, and --missing or --categorical accepts it', async () => {
    const text = createCsv({ a: (row) => (row === 700 ? 'unknown' : getMeasurement(row)) }, 800);
    expect(await getInputErrorMessage(loadContents(text))).toMatch(
      /data:702: "unknown" in the numeric column "a"/,
    );
    expect(getCellsByColumn(await loadContents(text, { missing: ['unknown'] })).a[700]).toBeNaN();
    expect(getCellsByColumn(await loadContents(text, { categorical: ['a'] })).a[700]).toBe('unknown');
  });

  test('a column is sparse if its cells are mostly zero, wherever the nonzero cells are', async () => {
    const columns = {
      early: (row: number) => (row < 100 ? row + 1 : 0),
      late: (row: number) => (row >= 300 ? row : '0.0'),
      dense: (row: number) => (row >= 299 ? row : 0),
      missing: (row: number) => (row === 7 ? '' : 0),
    };
    const { data } = await loadContents(createCsv(columns, 400));
    expect(data.columns.map(({ kind }) => kind)).toEqual(['sparse', 'sparse', 'numeric', 'sparse']);
    expect(data.columns[3]).toEqual({
      kind: 'sparse',
      name: 'missing',
      length: 400,
      rows: Uint32Array.of(7),
      numbers: Float64Array.of(NaN),
    });
    expect(getCellsByColumn({ data }).late).toEqual(
      Array.from({ length: 400 }, (_, row) => Number(columns.late(row))),
    );
  });

  test('zero can be a missing-value marker', async () => {
    const loaded = await loadContents('a,class\n0,x\n0,\n5,y\n0,x\n', { missing: ['0'] });
    expect(getCellsByColumn(loaded).a).toEqual([NaN, 5, NaN]);
  });

  test('zeros do not count towards the limit', async () => {
    const header = Array.from({ length: 20_000 }, (_, index) => `@attribute a${index} real\n`).join('');
    const { data } = await loadContents(
      `${header}@attribute c {x,y}\n@data\n${'{5 1}\n{20000 y}\n'.repeat(15_000)}`,
    );
    expect([data.rows * data.columns.length, data.columns[5].kind]).toEqual([600_000_000, 'numeric']);
  });

  test('text in an unlabelled row does not affect column types', async () => {
    const text = `${createCsv({ a: getMeasurement, b: (row) => 'pq'[row % 2] })}\nSource: census,none,\n`;
    const { a, b } = getCellsByColumn(await loadContents(text));
    expect([a[1], new Set(b).size]).toEqual([9.25, 2]);
  });

  test('a decimal mark is detected in any row', async () => {
    const createText = (lastCell: string): string =>
      `${createCsv({ a: (row) => row % 50 }, 600).replaceAll(',', ';')}\n${lastCell};x\n`;
    expect(getCellsByColumn(await loadContents(createText('1,5'))).a[600]).toBe(1.5);
    expect(await getInputErrorMessage(loadContents(createText('1,234')))).toMatch(
      /data:602: "1,234" may contain/,
    );
  });

  test('numbers with a unit are rejected, not read as categories', async () => {
    expect(
      await getInputErrorMessage(loadContents(createCsv({ a: (row) => `${getMeasurement(row)} kg` }))),
    ).toContain('numbers with a unit');
  });

  test('a corpus option is rejected for a table, and vice versa', async () => {
    expect(await getInputErrorMessage(loadContents(generateTableCsv(), { window: '3-1-3' }))).toContain(
      '--window does not apply',
    );
    expect(await getInputErrorMessage(loadContents('a B-PER\n', { group: 'a' }))).toContain(
      '--group does not apply',
    );
  });
});

describe('roles', () => {
  test('the default target is the last column without another role', async () => {
    const text = 'a,class,ward,fold,note\n1,x,w2,10,p\n2,y,w1,2,q\n3,x,w2,10,r\n';
    const { data, foldNames, guessedTarget } = await loadContents(text, {
      group: 'ward',
      foldColumn: 'fold',
      ignore: ['no*'],
    });
    expect([getFeatureNames(data), getLabels(data).name]).toEqual([['a'], 'class']);
    expect([foldNames, guessedTarget]).toEqual([['2', '10'], true]);
    expect([[...data.groups!], [...data.folds!]]).toEqual([
      [0, 1, 0],
      [1, 0, 1],
    ]);
    expect(await getInputErrorMessage(loadContents(text, { target: 'clas' }))).toContain(
      'Did you mean "class"?',
    );
    expect(await getInputErrorMessage(loadContents(`${text}4,y,,2,s\n`, { group: 'ward' }))).toContain(
      'data:5: column "ward" defines',
    );
  });

  test('identifiers are dropped, and identifiers and constant columns are reported', async () => {
    const text = createCsv({
      '': (row) => row,
      userId: (row) => 3 * row,
      code: (row) => `u${row}`,
      t: (row) => row,
      fixed: () => 1,
    });
    const { data, warnings } = await loadContents(text);
    expect(getFeatureNames(data)).toEqual(['t', 'fixed']);
    expect(warnings.map(({ message }) => message).join('\n')).toMatch(
      /identifier.*"column1", "userId", "code".*\nMay be an identifier: "t".*\nConstant.*"fixed"/,
    );
    expect(getFeatureNames((await loadContents(text, { numeric: ['userId'] })).data)).toContain('userId');
  });

  test('unlabelled rows are dropped, and a class with one row gets a warning', async () => {
    const { data, warnings, rowNumbers } = await loadContents('a,class\n1,0\n2,\n3,1.0\n4,NA\n5,1\n');
    expect([[...rowNumbers!], getLabels(data).values]).toEqual([
      [1, 3, 5],
      ['0', '1.0'],
    ]);
    expect(warnings.map(({ code }) => code)).toEqual(['unlabelled-rows', 'single-row-class']);
    expect(warnings.map(({ message }) => message).join('\n')).toMatch(
      /Dropped 2 rows without a class, the first on line 3.\nOnly one row has the class "0"/,
    );
  });

  test.each<[string, (row: number) => string | number, number, string]>([
    [
      'numbers and a stray word',
      (row) => (row === 50 ? 'unknown' : getMeasurement(row)),
      90,
      ':52: "unknown"',
    ],
    ['names', (row) => `name${row}`, 40, 'differs in each'],
    ['remarks', (row) => (row % 9 === 0 ? 'late' : ''), 40, 'is missing in 35 of 40 rows'],
    ['one word in two spellings', (row) => ['yes', 'no', 'Yes'][row % 3], 40, 'has both "yes" and "Yes"'],
  ])('a target of %s is rejected', async (_, getCell, rowCount, message) => {
    expect(
      await getInputErrorMessage(loadContents(createCsv({ a: getMeasurement, class: getCell }, rowCount))),
    ).toContain(message);
  });

  test.each<[string, (row: number) => number, number]>([
    ['fractions', getMeasurement, 40],
    ['prices', (row) => 1000 + 7 * row, 40],
    ['ages', (row) => 18 + (row % 60), 900],
    ['steps of ten', (row) => 10 * (row % 11), 900],
    ['counts', (row) => (row < 50 ? row : row % 3), 900],
    ['thousands of fractions', (row) => row / 8, 5000],
  ])('a target of %s is regression', async (_, getCell, rowCount) => {
    const { data, schema, summary } = await loadContents(
      createCsv({ a: getMeasurement, class: getCell }, rowCount),
    );
    expect(data.target).toEqual({
      kind: 'numeric',
      name: 'class',
      numbers: Float64Array.from({ length: rowCount }, (_, row) => getCell(row)),
    });
    expect(schema).toMatchObject({ task: 'regression', classes: [] });
    expect(summary.at(-1)).toContain('regression assumed (--task classification');
  });

  test('the task can be specified, or declared by ARFF', async () => {
    const getTargetKind = async (text: string, options?: ReadOptions): Promise<string> =>
      (await loadContents(text, options)).data.target.kind;
    const grades = createCsv({ a: getMeasurement, class: (row) => row % 3 });
    expect((await loadContents(grades)).summary.at(-1)).toContain(
      'classification assumed (--task regression',
    );
    expect(await getTargetKind(grades, { task: 'regression' })).toBe('numeric');
    expect(
      await getTargetKind(createCsv({ a: getMeasurement, class: (row) => getMeasurement(row % 20) }), {
        task: 'classification',
      }),
    ).toBe('symbolic');
    const arff = '@relation r\n@attribute a real\n@attribute y real\n@data\n1,0\n2,1\n3,?\n';
    expect([await getTargetKind(arff), await getTargetKind(`${arff}4,2\n`)]).toEqual(['symbolic', 'numeric']);
    expect(
      await getInputErrorMessage(loadContents(createCsv({ a: getMeasurement }), { task: 'regression' })),
    ).toMatch(/data:2: "x" in the numeric/);
  });

  test("a test file's numeric target is parsed as in training, and unlabelled rows are dropped", async () => {
    const training = await loadContents('a;y\n1;0,5\n2;NA\n3;1,25\n4;7,5\n');
    expect([getCellsByColumn(training).y, [...training.rowNumbers!]]).toEqual([
      [0.5, 1.25, 7.5],
      [1, 3, 4],
    ]);
    const matched = await loadWithSchema(createTempFile('a;y\n1;\n2;1,234\n'), training.schema, {
      labelled: true,
    });
    expect(getCellsByColumn(matched)).toEqual({ a: [2], y: [1.234] });
    expect((await loadWithSchema(createTempFile('a;y\n1;to come\n'), training.schema)).data.target.kind).toBe(
      'numeric',
    );
  });

  test('integer classes are accepted, as is any target listed in --categorical', async () => {
    expect(
      getLabels((await loadContents(createCsv({ a: getMeasurement, class: (row) => row % 100 }, 600))).data)
        .size,
    ).toBe(100);
    expect(
      getLabels(
        (
          await loadContents(createCsv({ a: getMeasurement, class: getMeasurement }), {
            categorical: ['class'],
          })
        ).data,
      ).size,
    ).toBe(40);
  });
});

describe('rows in memory', () => {
  test('may have missing values, dates, booleans and any key', async () => {
    const rows: Source = [
      { n: 1e-7, constructor: new Date(0), class: true },
      { n: NaN, class: false },
    ];
    const expected = { n: [1e-7, NaN], constructor: ['1970-01-01', '?'], class: ['true', 'false'] };
    expect(getCellsByColumn(await loadData(rows))).toEqual(expected);
  });

  test('keep their types, unless the user overrides them', async () => {
    const rows = Array.from({ length: 24 }, (_, row) => ({
      zip: `0${1230 + (row % 12)}`,
      n: row % 5 ? getMeasurement(row) : 'NA',
      class: row % 2,
    }));
    const loaded = await loadData(rows);
    expect([getCellsByColumn(loaded).zip[4], getCellsByColumn(loaded).n.slice(0, 2)]).toEqual([
      '01234',
      [NaN, 9.25],
    ]);
    expect(loaded.warnings.map(({ code }) => code)).toEqual(['numbers-as-text']);
    expect(getCellsByColumn(await loadData(rows, { numeric: ['zip'] })).zip[4]).toBe(1234);
  });

  test.each([[[]], [[null]], [[{ a: [1], b: 2 }]], [{}], [undefined]])('%j is rejected', async (rows) => {
    expect(await getInputErrorMessage(loadData(rows as unknown as Source))).toMatch(/rows|records/);
  });
});

describe('a test or prediction table', () => {
  const TRAIN = 'size,code,class\n1.5,a,0\n2,7,1\n3,b,0\n4,a,1\n';

  test('is matched by column name, has the training types, and may have unseen values and classes', async () => {
    const matched = await loadWithSchema(
      createTempFile('class;extra;code;size\n1.0;p;7;2,5\n2;q;8;\n'),
      (await loadContents(TRAIN)).schema,
    );
    expect(getCellsByColumn(matched)).toEqual({ size: [2.5, NaN], code: ['7', '8'], class: ['1', '2'] });
  });

  test('needs only the features in use, and is written back unchanged', async () => {
    const [path, { schema }] = [createTempFile('note;size\n"a;b";1,50\n'), await loadContents(TRAIN)];
    const matched = await loadWithSchema(path, schema, { features: ['size'] });

    expect(await concatChunks(matched.appendColumn('predicted', ['0']))).toBe(
      'note;size;predicted\n"a;b";1,50;0\n',
    );
    expect(await getInputErrorMessage(loadWithSchema(path, schema))).toContain('column "code". It has');
    expect(
      await getInputErrorMessage(loadWithSchema(path, schema, { features: ['size'], labelled: true })),
    ).toContain('"class"');
  });

  test('without a header has the training columns, with or without the class', async () => {
    const { schema } = await loadContents(TRAIN);
    expect(getCellsByColumn(await loadWithSchema(createTempFile('9,c,1\n'), schema))).toEqual({
      size: [9],
      code: ['c'],
      class: ['1'],
    });
    expect(getCellsByColumn(await loadWithSchema(createTempFile('9,c\n'), schema))).toEqual({
      size: [9],
      code: ['c'],
      class: ['?'],
    });
  });

  test('of one column is written back with commas', async () => {
    const { schema } = await loadContents('size\tclass\n1\tx\n2\ty\n');
    const matched = await loadWithSchema(createTempFile('size\n10\n', 'new.csv'), schema);
    expect(await concatChunks(matched.appendColumn('predicted', ['x']))).toBe('size,predicted\n10,x\n');
  });

  test('keeps every row to predict, however empty', async () => {
    const matched = await loadWithSchema(
      createTempFile('size,code,class\n1,,\n,a,\n2,b,\n'),
      (await loadContents(TRAIN)).schema,
    );
    expect(getCellsByColumn(matched).size).toEqual([1, NaN, 2]);
  });

  test('has its categories normalized to the training values, and unseen values counted', async () => {
    const { schema } = await loadContents('zone,class\n3,a\n007,b\n2.50,a\n1.1,b\n1.10,a\n3.0,b\n', {
      categorical: ['zone'],
    });
    const path = createTempFile('zone\n3.0\n7\n2.5\n1.10\n9\n9\n1.100\n');
    const matched = await loadWithSchema(path, JSON.parse(JSON.stringify(schema)) as Schema);
    expect(getCellsByColumn(matched).zone).toEqual(['3', '007', '2.50', '1.10', '9', '9', '1.100']);
    const message = `${path}: column "zone" has values unseen in training, in 3 of 7 rows: "9", "1.100".`;
    expect(matched.warnings).toEqual([{ code: 'unseen-values', message }]);
    expect(JSON.stringify(narrowSchema(schema, []))).not.toContain('007');
  });

  test.each<[string, string | Uint8Array, string | Uint8Array, (string | number)[], ReadOptions?]>([
    ['decimal mark', 'x,class\n"0,538",a\n"2,095",b\n', 'x,class\n"1,234",a\n', [1.234]],
    [
      'decimal mark, unless another is detected',
      'y,x,class\n"0,5","2,5",a\n1,2,b\n',
      'y,x\n0.5,"1,234"\n',
      [1234],
    ],
    ['delimiter', 'x;class\n0,5;a\n2,5;b\n', 'x\n1,5\n2,5\n3,5\n', [1.5, 2.5, 3.5]],
    [
      'lack of a header',
      'p,a\nq,b\np,b\nq,a\np,b\nq,a\n',
      'q,b\np,a\np,a\n',
      ['q', 'p', 'p'],
      { columns: ['x', 'class'] },
    ],
    [
      'encoding',
      Buffer.from('x,class\n\xc4\xc1,a\nb,b\n', 'latin1'),
      Buffer.from('x\n\xc4\xc1\n', 'latin1'),
      ['да'],
      { encoding: 'koi8-r' },
    ],
    ['new names', 'v,w\n1,a\n2,b\n', 'w,v\na,7\n', [7], { columns: ['x', 'class'] }],
    [
      'sheet',
      createWorkbook({
        Data: formatSheetRows([
          ['x', 'class'],
          [1, 'a'],
          [2, 'b'],
        ]),
      }),
      createWorkbook({ Old: formatSheetRows([['x'], [8]]), Data: formatSheetRows([['x'], [9]]) }),
      [9],
    ],
  ])("inherits the training file's %s", async (_, trainingContents, testContents, expectedCells, options) => {
    const { schema } = await loadContents(trainingContents, options);
    expect(getCellsByColumn(await loadWithSchema(createTempFile(testContents), schema)).x).toEqual(
      expectedCells,
    );
  });

  test('is read with a format-1 schema without normalizing categories', async () => {
    const features = [
      { name: 'zone', kind: 'symbolic' },
      { name: 'x', kind: 'numeric' },
    ] as const;
    const file = { decimal: ',', header: true } as const;
    const schema = migrateFormat1Schema({
      kind: 'table',
      columns: ['zone', 'x', 'y'],
      target: 'y',
      classes: ['0'],
      features,
      missing: [],
      file,
    });
    const matched = await loadWithSchema(createTempFile('zone;x;y\n3.0;1,234;0.0\n3;2;0\n'), schema);
    expect([getCellsByColumn(matched), matched.warnings]).toEqual([
      { zone: ['3.0', '3'], x: [1.234, 2], y: ['0', '0'] },
      [],
    ]);
  });

  test('is rejected if it has text in a numeric column', async () => {
    const promise = loadWithSchema(
      createTempFile('size,code\n1,a\nbig,a\n'),
      (await loadContents(TRAIN)).schema,
    );
    expect(await getInputErrorMessage(promise)).toMatch(/data:3: "big" in the numeric column "size"/);
  });
});
