import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { InputError, loadModel, predict, train, type Model } from '../../api/index.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { writeTestFile } from '../support/cli.ts';
import { generateCorpusText, generateTableRows } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const allSentences = generateCorpusText({ tokenCount: 6000 })
  .replaceAll('-DOCSTART- -DOCSTART- O\n', '')
  .trim()
  .split('\n\n')
  .map((sentence) => sentence.split('\n').map((line) => line.split(' ')));
const [trainSentences, testSentences] = [allSentences.slice(40), allSentences.slice(0, 40)];
const testWords = testSentences.map((sentence) => sentence.map(([word]) => word));
const text = testWords.map((words) => words.join(' ').replace(' .', '.')).join('\r\n');

function computeAccuracy(labels: readonly string[], gold: readonly string[]): number {
  return labels.filter((label, row) => label === gold[row]).length / gold.length;
}

describe('the best preset', () => {
  let tagger: Model;
  beforeAll(async () => {
    const directory = mkdtempSync(join(tmpdir(), 'featfarm-test-'));
    tagger = await train({ sentences: trainSentences }, { preset: 'best', db: join(directory, 'db') });
    rmSync(directory, { recursive: true });
  });

  it('tags unseen sentences, with or without their other columns', async () => {
    const gold = testSentences.flat().map((token) => token[2]);
    const labelled = await tagger.predict({ sentences: testSentences });
    expect(computeAccuracy(labelled.labels, gold)).toBeGreaterThan(0.93);
    expect(
      await tagger.predict({
        sentences: testSentences.map((tokens) => tokens.map((token) => token.slice(0, 2))),
      }),
    ).toEqual(labelled);
    expect(computeAccuracy((await tagger.predict({ sentences: testWords })).labels, gold)).toBeGreaterThan(
      0.93,
    );
    expect(tagger.summary.features).toContain('vote_others');
  });

  it('tags plain text as it tags its tokens, with offsets into the file', async () => {
    const tagged = await tagger.predict(writeTestFile(createTempDirectory(), 'story.txt', text));
    expect(tagged).toMatchObject(await tagger.predict({ sentences: testWords }));
    expect(tagged.entities!.length).toBeGreaterThan(20);
    for (const entity of tagged.entities!) expect(text.slice(entity.start, entity.end)).toBe(entity.text);
  });

  it.each([
    ['Kova met Lumi', ['Kova', 'met', 'Lumi']],
    ['Kova left.\n'.repeat(5), Array<string[]>(5).fill(['Kova', 'left', '.']).flat()],
    ['Kova N\nleft V\n', ['Kova', 'left']],
    ['Kova\nSt.Lumi\n#\n', ['Kova', 'St.Lumi', '#']],
    ['', []],
  ])('distinguishes plain text from one token per line in %j', async (contents, tokens) => {
    expect((await tagger.predict(writeTestFile(createTempDirectory(), 'input', contents))).tokens).toEqual(
      tokens,
    );
  });

  it('rejects a ragged or too wide CoNLL file, and an empty token', async () => {
    const raggedPath = writeTestFile(createTempDirectory(), 'input', 'Kova N B-PER\nleft O\nus N O\n');
    await expect(tagger.predict(raggedPath)).rejects.toThrow('input:2: expected 3 columns');
    const widePath = writeTestFile(createTempDirectory(), 'input', 'Kova a b c d e\n'.repeat(5));
    await expect(tagger.predict(widePath)).rejects.toThrow('has 6 columns');
    await expect(tagger.predict({ sentences: [['a', '']] })).rejects.toThrow('Sentence 1 has a token');
  });

  it('predicts the same after saving and loading, and retrains to identical bytes', async () => {
    const [firstPath, secondPath] = ['a', 'b'].map((name) => join(createTempDirectory(), name));
    await tagger.save(firstPath);
    await train(
      { sentences: trainSentences },
      { preset: 'best', model: secondPath, db: join(createTempDirectory(), 'db') },
    );
    expect(readFileSync(firstPath).equals(readFileSync(secondPath))).toBe(true);
    const options = { probabilities: true };
    expect(await predict({ text }, { ...options, model: firstPath })).toEqual(
      await tagger.predict({ text }, options),
    );
  });

  it('trains on a corpus of a few sentences', async () => {
    for (const sentences of [trainSentences.slice(0, 1), trainSentences.slice(0, 4)]) {
      const { labels } = await (
        await train({ sentences }, { preset: 'best', db: join(createTempDirectory(), 'db') })
      ).predict({ sentences });
      expect(labels).toEqual(sentences.flat().map((token) => token[2]));
    }
  });
});

it('stores a lexicon in the model', async () => {
  const types = new Map(allSentences.flat().map(([word, , tag]) => [word, tag.slice(2) || 'none']));
  const directory = createTempDirectory();
  const lexicon = [
    writeTestFile(directory, 'types.txt', [...types].map((entry) => entry.join(' ')).join('\n')),
  ];
  const model = join(directory, 'model');
  await train({ sentences: trainSentences }, { learner: 'crf', lexicon, features: ['lex_*'], model });
  writeTestFile(directory, 'types.txt', '');
  const { labels } = await predict({ sentences: testWords }, { model });
  expect(
    computeAccuracy(
      labels,
      testSentences.flat().map((token) => token[2]),
    ),
  ).toBeGreaterThan(0.98);
});

describe('a table', () => {
  const [names, ...rows] = generateTableRows({
    rowCount: 400,
    numericCount: 3,
    categoricalCount: 2,
    missingFraction: 0.02,
  });
  const parseCell = (name: string, cell: string): string | number =>
    name.startsWith('n') ? parseFloat(cell) : cell;
  const records = rows.map((cells) =>
    Object.fromEntries(names.map((name, index) => [name, parseCell(name, cells[index])])),
  );

  it.each(['maxent', 'knn'] as const)(
    'is predicted by %s, with probabilities and unseen values',
    async (learner) => {
      const model = await train(records.slice(100), { learner });
      const inputs = records
        .slice(0, 100)
        .map(({ c1, c0, n0, n1, n2 }, row) => ({ c1: row === 0 ? 'new' : c1, c0, n2, n1, n0 }));
      const { labels, probabilities } = await model.predict(inputs, { probabilities: true });
      expect(
        computeAccuracy(
          labels,
          records.slice(0, 100).map((record) => String(record.class)),
        ),
      ).toBeGreaterThan(0.75);
      probabilities!.forEach((classProbabilities, row) => {
        expect(sum(Object.values(classProbabilities))).toBeCloseTo(1, 4);
        expect(classProbabilities[labels[row]]).toBeGreaterThanOrEqual(0.5);
      });
      await expect(model.predict({ text })).rejects.toThrow('trained on a table');
    },
  );

  it('has no best preset', async () => {
    await expect(train(records, { preset: 'best' })).rejects.toThrow('featfarm select');
  });
});

describe('a model file', () => {
  const getFixturePath = (name: string): string => join('test/fixtures/models', name);

  // These files were written by the first release, from synthetic data. Never regenerate them.
  it.each([
    ['tagger', 'story.txt'],
    ['maxent', 'rows.csv'],
    ['knn', 'rows.csv'],
  ])('of version 1 gives unchanged predictions: %s', async (name, input) => {
    const expected = readFileSync(getFixturePath(`${name}.expected`), 'utf8')
      .trim()
      .split(' ');
    expect(
      (await predict(getFixturePath(input), { model: getFixturePath(`${name}.v1.model`) })).labels,
    ).toEqual(expected);
  });

  it.each([
    ['truncated by one byte', (bytes: Buffer) => bytes.subarray(0, -1), 'damaged'],
    ['truncated to 17 bytes', (bytes: Buffer) => bytes.subarray(0, 17), 'damaged'],
    ['with a changed byte', (bytes: Buffer) => bytes.fill(7, 100, 101), 'damaged'],
    ['of a later format', (bytes: Buffer) => bytes.fill(3, 16, 17), 'format version 3'],
    ['of another program', () => Buffer.from('{"weights": []}'), 'not a featfarm model'],
    ['that is empty', () => Buffer.alloc(0), 'not a featfarm model'],
  ])('%s is rejected', async (_, corrupt, message) => {
    const loading = loadModel(
      writeTestFile(createTempDirectory(), 'model', corrupt(readFileSync(getFixturePath('maxent.v1.model')))),
    );
    await expect(loading).rejects.toThrow(message);
    await expect(loading).rejects.toBeInstanceOf(InputError);
  });
});
