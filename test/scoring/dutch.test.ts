// Checks on the Dutch CoNLL-2002 corpus. They run if FEATFARM_CORPUS names its directory.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listAllRows } from '../../shared/folds/units.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import { countEntities, getGold, sumTallies } from '../../shared/metrics/counts.ts';

const corpusDirectory = process.env.FEATFARM_CORPUS;

describe.runIf(corpusDirectory)(
  "table 4.1 of the thesis, whose instances include each document's mark",
  () => {
    it.each([
      ['ned.train', 287, 15_806, 202_931, 13_344],
      ['ned.testa', 74, 2895, 37_761, 2616],
      ['ned.testb', 119, 5195, 68_994, 3941],
    ])('%s has %i documents, %i sentences, %i instances and %i entities', async (file, ...expected) => {
      const { data } = await loadData(join(corpusDirectory!, file));
      const gold = getGold(data, listAllRows(data));
      const documentCount = new Set(data.groups).size;
      const [, entityCount] = sumTallies(countEntities(gold, gold.labels));
      expect([documentCount, data.sentences!.length - 1, data.rows + documentCount, entityCount]).toEqual(
        expected,
      );
    });
  },
);
