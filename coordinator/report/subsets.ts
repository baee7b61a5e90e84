// A run's cross-validated subsets, in the compact form that the page embeds.
import type { Settings } from '../../shared/learners/candidate.ts';
import { mean, standardError } from '../../shared/statistics/descriptive.ts';
import type { Database } from '../store/database.ts';
import { readBestEvaluations, type RunWithFeatures } from '../store/results.ts';
import type { SubsetRow, SubsetsFigure } from './figures.ts';
import { roundForEmbedding } from './rounding.ts';
import { formatSettingsList } from './settings.ts';

/** Beyond either limit, the page embeds only the best subsets. Together they keep it near 10 MB. */
const MAX_ROWS = 100_000;
const MAX_FEATURE_CELLS = 3_000_000;

/** For each feature, the number of `rows` that contain it. */
export function countFeatures(rows: readonly SubsetRow[], featureCount: number): Uint32Array {
  const counts = new Uint32Array(featureCount);
  for (const row of rows) for (const feature of row[3]) counts[feature]++;
  return counts;
}

export function readSubsets(db: Database, run: RunWithFeatures): SubsetsFigure {
  const { metric, featureNames: names } = run;
  const settingsIndexByJson = new Map<string, number>();
  const rows: SubsetRow[] = [];
  let cellCount = 0;
  for (const { columns: features, settings: settingsJson, foldScores } of readBestEvaluations(db, run, {
    top: MAX_ROWS,
  })) {
    const settingsIndex = settingsIndexByJson.getOrInsert(settingsJson, settingsIndexByJson.size);
    rows.push([
      roundForEmbedding(mean(foldScores)),
      roundForEmbedding(standardError(foldScores)),
      settingsIndex,
      features,
    ]);
    if ((cellCount += features.length) > MAX_FEATURE_CELLS) break;
  }
  const counts = countFeatures(rows, names.length);
  const isCommon = (feature: number): boolean => counts[feature] === rows.length;
  return {
    metric,
    settingsLabels: formatSettingsList(
      [...settingsIndexByJson.keys()].map((json) => JSON.parse(json) as Settings),
    ),
    commonFeatures: rows.at(0)?.[3].filter(isCommon) ?? [],
    rows: rows.map(([score, scoreError, settingsIndex, features]) => [
      score,
      scoreError,
      settingsIndex,
      features.filter((feature) => !isCommon(feature)),
    ]),
  };
}
