// The files that a run writes when it finishes: `--predictions` and `--out`.
import type { Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction, requireNumbers, type Prediction } from '../../shared/data/prediction.ts';
import type { Source } from '../../shared/data/source.ts';
import { getAttributeColumn } from '../../shared/features/window.ts';
import { checkNotAnInput, writeAtomically } from '../../shared/io/output/atomic.ts';
import { writeReduced } from '../../shared/io/writers/reduced.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import type { RunResult } from '../assessment/result.ts';
import { findTestRows, type FoldEvaluation } from '../evaluation/fold.ts';
import { getFileStamp, type Origin } from '../planning/origin.ts';
import type { Session } from './attempt.ts';

const CHUNK_LENGTH = 2 ** 16;

/** The actual value of `row`, any probabilities in `classOrder`, and entry `index` of `prediction`. */
function formatCells(
  { target }: Dataset,
  row: number,
  prediction: Prediction,
  index: number,
  classOrder: readonly number[],
): unknown[] {
  if (target.kind === 'numeric') return [target.numbers[row], requireNumbers(prediction)[index]];
  const { labels, probabilities } = requireClassPrediction(prediction);
  const formatClass = (code: number): string => target.values[code].replace(/[\t\r\n]+/g, ' ');
  const probabilityCells = probabilities
    ? classOrder.map(
        (code) => `${formatClass(code)}=${Number(probabilities[index * target.size + code].toPrecision(6))}`,
      )
    : [];
  return [formatClass(target.codes[row]), ...probabilityCells, formatClass(labels[index])];
}

/**
 * A corpus is written as CoNLL, with a blank line between sentences. A table is tab-separated, with each row's number
 * in its source file. That file starts at `firstRow` of the dataset.
 */
function* formatPredictions(
  evaluations: readonly FoldEvaluation[],
  firstRow: number,
  { gaps }: Origin,
): Generator<string> {
  const { data } = evaluations[0].fold;
  const [foldByRow, indexByRow] = [new Int32Array(data.rows).fill(-1), new Uint32Array(data.rows)];
  evaluations.forEach(({ fold }, foldIndex) =>
    findTestRows(fold).forEach((row, index) => ([foldByRow[row], indexByRow[row]] = [foldIndex, index])),
  );
  const classes = data.target.kind === 'symbolic' ? data.target.values : [];
  const classOrder = range(classes.length).sort((a, b) => (classes[a] < classes[b] ? -1 : 1));
  const words = data.sentences && getAttributeColumn(data, 'word');
  const [sentenceStarts, rowNumbersAfterGaps] = [new Set(data.sentences), new Map(gaps)];
  let [chunk, isFirstLine] = ['', true];
  for (let row = firstRow, rowNumber = 0; row < data.rows; row++) {
    rowNumber = rowNumbersAfterGaps.get(row - firstRow) ?? rowNumber + 1;
    if (foldByRow[row] < 0) continue;
    if (sentenceStarts.has(row) && !isFirstLine) chunk += '\n';
    isFirstLine = false;
    const cells = formatCells(
      data,
      row,
      evaluations[foldByRow[row]].prediction!,
      indexByRow[row],
      classOrder,
    );
    chunk += `${[words ? words.values[words.codes[row]] : rowNumber, ...cells].join(words ? ' ' : '\t')}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

export async function writeOutputs(
  session: Session,
  origin: Origin,
  result: RunResult,
  evaluations?: readonly FoldEvaluation[],
  inMemorySource?: Source,
): Promise<void> {
  const { predictions, reduced, schema } = origin;
  const storePath = session.connection.path;
  if (predictions !== undefined) {
    const firstRow = result.test?.kind === 'test' ? result.rows : 0;
    await writeAtomically(predictions, formatPredictions(evaluations!, firstRow, origin), [storePath]);
  }
  if (!reduced) return;
  const { from, stamp, to } = reduced;
  const source = from === undefined ? inMemorySource : getFileStamp(from) === stamp ? from : undefined;
  if (source === undefined) {
    const note = `${to} was not written: the table is no longer as it was when the run began`;
    return session.emit({ type: 'data', summary: [], notes: [note] });
  }
  await checkNotAnInput(to, [storePath]);
  await writeReduced(source, schema, result.features, to);
}
