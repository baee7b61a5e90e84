import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadData } from '../../shared/io/loading/load.ts';
import { readTags } from '../../shared/io/loading/predicted-tags.ts';
import { isSameFile, writeAtomically, writeSecret } from '../../shared/io/output/atomic.ts';
import type { ReadOptions } from '../../shared/io/types.ts';
import { writeInstances } from '../../shared/io/writers/instances.ts';
import { writeReduced } from '../../shared/io/writers/reduced.ts';
import { CLI_PATH } from '../support/cli.ts';
import { decodeColumn } from '../support/columns.ts';
import { hasProgram } from '../support/peers.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTempFile, loadContents, getInputErrorMessage } from './support.ts';

const WORDS = [',', '-EMPTY-', '\\-EMPTY-', 'New York', 'New\\_York', '"', '=SUM(A1)', "'=SUM(A1)", '-'];
const CORPUS = WORDS.map((word, index) => `${word}\tN\tB-T${index}\n`).join('');

async function exportInstances(name: string, features: string[]): Promise<string> {
  const path = join(createTempDirectory(), name);
  await writeInstances((await loadContents(CORPUS, { format: 'conll' })).data, features, path);
  return path;
}

describe('instances', () => {
  test.each(['out.csv', 'out.txt'])(
    'in %s, values remain distinct from each other and from padding',
    async (name) => {
      const { data } = await loadData(await exportInstances(name, ['word_L1', 'word_FOCUS']), {
        format: name === 'out.csv' ? 'csv' : 'columns',
      });
      const [previousWords, focusWords] = data.columns.map(decodeColumn);
      expect([previousWords[0], new Set([...previousWords, ...focusWords]).size]).toEqual([
        '-EMPTY-',
        WORDS.length + 1,
      ]);
      expect(previousWords.slice(1)).toEqual(focusWords.slice(0, -1));
    },
  );

  test('CSV has a header, and formulas are escaped', async () => {
    const text = readFileSync(await exportInstances('out.csv', ['word_FOCUS']), 'utf8');
    expect(text).toMatch(/^word_FOCUS,tag\n",",B-T0\n/);
    expect(text).toContain("\n'=SUM(A1),B-T6\n");
  });

  test.runIf(hasProgram('timbl'))('TiMBL reads them and distinguishes all rows', async () => {
    const path = await exportInstances('out.txt', ['word_FOCUS', 'pos_FOCUS']);
    const report = execFileSync('timbl', ['-f', path, '-t', path], { encoding: 'utf8', stdio: 'pipe' });
    expect(report).toContain(`(${WORDS.length}/${WORDS.length})`);
  });
});

describe('the reduced table', () => {
  async function writeAndReadReduced(
    text: string,
    features: string[],
    name: string,
    options?: ReadOptions,
  ): Promise<string> {
    const source = createTempFile(text);
    const path = join(dirname(source), name);
    await writeReduced(source, (await loadData(source, options)).schema, features, path);
    return readFileSync(path, 'utf8');
  }

  test('keeps every row and each cell as it was written, with the target last', async () => {
    const text = 'Title\n\nclass;a;b;c\nx;1,50;0;"p;q"\n;NA;1;007\ny;1e3;2;" r"\n';
    const expected = 'a;c;class\n1,50;"p;q";x\nNA;007;\n1e3; r;y\n';
    expect(await writeAndReadReduced(text, ['c', 'a'], 'out.csv', { target: 'class' })).toBe(expected);
  });

  test("keeps TiMBL's layout, unless the extension is .csv or .tsv", async () => {
    const text = '1 a x\n2 b y\n3 a x\n';
    expect(await writeAndReadReduced(text, ['column2'], 'out')).toBe('a x\nb y\na x\n');
    expect(await writeAndReadReduced(text, ['column1'], 'out.tsv')).toBe(
      'column1\tcolumn3\n1\tx\n2\ty\n3\tx\n',
    );
    expect(await getInputErrorMessage(writeAndReadReduced(text, ['column1'], 'out.xlsx'))).toContain(
      'name a .csv, .tsv, .parquet or .libsvm file',
    );
  });
});

describe('writing a file', () => {
  test('never overwrites the input, under any name', async () => {
    const source = createTempFile('a,class\n1,x\n2,y\n');
    const { schema } = await loadData(source);
    symlinkSync(source, `${source}.csv`);
    expect(await getInputErrorMessage(writeReduced(source, schema, ['a'], `${source}.csv`))).toContain(
      'overwrite the input',
    );
    expect(await getInputErrorMessage(writeReduced(source, schema, ['a'], source))).toContain(
      'overwrite the input',
    );
  });

  test('leaves the old file and no temporary file if writing fails', async () => {
    const path = createTempFile('old');
    function* generateThenThrow(): Generator<string> {
      yield 'new';
      throw new Error('halfway');
    }
    await expect(writeAtomically(path, generateThenThrow())).rejects.toThrow('halfway');
    expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['old', ['data']]);
  });

  test.each(['/dev/stdout >>', '/dev/fd/3 3>>'])('--out %s FILE appends to the file', (redirection) => {
    const [source, log] = [createTempFile('a,class\n1,x\n2,y\n'), createTempFile('earlier\n')];
    execFileSync(
      'sh',
      ['-c', `"$0" "$1" features "$2" --out ${redirection} "$3"`, process.execPath, CLI_PATH, source, log],
      { stdio: 'pipe' },
    );
    expect(readFileSync(log, 'utf8')).toMatch(/^earlier\n1 x\n2 y\n/);
  });

  test('identifies a file by its inode', () => {
    const path = createTempFile('same');
    linkSync(path, `${path}.link`);
    const otherPaths = [`${path}.link`, createTempFile('same'), `${path}/none`];
    expect(otherPaths.map((otherPath) => isSameFile(path, otherPath))).toEqual([true, false, false]);
  });

  test('writes a secret with mode 0600, and does not follow a symlink', async () => {
    const path = createTempFile('public');
    symlinkSync(path, `${path}.key`);
    await writeSecret(`${path}.key`, 'secret');
    expect([readFileSync(path, 'utf8'), lstatSync(`${path}.key`).mode & 0o777]).toEqual(['public', 0o600]);
  });

  test('writes through a symlink and preserves the file mode', async () => {
    const path = createTempFile('old');
    chmodSync(path, 0o600);
    symlinkSync(path, `${path}.link`);
    await writeAtomically(`${path}.link`, 'new');
    expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual(['new', 0o600]);
    expect(lstatSync(`${path}.link`).isSymbolicLink()).toBe(true);
  });
});

describe('reading predictions back', () => {
  test.each<[string, string, string[], number[], ReadOptions?]>([
    ['a corpus', '-DOCSTART- O O\n, B-X O\n\nb O I-Y\n', ['B-X>O', 'O>I-Y'], [0, 1, 2]],
    ['a pasted column', 'a N B-X\tO\nb N O\tO\n', ['B-X>O', 'O>O'], [0, 2]],
    ['classes with spaces and commas', '1\ta b\tc, d\n2\tc, d\tc, d\n', ['a b>c, d', 'c, d>c, d'], [0, 2]],
    ['CSV', 'n,class,predicted\n1,a b c,a b c\n2,d,a b c\n', ['a b c>a b c', 'd>a b c'], []],
    [
      'probabilities in a corpus',
      '-DOCSTART- O p_O p_X O\na X O=1e-7 X=1 X\nb X O=0.6 X=0.4 O\n',
      ['X>X', 'X>O'],
      [0, 2],
    ],
    ['probabilities in a table', 'y,p_a,p_b,prediction\na,0.9,0.1,a\nb,0.6,0.4,a\n', ['a>a', 'b>a'], []],
    ['TSV with a header', 'gold\tpred\nx\tx\ny\tx\n', ['x>x', 'y>x'], []],
    [
      'a named gold column',
      'class,n,predicted\n1.0,5,1\n0.0,6,1\n',
      ['1.0>1.0', '0.0>1.0'],
      [],
      { target: 'class' },
    ],
  ])('%s', async (_, text, expectedPairs, expectedStarts, options) => {
    const { target: labels, predicted, sentences } = await readTags(createTempFile(text), options);
    expect(decodeColumn(labels).map((gold, row) => `${gold}>${labels.values[predicted[row]]}`)).toEqual(
      expectedPairs,
    );
    expect([...(sentences ?? [])]).toEqual(expectedStarts);
  });
});
