// Times each command on inputs of different shapes. After `npm run build`: node test/bench/commands.ts [CORPUS]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { evaluate } from '../../api/index.ts';
import { formatTable } from '../../cli/format/table.ts';
import { runCli, runCliJson, writeTestFile } from '../support/cli.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import { REMOTE_FLAGS } from './farm-processes.ts';
import { measureWallTime } from './timing.ts';

const CORPUS_FEATURES = ['word_*', 'pos_*', '*_FOCUS'];

/**
 * Returns the jobs for one input, in execution order. Each job that scores uses a separate store, so nothing is cached.
 */
function createJobs(
  directory: string,
  dataPath: string,
  features: string[],
): Record<string, () => Promise<unknown>> {
  const runCommand = async (...args: string[]): Promise<void> => {
    const { status, stderr } = await runCli(directory, ...args);
    if (status !== 0) throw new Error(stderr);
  };
  const subsetArgs = [dataPath, `--features=${features.join()}`];
  return {
    evaluate: () => runCommand('evaluate', ...subsetArgs),
    library: () => evaluate(dataPath, { features, db: join(directory, 'library.db') }),
    remote: () =>
      Promise.all([
        runCliJson(directory, 'evaluate', ...subsetArgs, '--db=remote.db', ...REMOTE_FLAGS),
        runCommand('worker', '--join=join.json'),
      ]),
    resume: () => runCommand('resume'),
    report: () => runCommand('report', '--out=report.html'),
    features: () => runCommand('features', ...subsetArgs, '--out=instances'),
    train: () => runCommand('train', ...subsetArgs, '--model=model'),
    predict: () => runCommand('predict', dataPath, '--model=model'),
  };
}

function* generateInputs(corpus?: string): Generator<[name: string, text: string, features: string[]]> {
  yield ['table, 200 × 8', generateTableCsv({ rowCount: 200 }), ['*']];
  yield ['table, 500 × 20,000', generateTableCsv({ rowCount: 500, numericCount: 20_000 }), ['*']];
  yield [
    'corpus of 45 tags, 100,000 tokens',
    generateCorpusText({ tokenCount: 100_000, tagCount: 45, hasEntities: false }),
    CORPUS_FEATURES,
  ];
  if (!corpus) return;
  const dutchText = readFileSync(join(corpus, 'ned.train'), 'latin1');
  yield ['ned.train', dutchText, CORPUS_FEATURES];
  yield ['ned.train repeated ten times', dutchText.repeat(10), CORPUS_FEATURES];
}

const rows: string[][] = [];
let header: string[] = [];
for (const [name, text, features] of generateInputs(process.argv[2])) {
  const directory = mkdtempSync(join(tmpdir(), 'featfarm-bench-'));
  try {
    const jobs = createJobs(
      directory,
      writeTestFile(directory, 'data', Buffer.from(text, 'latin1')),
      features,
    );
    header = ['seconds', ...Object.keys(jobs)];
    const row = [name];
    for (const job of Object.values(jobs)) row.push((await measureWallTime(job))[1].toFixed(2));
    console.error(row.join('  '));
    rows.push(row);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
console.log(formatTable(header, rows));
