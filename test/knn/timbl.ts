import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getFeatureNames, type Dataset } from '../../shared/data/dataset.ts';
import { writeInstances } from '../../shared/io/writers/instances.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { parseTimblOptions } from '../../shared/learners/knn/timbl-options.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { createCandidate } from './splits.ts';

export interface TimblRun {
  readonly classes: string[];
  /** Per test row, how many votes each class got. */
  readonly votes: Map<string, number>[];
  /** The time that TiMBL reports for the test rows alone. */
  readonly querySeconds: number;
}

function parseVotes(distribution = ''): Map<string, number> {
  const pairs = distribution.split(',').map((pair) => pair.trim().split(' '));
  return new Map(pairs.map(([name, votes]) => [name, Number(votes)]));
}

/** Writes the rows of `split` into `directory`, and returns a function that runs TiMBL on them. */
export async function createTimblRunner(
  split: TrainTestSplit,
  directory: string,
): Promise<(options: string) => TimblRun> {
  const [allPath, trainPath, testPath, outputPath] = ['all', 'train', 'test', 'output'].map((name) =>
    join(directory, name),
  );
  await writeInstances(split.data, getFeatureNames(split.data), allPath);
  const lines = readFileSync(allPath, 'utf8').split('\n');
  writeFileSync(trainPath, Array.from(split.train, (row) => `${lines[row]}\n`).join(''));
  writeFileSync(testPath, Array.from(split.test, (row) => `${lines[row]}\n`).join(''));
  return (options) => {
    const fileOptions = ['-F', 'Columns', '-f', trainPath, '-t', testPath, '-o', outputPath];
    const log = execFileSync('timbl', [...fileOptions, ...options.split(' ')], {
      encoding: 'utf8',
      stdio: 'pipe',
    });
    const outputLines = readFileSync(outputPath, 'utf8').trimEnd().split('\n');
    const fields = outputLines.map((line) => line.split(' ').slice(split.data.columns.length + 1));
    return {
      classes: fields.map(([name]) => name),
      votes: fields.map((rowFields) => parseVotes(/\{(.*)\}/.exec(rowFields.join(' '))?.[1])),
      querySeconds: Number(/Seconds taken: (\S+)/.exec(log)?.[1]),
    };
  };
}

/** The candidate that TiMBL's options describe. */
export function parseTimblCandidate(data: Dataset, options: string): LearnerCandidate {
  const names = getFeatureNames(data);
  const { settings, ignored } = parseTimblOptions(options, names);
  return createCandidate(
    data,
    settings,
    [...names.keys()].filter((index) => !ignored.includes(names[index])),
  );
}
