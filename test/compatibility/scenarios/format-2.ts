// The runs and models of commit 130f9d3, chosen to cover what it added to commit 6d8b33f.
import { generateCorpusText, generateTableRows, generateTableCsv } from '../../support/synthetic.ts';
import { sliceRows, toDecimalCommas, toPlainText, toWordList, type Scenario } from './scenario.ts';

const FEATURE_FLAGS = '--features word_FOCUS,suffix_FOCUS,firstCap_FOCUS';
const STAGE_FLAGS = '--seed-lists training --task predicted-chunks --stack --rules dutch';
const CORPUS_FEATURES = ['suffix_*', 'firstCap_*'];

const table = generateTableCsv({
  rowCount: 150,
  numericCount: 4,
  categoricalCount: 2,
  missingFraction: 0.03,
  noiseStandardDeviation: 1,
});
const documents = generateCorpusText({ tokenCount: 800, tagCount: 5 }).split(/^(?=-DOCSTART-)/m);
const corpus = documents.slice(0, -2).join('');
const [, ...rows] = generateTableRows({
  rowCount: 150,
  numericCount: 4,
  categoricalCount: 2,
  missingFraction: 0.03,
  seed: 2,
});

/** A CSV file of the feature columns of `rows`, followed by the cells that `createCells` returns for each row. */
function formatCsv(
  header: string,
  createCells: (row: string[], rowIndex: number) => (string | number)[],
): string {
  const lines = rows.map((row, rowIndex) => [...row.slice(0, -1), ...createCells(row, rowIndex)].join());
  return `n0,n1,n2,n3,c0,c1,${header}\n${lines.join('\n')}\n`;
}

const regressionCsv = formatCsv('target', ([n0, n1, , , c0], rowIndex) => [
  (30 * Number(n0) + 2 * Number(n1) + (c0 === 'a' ? 3 : 0) + Math.sin(rowIndex)).toFixed(2),
]);
const weightedCsv = formatCsv('weight,class', (row, rowIndex) => [1 + (rowIndex % 4) / 2, row.at(-1)!]);
const datedCsv = formatCsv('day,class', (row, rowIndex) => [
  Temporal.PlainDate.from('2020-01-01')
    .add({ days: (rowIndex * 7) % 100 })
    .toString(),
  row.at(-1)!,
]);
const groupedCsv = formatCsv('site,class', (row, rowIndex) => [`s${rowIndex % 15}`, row.at(-1)!]);
// The positive class is the minority class, and does not sort last.
const churn = formatCsv('class', (row, rowIndex) => [
  row.at(-1) === 'k0' && rowIndex % 3 ? 'churned' : 'stayed',
]);
const libsvm = rows.map((row, rowIndex) => {
  const entries = row.slice(0, 4).flatMap((cell, column) => (cell ? `${column + 1}:${cell}` : []));
  return `${row.at(-1) === 'k0' ? '-1' : '+1'} ${entries.join(' ')} ${5 + (rowIndex % 12)}:1\n`;
});

/** A nearest-centroid classifier on the numeric columns. */
const USER_LEARNER = `export function fit({ features, x, y }) {
  const columns = features.flatMap(({ kind }, column) => (kind === 'number' ? [column] : []));
  const sum = (values) => values.reduce((total, value) => total + (value || 0), 0);
  const centroids = [...new Set(y)].sort().map((label) => {
    const rows = x.filter((_, row) => y[row] === label);
    return { label, means: columns.map((column) => sum(rows.map((row) => row[column])) / rows.length) };
  });
  const computeDistance = (row, { means }) => sum(columns.map((column, i) => (row[column] - means[i]) ** 2));
  const classify = (row) => centroids.toSorted((a, b) => computeDistance(row, a) - computeDistance(row, b))[0].label;
  return { predict: (rows) => rows.map(classify) };
}
`;

const formatExperiment = (seed: number): string => `train: corpus.conll
defaults: { folds: 3, holdout: 0.3, seed: ${seed} }
stages:
  - { name: selected, command: select, features: [firstCap_FOCUS, suffix_FOCUS, prefix_FOCUS] }
  - { name: seeded, from: selected, seedLists: training }
`;

export const FORMAT_2_SCENARIO: Scenario = {
  libraryPath: 'dist/api/index.js',
  files: {
    'table.csv': sliceRows(table, 0, 120),
    'rows.csv': sliceRows(table, 120),
    'commas.csv': toDecimalCommas(sliceRows(table, 0, 120)),
    'comma-rows.csv': toDecimalCommas(sliceRows(table, 120)),
    'three.csv': generateTableCsv({ rowCount: 120, numericCount: 4, categoricalCount: 2, classCount: 3 }),
    'regression.csv': sliceRows(regressionCsv, 0, 120),
    'regression-rows.csv': sliceRows(regressionCsv, 120),
    'weighted.csv': weightedCsv,
    'dated.csv': datedCsv,
    'grouped.csv': groupedCsv,
    'churn.csv': churn,
    'sparse.libsvm': libsvm.slice(0, 120).join(''),
    'sparse-rows.libsvm': libsvm.slice(120).join(''),
    'corpus.conll': corpus,
    'test.conll': documents.slice(-2).join(''),
    'story.txt': toPlainText(corpus),
    'words.txt': toWordList(corpus),
    'centroid.mjs': USER_LEARNER,
    'finished.yaml': formatExperiment(2),
    'interrupted.yaml': formatExperiment(3),
  },
  finished: {
    search: 'select table.csv --holdout 0.2',
    'corpus search': `select corpus.conll --features ${CORPUS_FEATURES.join()}`,
    rfe: 'select three.csv --search rfe',
    regression: 'select regression.csv --test regression-rows.csv',
    'row weights': 'select weighted.csv --weight weight',
    'time folds': 'select dated.csv --time day --holdout 0.2',
    'automatic threshold': 'evaluate churn.csv --threshold auto --metric f1',
    'class weights': 'select churn.csv --class-weight balanced --metric average-precision',
    nested: 'select table.csv --nested 2',
    "user's learner": 'select table.csv --learner ./centroid.mjs',
    'sparse table': 'select sparse.libsvm',
    'evaluation budget': 'select three.csv --search sffs --max-evaluations 8',
    tuning: 'tune three.csv --learner knn --grid k=1,3,5',
    'corpus with stages': `evaluate corpus.conll ${FEATURE_FLAGS} ${STAGE_FLAGS} --errors 2`,
    preset: 'evaluate corpus.conll --preset best --test test.conll',
  },
  interrupted: {
    search: (library, options) => library.select('table.csv', { ...options, seed: 3, holdout: 0.2 }),
    'k-NN search': (library, options) => library.select('three.csv', { ...options, learner: 'knn' }),
    'corpus search': (library, options) =>
      library.select('corpus.conll', { ...options, features: CORPUS_FEATURES, seed: 2 }),
    rfe: (library, options) => library.select('table.csv', { ...options, search: 'rfe', seed: 2 }),
    'floating search with groups': (library, options) =>
      library.select('grouped.csv', { ...options, search: 'sffs', metric: 'accuracy', group: 'site' }),
    regression: (library, options) => library.select('regression.csv', { ...options, seed: 2 }),
    'row weights': (library, options) =>
      library.select('weighted.csv', { ...options, weight: 'weight', seed: 2 }),
    'time folds': (library, options) => library.select('dated.csv', { ...options, time: 'day' }),
    'automatic threshold': (library, options) =>
      library.evaluate('churn.csv', { ...options, threshold: 'auto', holdout: 0.3 }),
    'fixed threshold': (library, options) =>
      library.evaluate('churn.csv', { ...options, threshold: 0.7, positive: 'stayed', metric: 'f1' }),
    'class weights': (library, options) =>
      library.select('churn.csv', { ...options, classWeight: 'balanced', metric: 'f1', seed: 2 }),
    nested: (library, options) => library.select('three.csv', { ...options, nested: 2 }),
    "user's learner": (library, options) =>
      library.select('three.csv', { ...options, learner: './centroid.mjs' }),
    'sparse table': (library, options) => library.select('sparse.libsvm', { ...options, seed: 2 }),
    tuning: (library, options) =>
      library.tune('table.csv', { ...options, learner: 'knn', grid: { k: [1, 3, 7] } }),
    experiment: (library, options) =>
      library.experiment('interrupted.yaml', { ...options, folds: undefined } as object),
  },
  models: {
    maxent: ['table.csv', 'rows.csv'],
    'maxent-three-classes': ['three.csv --set C=10', 'rows.csv'],
    'maxent-decimal-commas': ['commas.csv', 'comma-rows.csv'],
    'maxent-fixed-threshold': ['churn.csv --threshold 0.2', 'rows.csv'],
    'maxent-automatic-threshold': ['churn.csv --threshold auto --class-weight balanced', 'rows.csv'],
    'maxent-row-weights': ['weighted.csv --weight weight', 'rows.csv'],
    'maxent-sparse': ['sparse.libsvm', 'sparse-rows.libsvm'],
    ridge: ['regression.csv', 'regression-rows.csv'],
    knn: ['table.csv --learner knn --set k=3', 'rows.csv'],
    'knn-regression': ['regression.csv --learner knn --set k=5', 'regression-rows.csv'],
    'knn-sparse': ['sparse.libsvm --learner knn --set k=3', 'sparse-rows.libsvm'],
    'knn-tagger': [`corpus.conll ${FEATURE_FLAGS} --learner knn --set k=3`, 'test.conll'],
    'crf-lexicon': [
      'corpus.conll --learner crf --lexicon words.txt --features word_FOCUS,pos_*,lex_*',
      'story.txt',
    ],
    stages: [`corpus.conll ${FEATURE_FLAGS} ${STAGE_FLAGS}`, 'test.conll'],
    'preset-best': ['corpus.conll --preset best', 'story.txt'],
  },
};
