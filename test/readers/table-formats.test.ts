import { describe, expect, test } from 'vitest';
import { loadData } from '../../shared/io/loading/load.ts';
import {
  getCellsByColumn,
  createTempFile,
  loadContents,
  getInputErrorMessage,
  TEXT_VARIANTS,
} from './support.ts';
import { formatSheetRows, createWorkbook } from './workbooks.ts';

const ROWS = [
  ['size', 'town', 'class'],
  [1.5, 'Zürich', 'yes'],
  [-2.25, 'Oslo', 'no'],
  [1200, 'Oslo', 'yes'],
  [0, 'Zürich', 'no'],
  [7, 'Oslo', 'no'],
];
const EXPECTED = Object.fromEntries(
  ROWS[0].map((name, index) => [name, ROWS.slice(1).map((row) => row[index])]),
);

function joinRows(delimiter: string, rows = ROWS, lineSuffix = ''): string {
  return rows.map((row) => `${row.join(delimiter)}${lineSuffix}\n`).join('');
}

const CSV = joinRows(',');
const ARFF_HEADER = `% A comment\n@RELATION r\n@attribute size REAL\n@attribute 'town' {Zürich, Oslo}\n@attribute class{no,yes}\n@data\n`;

describe('the same table, however it is saved', () => {
  test.each(Object.keys(TEXT_VARIANTS))('%s', async (variant) => {
    expect(getCellsByColumn(await loadContents(TEXT_VARIANTS[variant](CSV)))).toEqual(EXPECTED);
  });

  test.each(
    Object.entries({
      tabs: joinRows('\t'),
      bars: joinRows('|'),
      spaces: joinRows('   '),
      'semicolons and decimal commas': joinRows(';').replaceAll('.', ',').replace('1200', '1.200'),
      "Excel's sep line": `sep=;\n${joinRows(';')}`,
      'a title': `Survey of towns, 2024\n\n${CSV}`,
      'a padded title and metadata': `Survey,,\nExported:,today,\n,,\n${CSV}`,
      'a title as wide as the table': `Towns, north, 2024\n\n${CSV}`,
      'empty rows': `\n${CSV.replaceAll('\n', '\n,,\n\n')}`,
      'padded cells': joinRows(' , ', ROWS, '  '),
      'a delimiter at the end of each line': joinRows(',', ROWS, ','),
      'an empty first column': CSV.replace(/^(?=.)/gm, ','),
      'every cell quoted, after a space': joinRows(
        ', ',
        ROWS.map((row) => row.map((cell) => `"${cell}"`)),
      ),
      'grouped digits and a real minus sign': CSV.replace('1200', '"1,200"').replace('-', '−'),
      'a repeated header': CSV.replace('1200', 'size,town,class\n1200'),
      ARFF: ARFF_HEADER + joinRows(', ', ROWS.slice(1), ' % a remark'),
      'sparse ARFF': `${ARFF_HEADER}{0 1.5, 2 yes}\n{0 -2.25,1 'Oslo'}\n{0 1200,1 Oslo,2 yes}\n{}\n{0 7, 1 Oslo}`,
      xlsx: createWorkbook({ Data: formatSheetRows(ROWS) }),
      'xlsx with a cover sheet, a title and a margin': createWorkbook({
        Cover: formatSheetRows([['Survey']]),
        Data: formatSheetRows([['Towns'], [], ...ROWS.map((row) => ['', ...row])]),
      }),
    }),
  )('%s', async (_, contents) => {
    expect(getCellsByColumn(await loadContents(contents))).toEqual(EXPECTED);
  });

  test('rows in memory', async () => {
    const records = ROWS.slice(1).map(([size, town, label]) => ({ size, town, class: label }));
    expect(getCellsByColumn(await loadData(records))).toEqual(EXPECTED);
  });

  test.each([
    ['columns', joinRows(' ', ROWS.slice(1))],
    ['tabbed', joinRows('\t', ROWS.slice(1))],
    ['c4.5', joinRows(',', ROWS.slice(1))],
    ['c4.5', joinRows(', ', ROWS.slice(1), '.')],
  ] as const)("TiMBL's %s format, specified or detected", async (format, text) => {
    const expected = { column1: EXPECTED.size, column2: EXPECTED.town, column3: EXPECTED.class };
    expect(getCellsByColumn(await loadContents(text))).toEqual(expected);
    expect(
      getCellsByColumn(await loadContents(text, { format, columns: ['size', 'town', 'class'] })),
    ).toEqual(EXPECTED);
  });
});

describe('quoting', () => {
  const values = ['a,b', 'say "hi"', 'two\nlines', "it's 5%"];

  test('in CSV', async () => {
    const text = `text,class\n"a,b",x\n"say ""hi""",y\n"two\r\nlines",x\nit's 5%,y\n`;
    expect(getCellsByColumn(await loadContents(text)).text).toEqual(values);
    expect(await getInputErrorMessage(loadContents(`${text}too,many,cells\n`))).toMatch(
      /data:7: expected 2 cells.*found 3/,
    );
  });

  test('in ARFF', async () => {
    const text = `@relation r\n@attribute text string\n@attribute c {x}\n@data\n'a,b',x\n'say "hi"',x\n"two\\nlines",x\n'it\\'s 5%',x`;
    expect(getCellsByColumn(await loadContents(text)).text).toEqual(values);
  });

  test('across block boundaries', async () => {
    const longValue = 'line\n'.repeat(40_000).trim();
    const loaded = await loadContents(
      `text,class\n"${longValue}",x\nshort,y\n"${longValue}",x\n`,
      {},
      'data.csv',
    );
    expect(getCellsByColumn(loaded).text).toEqual([longValue, 'short', longValue]);
  });

  test.each([
    ['ditto marks', ['"', 'b', '"', 'b']],
    ['speech and inches', ['"Hi', 'b', '5"', '"Hi" he said']],
    ['a single mark', ['b', 'b', 'b', '"open']],
  ])('reads %s in a TSV file literally, at any row', async (_, quoteCells) => {
    for (const cells of [quoteCells, [...Array<string>(60_000).fill('b'), ...quoteCells]]) {
      const middleColumnText = `n\ttext\tclass\n${cells.map((cell) => `1\t${cell}\tx\n`).join('')}`;
      const lastColumnText = `class\ttext\n${cells.map((cell) => `x\t${cell}\n`).join('')}`;
      for (const text of [middleColumnText, lastColumnText])
        expect(
          getCellsByColumn(await loadContents(text, { format: 'tsv', target: 'class' })).text.join(),
        ).toBe(cells.join());
    }
  });

  test('rejects ditto marks that would merge rows of a CSV file', async () => {
    const text = 'n,text,class\n1,a,x\n2,",y\n3,b,x\n4,",y\n';
    expect(await getInputErrorMessage(loadContents(text, {}, 'data.csv'))).toMatch(
      /data.csv:3: a quoted value/,
    );
  });

  test("does not apply to TiMBL's formats", async () => {
    expect(getCellsByColumn(await loadContents('",a,x\nb,",y\nb,a,x\n",a,y\nb,a,x\n')).column1).toEqual([
      '"',
      'b',
      'b',
      '"',
      'b',
    ]);
  });
});

test('a header of numbers is still a header', async () => {
  expect(Object.keys(getCellsByColumn(await loadContents('0,1,2\n5,7,1\n3,2,0\n4,4,1\n')))).toEqual([
    '0',
    '1',
    '2',
  ]);
  expect((await loadContents('2019,2020,class\n5,7,a\n3,2,b\n4,4,a\n1,1,b\n')).data.rows).toBe(4);
  expect((await loadContents('2019,2020,1\n5,7,1\n3,2,0\n', { header: true })).data.rows).toBe(2);
});

test.each([
  ['BMI,town,class\n1,Zürich,a\n2,Bern,b\n', 'data', ['BMI', 'town', 'class']],
  ['2019,2020\n0.5,1\n0.2,0\n0.3,1\n0.1,0\n', 'data', ['2019', '2020']],
  ['a,b,c\na,b,x\nb,a,y\na,a,x\nb,b,y\n', 'data', ['a', 'b', 'c']],
  ['By:,me\nOn:,Monday\n\nv,class\n1,x\n2,y\n3,x\n4,y\n', 'data', ['v', 'class']],
  ['name\tclass\nann\tx\n\nbob\ty\n\ncy\tx\n', 'data.tsv', ['name', 'class']],
])('the header of %j is detected', async (text, name, names) => {
  expect(Object.keys(getCellsByColumn(await loadContents(Buffer.from(text, 'latin1'), {}, name)))).toEqual(
    names,
  );
});

test('a sheet can be selected, and a warning lists the others', async () => {
  const workbookBytes = createWorkbook({
    Train: formatSheetRows(ROWS),
    Test: formatSheetRows(ROWS.slice(0, 4)),
  });
  expect((await loadContents(workbookBytes)).warnings.map(({ message }) => message)).toEqual([
    'Read sheet "Train", not "Test"; --sheet selects another.',
  ]);
  expect((await loadContents(workbookBytes, { sheet: 'Test' })).data.rows).toBe(3);
});

test.each<[string, string | Uint8Array, RegExp]>([
  ['an empty file', '\n\n', /is empty/],
  ['a header alone', 'a,b\n', /has no rows/],
  ['a short row', `${CSV}3,Oslo\n`, /data.csv:7: expected 3 cells, like the header, but found 2/],
  ['an unclosed quote', `${CSV}3,"Oslo,no\n4,Oslo,no\n`, /data.csv:7: a quoted value has no closing "/],
  ['a repeated name', 'a,b,a\n1,2,x\n', /data.csv:1: columns 1 and 3 are both named "a"/],
  ['a row of totals', 'town,sold\nOslo,1\nBern,0\nOslo,1\nTotal,2\n', /data.csv:5: this row contains totals/],
  ['an ambiguous comma', 'a;class\n987;x\n1,234;y\n', /data.csv:3: "1,234" may contain.*--decimal/],
  ['an undeclared ARFF value', `${ARFF_HEADER}1,Bern,no`, /data.csv:7: "Bern" is not a declared value/],
  ['an ARFF weight', `${ARFF_HEADER}1,Oslo,no,{5}`, /data.csv:7: instance weights/],
  ['a truncated gzip file', TEXT_VARIANTS.gzip(CSV).slice(0, 30), /truncated/],
  [
    'a truncated workbook',
    createWorkbook({ Data: formatSheetRows(ROWS) }).slice(0, 200),
    /not a readable .xlsx/,
  ],
  ['an old workbook', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /Save it as .xlsx or .csv/],
  ['a binary file', Buffer.alloc(100), /is not text/],
])('%s is rejected with the cause', async (_, contents, message) => {
  expect(await getInputErrorMessage(loadContents(contents, {}, 'data.csv'))).toMatch(message);
});

test('the errors for a missing file and a directory include the path', async () => {
  expect(await getInputErrorMessage(loadData(`${createTempFile('')}.gone`))).toMatch(
    /data.gone: no such file/,
  );
  expect(await getInputErrorMessage(loadData('examples'))).toBe('Cannot read examples: it is a directory');
});
