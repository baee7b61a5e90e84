import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { score, train, type TrainOptions } from '../../api/index.ts';
import { chooseMetric } from '../../coordinator/planning/target.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import { findChunks } from '../../shared/tags/chunks.ts';
import { hasChunkTags, parseTags } from '../../shared/tags/schemes.ts';
import { parseConllTags } from '../../worker/model/migrations.ts';
import { concatChunks, createTempFile } from '../readers/support.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const INPUT_DIRECTORY = 'test/fixtures/inputs';

/** The markers of a chunk's first, middle, last and only token. */
const SCHEMES = ['BIIB', 'BIES', 'BILU', 'BMES', 'BMEW', 'IIEE'];
const TAG_FORMATTERS: ((marker: string, type: string) => string)[] = [
  (marker, type) => `${marker}-${type}`,
  (marker, type) => `${marker}_${type}`,
  (marker, type) => `${marker.toLowerCase()}-${type}`,
  (marker, type) => `${type}-${marker}`,
  (marker, type) => `${type}_${marker.toLowerCase()}`,
];

describe('tag schemes', () => {
  it('give the same entities in every tag format', async () => {
    const span = fc.tuple(
      fc.constantFrom('PER', 'ARGM-LOC', 'creative_work', undefined),
      fc.integer({ min: 1, max: 4 }),
    );
    const [schemes, formatters] = [fc.constantFrom(...SCHEMES), fc.constantFrom(...TAG_FORMATTERS)];
    const property = fc.property(
      fc.array(span),
      schemes,
      formatters,
      fc.constantFrom('O', 'o'),
      (spans, markers, formatTag, outsideTag) => {
        const labels: string[] = [];
        const expected = [['LOC', 3] as const, ...spans].flatMap(([type, length]) => {
          const start = labels.length;
          for (let offset = 0; offset < length; offset++) {
            const markerIndex = length === 1 ? 3 : offset === 0 ? 0 : offset < length - 1 ? 1 : 2;
            labels.push(type ? formatTag(markers[markerIndex], type) : outsideTag);
          }
          return type ? [{ start, end: labels.length, type }] : [];
        });
        const classes = [...new Set(labels)];
        const codes = labels.map((label) => classes.indexOf(label));
        expect(findChunks(codes, parseTags(classes), new Uint8Array(codes.length))).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each(['B M E S', 'b m e s', 'B I', 'B_PER I_PER OTHER', 'B-PER LOC ORG O'])(
    '%s mark chunks',
    (labels) => {
      expect(hasChunkTags(labels.split(' '))).toBe(true);
    },
  );

  it.each([
    ['Peking', 'n v b e i l m s u o w'],
    ['Brown', 'NN NN-TL BE BEZ-HL MD'],
    ['Perseus', 'n-s---mn- v3siia--- a-p---fa- l-s---ma- b-------- i-------- u-------- d-------- r--------'],
    ['Prague', 'NNFS1----- VB-S---3P- I--------- Db-------- Z:--------'],
    ['Icelandic', 'N-N N-A N-D VB-I ADV-B P'],
    ['Russian', 'S S-PRO A A-PRO V'],
    ['cell', 'B-cell T-cell'],
  ])('the %s tags mark no chunks', (_, text) => {
    const labels = text.split(' ');
    expect(parseTags(labels).map(({ type }) => type)).toEqual(labels);
  });

  it('are parsed for a format 1 model as they were in training', () => {
    const parseTypes = (labels: string): unknown[] =>
      parseConllTags(labels.split(' ')).map(({ type }) => type);
    expect(parseTypes('B-ORG M-ORG E-ORG S O o')).toEqual(['ORG', 'M-ORG', 'ORG', 'S', undefined, 'o']);
    expect(parseTypes('B_PER S-PRO O')).toEqual(['B_PER', 'S-PRO', undefined]);
    expect(parseTypes('B I O')).toEqual(['', '', undefined]);
  });
});

describe.each([
  ['bmes', { gold: 3, f1: 2 / 3 }],
  ['underscore', { gold: 2, f1: 1 / 2 }],
])('the %s corpus', (name, scores) => {
  const path = `${INPUT_DIRECTORY}/${name}.conll`;

  it('is scored by its entities', async () => {
    expect(await score(`${INPUT_DIRECTORY}/${name}.scored`)).toMatchObject(scores);
    expect(chooseMetric((await loadData(path)).data, {}).name).toBe('f1');
  });

  it.each<TrainOptions>([{ learner: 'crf' }, { settings: { decode: 'viterbi' } }, { preset: 'best' }])(
    'is tagged with complete entities in its tag format by %j',
    async (options) => {
      const model = await train(path, { ...options, db: join(createTempDirectory(), 'db') });
      const tagged = await score(createTempFile(await concatChunks(model.annotate(path))));
      expect([tagged.accuracy, (await model.predict(path)).entities!.length]).toEqual([1, tagged.gold]);
      expect(tagged.gold).toBe(readFileSync(path, 'utf8').match(/ [BS][-_]/g)!.length);
    },
  );
});
