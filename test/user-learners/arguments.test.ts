import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  toArgument,
  toPythonLiteral,
  toSetting,
  type Argument,
} from '../../shared/learners/user/arguments.ts';

describe("a user learner's argument", () => {
  it.each<[text: string, value: Argument, python: string]>([
    ['5', 5, '5'],
    ['1e-3', 0.001, '0.001'],
    ['.50', 0.5, '0.5'],
    ['inf', Infinity, '1e999'],
    ['True', true, 'True'],
    ['false', false, 'False'],
    ['None', null, 'None'],
    ['none', 'none', '"none"'],
    ["'gini'", 'gini', '"gini"'],
    ['binary:logistic', 'binary:logistic', '"binary:logistic"'],
    ['(50, 20)', [50, 20], '(50,20)'],
    ['[50]', [50], '(50,)'],
    ["((1,), 'a b', None)", [[1], 'a b', null], '((1,),"a b",None)'],
    ['{1: 5, 0: 1}', { 0: 1, 1: 5 }, '{0:1,1:5}'],
    ['{yes: 2.5}', { yes: 2.5 }, '{"yes":2.5}'],
  ])('gives the same setting for the text %s and for its value', (text, value, python) => {
    expect(toSetting(text)).toBe(toSetting(value));
    expect([toPythonLiteral(toSetting(text)), toArgument(toSetting(text))]).toEqual([python, value]);
  });

  it('preserves the type of a float or a quoted string', () => {
    expect(['1', '1.0', '1e0', '"1"'].map((text) => toPythonLiteral(toSetting(text)))).toEqual([
      '1',
      '1.0',
      '1.0',
      '"1"',
    ]);
  });

  it('is never evaluated as code', () => {
    expect(toPythonLiteral('exit(1)')).toBe('"exit(1)"');
    expect(() => toSetting('[exit(1)]')).toThrow(/Cannot parse the setting \[exit/);
  });

  it('is unchanged when it is resolved again, as a value or as text', async () => {
    const quotedString = fc.string().map((value) => JSON.stringify(value));
    const scalar = fc.oneof(fc.double({ noNaN: true }), fc.boolean(), fc.constant(null), quotedString);
    const argument = fc.oneof(scalar, fc.array(scalar), fc.dictionary(quotedString, fc.array(scalar)));
    const property = fc.property(argument, (value) => {
      const setting = toSetting(value);
      expect([toSetting(setting), toSetting(String(setting))]).toEqual([setting, setting]);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
