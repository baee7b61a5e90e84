import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { analyseErrors } from '../../coordinator/assessment/error-analysis.ts';
import { recodeColumn } from '../../shared/data/concat.ts';
import { getLabels } from '../../shared/data/dataset.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { readRules } from '../../shared/io/config/rules.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { evaluateRules } from '../../shared/stages/rule-selection.ts';
import { applyRules, type Rule, type Tagging } from '../../shared/stages/rules.ts';
import { writeTestFile } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTaggedDataset } from './support.ts';

const CLASSES = ['O', ...['PER', 'LOC', 'ORG', 'MISC'].flatMap((type) => [`B-${type}`, `I-${type}`])];
const VOCABULARY = { classes: CLASSES, attributes: ['word'] };
const dutchRules = await readRules('dutch', VOCABULARY);

/** In `predicted` and `gold`, ` | ` separates sentences. */
function createTagging(predicted: string, gold = predicted): Tagging {
  const [predictedData, data] = [predicted, gold].map((text) => createTaggedDataset(...text.split(' | ')));
  return {
    data: { ...data, target: recodeColumn(getLabels(data), CLASSES) },
    rows: listAllRows(data),
    predicted: Uint16Array.from(recodeColumn(getLabels(predictedData), CLASSES).codes),
  };
}

function applyRulesToText(rules: readonly Rule[], text: string): string {
  return Array.from(applyRules(rules, createTagging(text)), (code) => CLASSES[code]).join(' ');
}

function readRulesFromText(text: string): Promise<Rule[]> {
  return readRules(writeTestFile(createTempDirectory(), 'rules.yaml', text), VOCABULARY);
}

describe('the Dutch rules', () => {
  it.each([
    [1, 'a/B-PER b/I-ORG c/I-PER', 'B-PER I-PER I-PER'],
    [1, 'a/B-LOC b/I-LOC c/I-PER', 'B-LOC I-LOC I-LOC'],
    [1, 'a/B-ORG b/I-LOC c/I-LOC', 'B-LOC I-LOC I-LOC'],
    [1, 'a/B-ORG b/I-LOC c/I-PER', 'B-ORG I-LOC I-PER'],
    [2, '( Microsoft/B-LOC )', 'O B-ORG O'],
    [3, 'De Kamer/B-LOC', 'O B-ORG'],
    [4, 'bedrijf Van/B-PER Hool/I-PER', 'O B-ORG I-ORG'],
    [5, 'minister van Defensie/B-MISC', 'O O B-ORG'],
    [6, 'Centrum voor Levensvragen/B-LOC', 'O O B-ORG'],
    [7, 'a/B-PER b/I-ORG', 'B-ORG I-ORG'],
    [8, 'a/B-PER b/I-ORG', 'B-PER I-PER'],
    [8, 'a/B-PER | b/I-ORG', 'B-PER I-ORG'],
    [9, 'dr. Gent/B-LOC', 'O B-PER'],
    [10, 'in Mol/B-PER Jan/B-PER', 'O B-LOC B-PER'],
    [11, 'Nederlandse/B-MISC Breda/B-PER', 'B-MISC B-LOC'],
    [12, 'Nederland/B-LOC of Spanje/B-MISC', 'B-LOC O B-LOC'],
    [12, 'Nederland/B-LOC en Spanje/B-MISC', 'B-LOC O B-MISC'],
  ])('rule %i turns %s into %s', (ruleNumber, text, expected) => {
    expect(
      applyRulesToText(
        dutchRules.filter(({ name }) => name === String(ruleNumber)),
        text,
      ),
    ).toBe(expected);
  });

  it('change types, and never whether a token begins, continues or is outside an entity', async () => {
    const token = fc.tuple(fc.constantFrom('de', 'in', 'of', 'x', '(', ')'), fc.constantFrom(...CLASSES));
    await fc.assert(
      fc.property(fc.array(token, { minLength: 1, maxLength: 12 }), (tokens) => {
        const correctedTags = applyRulesToText(
          dutchRules,
          tokens.map((pair) => pair.join('/')).join(' '),
        ).split(' ');
        expect(correctedTags.map(([prefix]) => prefix)).toEqual(tokens.map(([, [prefix]]) => prefix));
      }),
      { seed: 1 },
    );
  });
});

describe('a rule file', () => {
  it('can set a tag, and keeps words that look like numbers as they are', async () => {
    const rules = await readRulesFromText(
      'rules:\n- name: a\n  match: [{word: [1.50, No]}, {tag: I-$t, set: B-$t}]',
    );
    expect(applyRulesToText(rules, '1.50 a/I-LOC 1.5 b/I-LOC no c/I-PER')).toBe('O B-LOC O I-LOC O B-PER');
  });

  it.each([
    [
      '- name: a\n  match:\n  - word: x\n  - {tag: B-LCO, set: O}',
      /:5: Unknown tag "B-LCO". Did you mean "B-LOC"/,
    ],
    ['- name: a\n  match:\n  - {wrod: x, set: O}', /:4: Unknown key "wrod". Did you mean "word"/],
    ['- name: a\n  match:\n  - {tag: O, retype: $x}', /:4: \$x is unbound/],
    ['- name: a\n  match:\n  - {pos: N, set: O}', /:4: the corpus has no "pos" column/],
    ['- name: a\n  match:\n  - word: de, het\n    set: O', /:4: "word" must not contain whitespace/],
    ['- name: a\n  match:\n  - word: x', /:3: the pattern changes nothing/],
    ['- name: a\n  match:\n  - {tag: $x, set: O}', /:4: Unknown tag "\$x"/],
    ['- name: a', /:2: a rule needs either "match" or "matchAny"/],
    ['- match: [{set: O}]', /:2: "name" is missing/],
    ['- {name: a, match: [{set: O}]}\n- {name: a, match: [{set: O}]}', /:3: two rules are named "a"/],
    ['- name: a\n\tmatch: x', /rules.yaml:\d: not valid YAML/],
  ])('is rejected with the line number of the error: %j', async (text, message) => {
    await expect(readRulesFromText(`rules:\n${text}`)).rejects.toThrow(message);
  });
});

describe('rule selection', () => {
  const listSelectedRules = (rules: Rule[], training: Tagging, development?: Tagging): string[] =>
    evaluateRules(rules, findMetric('f1'), [training], development).flatMap(({ name, kept: isSelected }) =>
      isSelected ? name : [],
    );

  it('uses the sum of the effects on the training and the development set', () => {
    const training = createTagging('in Jan/B-PER x/B-ORG');
    const development = createTagging('in Mol/B-PER', 'in Mol/B-LOC');
    expect(evaluateRules(dutchRules, findMetric('f1'), [training], development)[9]).toEqual({
      ...{ name: '10', training: -0.5, development: 1, sum: 0.5, kept: true },
    });
    expect(listSelectedRules(dutchRules, training)).toEqual([]);
  });

  it('selects the best rule of a group, and any rule with `always`', () => {
    const training = createTagging(
      'a/B-PER b/I-ORG | c/B-PER d/I-ORG | e/B-PER f/I-ORG',
      'a/B-PER b/I-PER | c/B-PER d/I-PER | e/B-ORG f/I-ORG',
    );
    expect(evaluateRules(dutchRules, findMetric('f1'), [training])[6].sum).toBeGreaterThan(0);
    expect(
      listSelectedRules([...dutchRules, { ...dutchRules[1], name: 'custom', always: true }], training),
    ).toEqual(['8', 'custom']);
  });
});

describe('the error analysis', () => {
  it('lists the most frequent confusions first, with contexts limited to the sentence', () => {
    const taggingWithErrors = createTagging(
      'x/B-ORG | in Mol/B-PER . | in Gent/B-PER',
      'x | in Mol/B-LOC . | in Gent/B-LOC',
    );
    expect(analyseErrors([taggingWithErrors], 1)).toEqual([
      {
        ...{ gold: 'B-LOC', predicted: 'B-PER', tokens: 2 },
        ...{
          words: [
            ['Mol', 1],
            ['Gent', 1],
          ],
          before: [['in', 2]],
          after: [['.', 1]],
        },
        examples: [
          { left: ['in'], word: 'Mol', right: ['.'] },
          { left: ['in'], word: 'Gent', right: [] },
        ],
      },
    ]);
  });
});

describe('rules on another tag scheme', () => {
  const classes = [
    'O',
    ...['PER', 'ORG'].flatMap((type) => ['b', 'm', 'e'].map((mark) => `${type}_${mark}`)),
  ];

  it.each(['$x_b', 'B-$x', 'PER_b', 'B-PER'])('accept a tag written as %s', async (tag) => {
    const text = `rules:\n  - name: firm\n    match: [{ word: firm }, { tag: ${tag}, retype: ORG }]\n`;
    const rules = await readRules(writeTestFile(createTempDirectory(), 'rules.yaml', text), {
      ...VOCABULARY,
      classes,
    });
    const data = createTaggedDataset('firm a/PER_b b/PER_m c/PER_e');
    const target = recodeColumn(getLabels(data), classes);
    const predicted = Uint16Array.from(target.codes);
    const codes = applyRules(rules, { data: { ...data, target }, rows: listAllRows(data), predicted });
    expect(Array.from(codes, (code) => classes[code])).toEqual(['O', 'ORG_b', 'ORG_m', 'ORG_e']);
  });
});
