// Runs the benchmark suites and prints one table of ratios:
// npm run bench -- [--corpus DIRECTORY] [--tables DIRECTORY] [SUITE…]
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { formatTable } from '../../cli/format/table.ts';
import { requireKnownName } from '../../shared/text/names.ts';
import type { Comparison, Suite } from './suite.ts';

/** The suites that run by default compare featfarm with a peer; the others compare it with itself. */
const PEER_SUITES = ['maxent', 'knn', 'tables'];
const SUITE_DIRECTORY = new URL('.', import.meta.url);
/** The names of the files in this directory that export a `suite`. */
const SUITES = readdirSync(SUITE_DIRECTORY)
  .filter(
    (file) =>
      file.endsWith('.ts') &&
      /^export .*\bsuite\b/m.test(readFileSync(new URL(file, SUITE_DIRECTORY), 'utf8')),
  )
  .map((file) => file.slice(0, -'.ts'.length));

function formatRow({ job, peer, peerSeconds, featfarmSeconds, note = '' }: Comparison): string[] {
  const formatNumber = (value: number): string => (value < 100 ? value.toPrecision(3) : value.toFixed(0));
  return [
    job,
    peer,
    formatNumber(peerSeconds),
    formatNumber(featfarmSeconds),
    `${formatNumber(peerSeconds / featfarmSeconds)}×`,
    note,
  ];
}

const { values, positionals } = parseArgs({
  options: { corpus: { type: 'string' }, tables: { type: 'string' } },
  allowPositionals: true,
});
const suiteNames =
  positionals.length > 0 ? positionals.map((name) => requireKnownName('suite', name, SUITES)) : PEER_SUITES;
const corpus = values.corpus && resolve(values.corpus);
if (!corpus) console.error('Without --corpus DIRECTORY, the jobs on the Dutch corpus are skipped.');

const rows: string[][] = [];
for (const name of suiteNames) {
  const { suite } = (await import(`./${name}.ts`)) as { suite: Suite };
  const tempDirectory = mkdtempSync(join(tmpdir(), 'featfarm-bench-'));
  try {
    for await (const comparison of suite({
      corpus,
      tables: values.tables && resolve(values.tables),
      tempDirectory,
    })) {
      rows.push(formatRow(comparison));
      console.error(formatRow(comparison).join('  '));
    }
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}\n`);
console.log(formatTable(['job', 'peer', 'peer (s)', 'featfarm (s)', 'ratio', 'note'], rows));
