// The runs and models of commit 6d8b33f.
import { generateCorpusText, generateTableCsv } from '../../support/synthetic.ts';
import { sliceRows, toDecimalCommas, toPlainText, toWordList, type Scenario } from './scenario.ts';

const FEATURE_FLAGS = '--features word_FOCUS,suffix_FOCUS,firstCap_FOCUS';
const STAGE_FLAGS = '--seed-lists training --task predicted-chunks --stack --rules dutch';

const table = generateTableCsv({
  rowCount: 150,
  numericCount: 4,
  categoricalCount: 2,
  missingFraction: 0.03,
  noiseStandardDeviation: 1,
});
// The class that sorts last, which that release treats as positive, is the majority class.
const churn = table.replace(/k\d$/gm, (name, offset: number) =>
  name === 'k0' && offset % 3 ? 'churned' : 'stayed',
);
const corpus = generateCorpusText({ tokenCount: 700, tagCount: 5 });

const formatExperiment = (seed: number): string => `train: corpus.conll
defaults: { folds: 3, holdout: 0.3, seed: ${seed} }
stages:
  - { name: selected, command: select, features: [firstCap_FOCUS, suffix_FOCUS, prefix_FOCUS] }
  - { name: seeded, from: selected, seedLists: training }
`;

export const FORMAT_1_SCENARIO: Scenario = {
  libraryPath: 'dist/cli/index.js',
  files: {
    'table.csv': sliceRows(table, 0, 120),
    'rows.csv': sliceRows(table, 120),
    'commas.csv': toDecimalCommas(sliceRows(table, 0, 120)),
    'comma-rows.csv': toDecimalCommas(sliceRows(table, 120)),
    'three.csv': generateTableCsv({ rowCount: 120, numericCount: 4, categoricalCount: 2, classCount: 3 }),
    'churn.csv': churn,
    'corpus.conll': corpus,
    'test.conll': generateCorpusText({ tokenCount: 100, tagCount: 5, seed: 2 }),
    'story.txt': toPlainText(corpus),
    'words.txt': toWordList(corpus),
    'finished.yaml': formatExperiment(2),
    'interrupted.yaml': formatExperiment(3),
  },
  finished: {
    search: 'select table.csv --holdout 0.2',
    'backward search by a loss': 'select table.csv --search sbfs --metric log-loss --nested 2',
    'time-budgeted search': 'select table.csv --seed 2 --max-time 0.001s',
    'k-NN race': 'select three.csv --learner knn --race',
    'genetic search': 'select three.csv --search genetic --population 6 --generations 2 --grid C=0.1,1',
    tuning: 'tune three.csv --learner knn --grid k=1,3,5',
    'two-class f1': 'evaluate churn.csv --metric f1',
    'evaluation on a test file': 'evaluate table.csv --test rows.csv',
    'corpus with stages': `evaluate corpus.conll ${FEATURE_FLAGS} ${STAGE_FLAGS} --errors 2`,
    ceiling: `evaluate corpus.conll ${FEATURE_FLAGS} --task perfect-chunks`,
  },
  interrupted: {
    search: (library, options) => library.select('table.csv', { ...options, seed: 3 }),
    'two-class f1': (library, options) => library.select('churn.csv', { ...options, metric: 'f1', seed: 2 }),
    'k-NN search': (library, options) =>
      library.select('three.csv', { ...options, learner: 'knn', holdout: 0.2 }),
    'time-budgeted search': (library, options) =>
      library.select('three.csv', { ...options, maxSeconds: 3600, seed: 2 }),
    tuning: (library, options) =>
      library.tune('table.csv', { ...options, learner: 'knn', grid: { k: [1, 3, 7] } }),
    'corpus with stages': (library, options) =>
      library.select('corpus.conll', {
        ...options,
        features: ['suffix_FOCUS', 'firstCap_FOCUS'],
        stack: 'predicted',
      }),
    experiment: (library, options) =>
      library.experiment('interrupted.yaml', { ...options, folds: undefined } as object),
  },
  models: {
    maxent: ['table.csv', 'rows.csv'],
    'maxent-three-classes': ['three.csv --set C=10', 'rows.csv'],
    'maxent-decimal-commas': ['commas.csv', 'comma-rows.csv'],
    'maxent-churn': ['churn.csv --features n0,n1,c0', 'rows.csv'],
    knn: ['table.csv --learner knn', 'rows.csv'],
    'knn-jeffrey': ['three.csv --learner knn --set k=5,metric=jeffrey,voting=inverse-distance', 'rows.csv'],
    'knn-cosine': ['three.csv --learner knn --features n? --set k=3,metric=cosine', 'rows.csv'],
    'knn-igtree': ['three.csv --learner knn --set algorithm=igtree', 'rows.csv'],
    'maxent-viterbi': [`corpus.conll ${FEATURE_FLAGS} --set decode=viterbi`, 'test.conll'],
    'knn-tagger': [`corpus.conll ${FEATURE_FLAGS} --learner knn --set k=3`, 'test.conll'],
    'crf-lexicon': [
      'corpus.conll --learner crf --lexicon words.txt --features word_FOCUS,pos_*,lex_*',
      'story.txt',
    ],
    chunker: [`corpus.conll ${FEATURE_FLAGS} --task chunking`, 'test.conll'],
    stages: [`corpus.conll ${FEATURE_FLAGS} ${STAGE_FLAGS}`, 'test.conll'],
    'preset-best': ['corpus.conll --preset best', 'story.txt'],
  },
};
