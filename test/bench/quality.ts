// The held-out AUC of the columns that `select` returns by default, compared with all columns, RFECV and L1. Each of
// three stratified splits holds out a third; scikit-learn's logistic regression is fitted on each method's columns.
import { join } from 'node:path';
import { formatTable } from '../../cli/format/table.ts';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { runCliJson } from '../support/cli.ts';
import { runPython } from '../support/peers.ts';
import { findPublicTables, SELECTION_PEER } from './public-tables.ts';
import type { Suite } from './suite.ts';

const TABLES =
  'adult credit.g ionosphere kr.vs.kp sick sonar spambase vehicle madelon colon prostate cnae9 basehock'.split(
    ' ',
  );
const SPLIT_COUNT = 3;

type ResultsByMethod = Record<string, [columnCount: number, auc: number]>;

// oxlint-disable-next-line require-yield -- The suite measures no times, and prints a separate table.
export const suite: Suite = async function* ({ tables, tempDirectory }) {
  const tableResults: [string, ResultsByMethod][] = [];
  for (const [name, path] of findPublicTables(tables, TABLES)) {
    runPython(SELECTION_PEER, { job: 'split', path, prefix: join(tempDirectory, name) });
    const selectedFeatures: (readonly string[])[] = [];
    for (const split of range(SPLIT_COUNT))
      selectedFeatures.push(
        (await runCliJson<RunResult>(tempDirectory, 'select', `${name}${split}.csv`)).features,
      );
    tableResults.push([
      name,
      runPython<ResultsByMethod>(SELECTION_PEER, {
        job: 'evaluate',
        path,
        selectedFeatures,
        peers: !process.env.FEATFARM_NO_PEERS,
      }),
    ]);
    console.error(JSON.stringify(tableResults.at(-1)));
  }
  if (tableResults.length === 0) return;
  const methods = Object.keys(tableResults[0][1]);
  const formatSummaryRow = (
    name: string,
    aggregate: (aucDifferences: number[], columnFractions: number[]) => number,
  ): string[] => [
    name,
    ...methods.map((method) =>
      aggregate(
        tableResults.map(([, results]) => results[method][1] - results.all[1]),
        tableResults.map(([, results]) => results[method][0] / results.all[0]).sort((a, b) => a - b),
      ).toFixed(4),
    ),
  ];
  console.log(
    formatTable(
      ['columns, held-out AUC', ...methods],
      [
        ...tableResults.map(([name, results]) => [
          name,
          ...methods.map((method) => `${results[method][0].toFixed(0)}, ${results[method][1].toFixed(3)}`),
        ]),
        formatSummaryRow('mean AUC difference from all', mean),
        formatSummaryRow('worst', (aucDifferences) => Math.min(...aucDifferences)),
        formatSummaryRow(
          'median fraction of columns',
          (_, columnFractions) =>
            (columnFractions[columnFractions.length >> 1] +
              columnFractions[(columnFractions.length - 1) >> 1]) /
            2,
        ),
      ],
    ),
  );
};
