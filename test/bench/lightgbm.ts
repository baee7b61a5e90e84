// End-to-end process time of feature selection for LightGBM. Both sides use the same folds and two cores.
import { join } from 'node:path';
import { select, type RunResult } from '../../api/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { runCliJson } from '../support/cli.ts';
import { PYTHON, runPython } from '../support/peers.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const [CORE_COUNT, MAX_FEATURES, FOLD_COUNT] = [2, 8, 5];
const LEARNER = 'python:lightgbm.LGBMClassifier';
const SETTINGS = { n_estimators: 50, num_leaves: 15 };

interface SplitPaths {
  readonly train: string;
  readonly test: string;
}

function callPeer<Result>(action: string, request: object): Result {
  return runPython<Result>('test/bench/lightgbm_peer.py', { action, ...request });
}

function timeSelect({ train }: SplitPaths, ...extraFlags: string[]): Promise<[RunResult, number]> {
  const learnerFlags = ['--learner', LEARNER, '--python', PYTHON, '--set', JSON.stringify(SETTINGS)];
  const flags = [
    '--target=y',
    '--fold-column=fold',
    `--threads=${CORE_COUNT}`,
    `--db=${train}.db`,
    ...extraFlags,
  ];
  return measureWallTime(() => runCliJson<RunResult>('.', 'select', train, ...learnerFlags, ...flags));
}

async function compareWithMlxtend(name: string, paths: SplitPaths): Promise<Comparison> {
  const [peerFeatures, peerSeconds] = await measureWallTime(() =>
    callPeer<string[]>('select_features', { train: paths.train, size: MAX_FEATURES, jobs: CORE_COUNT }),
  );
  const [{ features }, featfarmSeconds] = await timeSelect(paths, `--max-features=${MAX_FEATURES}`);
  const [featfarmAuc, peerAuc] = callPeer<number[]>('compute_held_out_aucs', {
    ...paths,
    subsets: [features, peerFeatures],
  });
  return {
    job: `Default search, LightGBM, ${name}, at most ${MAX_FEATURES} features`,
    peer: 'mlxtend, floating',
    peerSeconds,
    featfarmSeconds,
    note: `held-out AUC ${featfarmAuc.toFixed(4)} with ${features.length} features, peer ${peerAuc.toFixed(4)}`,
  };
}

/** A floating search would take hours here, so the peer is one cross-validation of all columns. */
async function compareWithoutSizeLimit(name: string, paths: SplitPaths): Promise<Comparison> {
  const [{ features }, featfarmSeconds] = await timeSelect(paths);
  const allFeatures = range(500).map((index) => `x${index}`);
  const [featfarmAuc, peerAuc] = callPeer<number[]>('compute_held_out_aucs', {
    ...paths,
    subsets: [features, allFeatures],
  });
  return {
    job: `Default search, LightGBM, ${name}`,
    peer: 'one cross-validation of all columns',
    peerSeconds: callPeer<number>('time_cross_validation', { train: paths.train, subsets: [allFeatures] }),
    featfarmSeconds,
    note: `held-out AUC ${featfarmAuc.toFixed(4)} with ${features.length} features, ${peerAuc.toFixed(4)} with all`,
  };
}

/** Compares the fits of a forward search, from its first step to its last, with the same fits in a Python loop. */
async function compareFitOverhead(name: string, { train }: SplitPaths): Promise<Comparison> {
  const pool = range(12).map((index) => `x${45 + index}`);
  const steps: { features: readonly string[]; seconds: number }[] = [];
  await select(train, {
    ...{ learner: LEARNER, python: PYTHON, settings: SETTINGS, target: 'y', foldColumn: 'fold' },
    ...{ search: 'sfs', features: pool, maxFeatures: 6, threads: 1, db: `${train}.fits.db` },
    onProgress: (event) => {
      if (event.type === 'step' && event.step.action === 'add')
        steps.push({ features: event.step.features, seconds: performance.now() / 1000 });
    },
  });
  const subsets = steps
    .slice(0, -1)
    .flatMap(({ features }) =>
      pool.flatMap((addedFeature) => (features.includes(addedFeature) ? [] : [[...features, addedFeature]])),
    );
  return {
    job: `${subsets.length * FOLD_COUNT} LightGBM fits through the farm, ${name}, one thread`,
    peer: 'a loop in Python',
    peerSeconds: callPeer<number>('time_cross_validation', { train, subsets }),
    featfarmSeconds: steps.at(-1)!.seconds - steps[0].seconds,
  };
}

export const suite: Suite = async function* ({ tables, tempDirectory }) {
  if (!tables) return;
  const [spambase, sick, madelon] = ['spambase.arff', 'sick.arff', 'madelon.csv'].map((file) => {
    const paths = {
      train: join(tempDirectory, `${file}-train.csv`),
      test: join(tempDirectory, `${file}-test.csv`),
    };
    callPeer('prepare_split', { source: join(tables, `${file}.gz`), ...paths });
    return paths;
  });
  yield compareFitOverhead('spambase', spambase);
  yield compareWithMlxtend('spambase', spambase);
  yield compareWithMlxtend('sick', sick);
  yield compareWithoutSizeLimit('madelon', madelon);
};
