import { defineConfig } from 'oxlint';
import { IMPORT_RULES } from './scripts/import-rules.ts';

/** Rules that need type information. AssemblyScript and plain JavaScript files have none. */
const TYPE_AWARE_RULES = [
  'await-thenable',
  'no-base-to-string',
  'no-floating-promises',
  'no-misused-promises',
  'no-redundant-type-constituents',
  'no-unnecessary-type-assertion',
  'no-unsafe-argument',
  'no-unsafe-assignment',
  'no-unsafe-call',
  'no-unsafe-member-access',
  'no-unsafe-return',
  'only-throw-error',
  'prefer-promise-reject-errors',
  'require-await',
  'restrict-plus-operands',
  'restrict-template-expressions',
  'unbound-method',
];

/** Everyday words that are used in place of a technical term, or of a name that says what a value is. */
const VAGUE_NAMES =
  'at own place places wanted room folder given usual one ones some mine ours theirs most least fewest told said asked answer trial spelt'.split(
    ' ',
  );

function setTypeAwareRules(severity: 'error' | 'off'): Record<string, 'error' | 'off'> {
  return Object.fromEntries(TYPE_AWARE_RULES.map((rule) => [`typescript/${rule}`, severity]));
}

export default defineConfig({
  ignorePatterns: ['dist', 'proto/generated', '.peers', 'test/package'],
  plugins: ['typescript', 'import', 'oxc'],
  options: { typeAware: true },
  categories: { correctness: 'error' },
  rules: {
    ...setTypeAwareRules('error'),
    eqeqeq: 'error',
    'id-denylist': ['error', ...VAGUE_NAMES],
    // A function is a verb and a noun: `computeHash`, not `hashOf`.
    'id-match': ['error', '([^f]|[^O]f|^f)$', { onlyDeclarations: true }],
    'no-case-declarations': 'error',
    'no-empty': 'error',
    'no-fallthrough': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'preserve-caught-error': 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'import/namespace': 'off',
    'typescript/ban-ts-comment': 'error',
    'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
    'typescript/no-explicit-any': 'error',
    // Typed arrays sort numerically, and strings are spread into code points on purpose.
    'typescript/no-meaningless-void-operator': 'off',
    'typescript/no-misused-spread': 'off',
    'typescript/require-array-sort-compare': 'off',
  },
  overrides: [
    ...IMPORT_RULES,
    {
      files: ['**/*.{js,cjs,mjs}', 'worker/**/kernel/**', 'worker/kernels/simd/**'],
      rules: setTypeAwareRules('off'),
    },
    { files: ['**/*.{js,cjs,mjs}', 'test/**'], rules: { 'typescript/explicit-function-return-type': 'off' } },
  ],
});
