import { CORPUS_READERS } from '../corpora/index.ts';
import type { Reader } from '../reader.ts';
import { arffReader } from '../tables/arff.ts';
import { DELIMITED_READERS } from '../tables/delimited.ts';
import { jsonReader } from '../tables/json.ts';
import { libsvmReader } from '../tables/libsvm.ts';
import { numpyReader } from '../tables/numpy.ts';
import { parquetReader } from '../tables/parquet.ts';
import { workbookReader } from '../tables/workbook.ts';

/** All readers. The first whose rule matches is used, so the more specific rules come first. */
export const READERS: Reader[] = [
  // Formats with a unique signature in the first bytes or lines.
  parquetReader,
  numpyReader,
  workbookReader,
  arffReader,
  libsvmReader,
  // Corpora precede the remaining table formats, since any corpus is also a valid table.
  ...CORPUS_READERS,
  jsonReader,
  ...DELIMITED_READERS,
];
