// Small fixtures that represent real-world tables.
import { zipSync } from 'fflate';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import type { LoadedDataset, ReadOptions } from '../../shared/io/types.ts';
import { getCellsByColumn, loadContents, getInputErrorMessage } from './support.ts';
import { formatSheetRows, createWorkbook } from './workbooks.ts';

const FIXTURE_DIRECTORY = join(import.meta.dirname, '../fixtures/inputs');

function loadFixture(name: string, options?: ReadOptions): Promise<LoadedDataset> {
  return loadData(join(FIXTURE_DIRECTORY, name), options);
}

test.each<[string, number, Record<string, unknown>]>([
  ['dense.libsvm', 60, { 1: 8.48, 2: 14.4, 3: 1, label: '+1' }],
  ['sparse.libsvm', 60, { 1: 8.48, 2: 0, 3: 3, label: '+1' }],
  ['class-first.csv', 60, { width: 8.48, mass: 14.4, paint: 'blue', Class: 'scrap' }],
  ['na-class.csv', 50, { width: 7.58, mass: 15.5, verdict: 'scrap' }],
  ['write-table.tsv', 60, { width: 8.48, mass: 14.4, paint: 'blue', verdict: 'scrap' }],
  ['two-headers.csv', 60, { width: 8.48, mass: 14.4, verdict: '1' }],
  ['attr-newline.arff', 60, { width: 8.48, paint: 'blue', verdict: 'scrap' }],
  ['lone.tsv', 60, { width: 8.48, mass: 14.4, paint: 'blue', verdict: 'scrap' }],
  ['chart.xlsx', 120, { age: 4.9, flow: 120, failed: 'no' }],
  ['hidden.xlsx', 120, { age: 4.9, failed: 'no' }],
  ['merged.xlsx', 120, { site: 'east', age: 11.7, failed: 'yes' }],
  ['time.xlsx', 120, { uptime: 490 / 1440, when: '2024-03-01T08:00:00.000Z', flow: 120, failed: 'no' }],
])('%s has %i rows and the expected first row', async (name, rowCount, expectedFirstRow) => {
  const loaded = await loadFixture(name);
  const cells = Object.entries(getCellsByColumn(loaded));
  expect([loaded.data.rows, loaded.data.target.name]).toEqual([
    rowCount,
    Object.keys(expectedFirstRow).at(-1),
  ]);
  expect(Object.fromEntries(cells.map(([name, [getCell]]) => [name, getCell]))).toEqual(expectedFirstRow);
  expect(
    cells
      .flatMap(([, columnCells]) => columnCells)
      .filter((getCell) => getCell === '?' || /\.999Z$/.test(String(getCell))),
  ).toEqual([]);
});

test('test data is read with the training schema', async () => {
  const training = await loadFixture('codes-train.csv', { categorical: ['zone'] });
  const testData = await loadWithSchema(join(FIXTURE_DIRECTORY, 'codes-test.csv'), training.schema);
  expect([
    getCellsByColumn(testData).zone[0],
    getCellsByColumn(testData).verdict[0],
    testData.warnings,
  ]).toEqual(['3', '0', []]);
  const { schema } = await loadFixture('comma-train.csv');
  expect(getCellsByColumn(await loadWithSchema(join(FIXTURE_DIRECTORY, 'comma-new.csv'), schema)).x).toEqual([
    1.234, 1.1,
  ]);
});

test('a column of uncalculated formulas is reported, and can be ignored', async () => {
  expect(await getInputErrorMessage(loadFixture('formula.xlsx'))).toContain(
    '"ratio": its formulas were never calculated',
  );
  expect(getFeatureNames((await loadFixture('formula.xlsx', { ignore: ['ratio'] })).data)).toEqual([
    'age',
    'flow',
  ]);
});

test('a merged range is filled at its offset below a margin, and a merged title is not', async () => {
  const rows = [
    [],
    ['', 'Survey'],
    ['', 'site', 'n', 'class'],
    ['', 'east', 1, 'x'],
    ['', '', 2, 'y'],
    ['', 'west', 3, 'x'],
  ];
  const merges = '<mergeCells><mergeCell ref="B2:D2"/><mergeCell ref="B4:B5"/></mergeCells>';
  expect(
    getCellsByColumn(await loadContents(createWorkbook({ Data: formatSheetRows(rows) }, merges))).site,
  ).toEqual(['east', 'east', 'west']);
});

test('merged ranges are read with single-quoted attributes, and ignored in XML comments', async () => {
  const rows = [
    ['site', 'n', 'class'],
    ['east', 1, 'x'],
    ['', 2, 'y'],
    ['west', 3, 'x'],
  ];
  const merges = `<mergeCells><mergeCell ref='A2:A3'/><!-- <mergeCell ref="B2:B4"/> --></mergeCells>`;
  const { site, n } = getCellsByColumn(
    await loadContents(createWorkbook({ Data: formatSheetRows(rows) }, merges)),
  );
  expect({ site, n }).toEqual({ site: ['east', 'east', 'west'], n: [1, 2, 3] });
});

test("ARFF's quoted question mark is a value", async () => {
  const text = "@relation r\n@attribute a {'?',\n b}\n@attribute c\n {x}\n@data\n'?',x\n?,x\nb,x\n";
  expect(getCellsByColumn(await loadContents(text)).a).toEqual(["'?'", '?', 'b']);
});

describe('headers', () => {
  const BODY = '1,5,x\n2,6,y\n3,7,x\n4,8,y\n';

  test.each([
    ['groups above names', 'Size,,Result\nwidth,mass,class\n'],
    ['numbered names above names', 'V1,V2,V3\nwidth,mass,class\n'],
    ['units below names', 'width,mass,class\ncm,kg,\n'],
    ['descriptions below names', 'width,mass,class\nHow wide,How heavy,Verdict\n'],
  ])('%s', async (_, header) => {
    const expected = { width: [1, 2, 3, 4], mass: [5, 6, 7, 8], class: [...'xyxy'] };
    expect(getCellsByColumn(await loadContents(header + BODY))).toEqual(expected);
  });

  test("R's write.table, with its spaces, row names and bare NA", async () => {
    const text = '"home town" "class"\n"a" "New York" "x"\n"b" NA "y"\n"c" "NA" "x"\n';
    expect(getCellsByColumn(await loadContents(text))).toEqual({
      column1: [...'abc'],
      'home town': ['New York', '?', 'NA'],
      class: [...'xyx'],
    });
  });
});

describe('the inferred target', () => {
  /** A name that ends in ! has two values, one in ~ has three, and any other has many. */
  function createCsv(header: string): string {
    const getCell = (name: string, row: number): number =>
      name.endsWith('!') ? row % 2 : name.endsWith('~') ? row % 3 : (row * 7) % 41;
    const rows = Array.from({ length: 41 }, (_, row) =>
      header
        .split(',')
        .map((name) => getCell(name, row))
        .join(),
    );
    return [header.replace(/[!~]/g, ''), ...rows].join('\n');
  }

  test.each([
    ['TARGET!,a,b!', 'TARGET'],
    ['class_label!,x,y', 'class_label'],
    ['class~,a,label!', 'label'],
    ['pclass~,a,b!', 'b'],
    ['diagnosis~,a,readmitted!', 'readmitted'],
    ['species~,a,price', 'price'],
    ['sex~,length,weight,rings', 'rings'],
  ])('of %s is %s', async (header, name) => {
    const { data, guessedTarget } = await loadContents(createCsv(header));
    expect([data.target.name, guessedTarget]).toEqual([name, true]);
  });

  test.each([
    ['class~,label!,a', '"class" or --target "label"'],
    ['class~,a,churn!', '"class" or --target "churn"'],
    ['Survived!,age,port~', '"Survived" or --target "port"'],
    ['verdict!,width,mass', '"verdict" or --target "mass"'],
    ['verdict!,a,b!,Remarks~', '"b" or --target "Remarks"'],
    ['kind~,f1,f2,f3', '"kind" or --target "f3"'],
  ])('of %s is ambiguous', async (header, flags) => {
    expect(await getInputErrorMessage(loadContents(createCsv(header)))).toContain(`Add --target ${flags}.`);
    const target = header.split(/[!~]/)[0];
    expect((await loadContents(createCsv(header), { target })).guessedTarget).toBeUndefined();
  });
});

test('free text is reported as a target and as a feature', async () => {
  const lines = Array.from({ length: 30 }, (_, row) =>
    [row % 2, row % 4, `this is message number ${row % 25}`].join(),
  );
  const text = ['spam,n,text', ...lines].join('\n');
  expect(await getInputErrorMessage(loadContents(text))).toMatch(
    /"text": this is free text.*--target.*CountVectorizer/,
  );
  expect(await getInputErrorMessage(loadContents(text, { target: 'spam', ignore: ['n'] }))).toMatch(
    /no feature.*free text: "text"/,
  );
  expect((await loadContents(text, { target: 'spam' })).warnings[0].code).toBe('free-text');
  expect(
    getFeatureNames((await loadContents(text, { target: 'spam', categorical: ['text'] })).data),
  ).toContain('text');
});

test.each([
  ['Oslo', 'OSLO'],
  ['A', 'a'],
  ['abc', 'ａｂｃ'],
])('%s and %s are reported among many values', async (value1, value2) => {
  const values = [value1, value2, ...Array.from({ length: 40 }, (_, index) => `v${index}`)];
  const { warnings } = await loadContents(
    `town,class\n${values.map((value) => `${value},x\n${value},y\n`).join('')}`,
  );
  expect(warnings).toEqual([
    {
      code: 'similar-values',
      message: `Column "town" has both "${value1}" and "${value2}", which count as different values.`,
    },
  ]);
});

test.each<[string | Uint8Array, string]>([
  ['MATLAB 5.0 MAT-file, Platform: posix\0\0', 'is a MATLAB file. In MATLAB, writetable'],
  ['$FL2@(#) SPSS DATA FILE\0', 'is an SPSS file. Convert it'],
  ['BZh91AY&SY\0', 'is compressed with bzip2'],
  [zipSync({ 'data.csv': Buffer.from('a,b') }), 'is a zip archive of data.csv'],
])('the error for an unsupported file names its format (%#)', async (contents, message) => {
  expect(await getInputErrorMessage(loadContents(contents))).toContain(message);
});
