// Cached results and run ids are keyed by version, so results must not change while a version stays the same. The
// results of each version are recorded once, in versions/. After incrementing one, record it with FEATFARM_RECORD=1.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { computeHash } from '../../shared/data/pack.ts';

export function expectAsRecorded(name: string, version: number, values: readonly number[]): void {
  const path = `test/contracts/versions/${name}.json`;
  const actual = { version, digest: computeHash(values.map((value) => value.toPrecision(9)).join()) };
  const readRecord = () =>
    existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as typeof actual) : undefined;
  if (process.env.FEATFARM_RECORD && readRecord()?.version !== version)
    writeFileSync(path, `${JSON.stringify(actual, null, 2)}\n`);
  expect(readRecord()?.version, `Record the new version of ${name} with FEATFARM_RECORD=1`).toBe(version);
  expect(actual.digest, `The results of ${name} have changed: increment its version`).toBe(
    readRecord()?.digest,
  );
}
