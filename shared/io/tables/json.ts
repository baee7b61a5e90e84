// JSON Lines with a record per line, or one JSON array of records.
import { InputError, getErrorMessage } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { readLines, readAllText, type Input } from '../input/input.ts';
import type { FileSample, TableReader } from '../reader.ts';
import { RecordColumns, type TableRecord } from './records.ts';
import { sliceIntoBatches, type Table } from './table.ts';

const RECORD_START = /^(\[\s*)?\{\s*"[^"]*"\s*:/;

interface RecordBatch {
  readonly records: TableRecord[];
  /** Line numbers or, for a JSON array, 1-based record numbers. */
  readonly lines: number[];
}

function parseJson(text: string, location: string): unknown {
  // Python writes a missing number as a bare NaN.
  const strictJson = text.includes('NaN')
    ? text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|NaN/g, (_, string?: string) => string ?? 'null')
    : text;
  try {
    return JSON.parse(strictJson);
  } catch (error) {
    throw new InputError(
      `${location}: expected JSON records, one per line or all in one array (${getErrorMessage(error)})`,
    );
  }
}

async function* readJsonLines(input: Input): AsyncGenerator<RecordBatch> {
  for await (const { firstLine, lines: texts } of readLines(input)) {
    const lines = texts.flatMap((text, index) => (text.trim() ? firstLine + index : []));
    yield {
      lines,
      records: lines.map(
        (line) => parseJson(texts[line - firstLine], `${input.path}:${line}`) as TableRecord,
      ),
    };
  }
}

async function readJsonArray(input: Input): Promise<RecordBatch[]> {
  const allRecords = parseJson(
    await readAllText(input, 'characters in a JSON array'),
    input.path,
  ) as TableRecord[];
  return Array.from(sliceIntoBatches(allRecords), ([records, line]) => ({
    records,
    lines: records.map((_, index) => line + index),
  }));
}

function getLeadingText({ lines }: FileSample): string {
  return lines
    .slice(0, 20)
    .map((line) => line.slice(0, 200))
    .join('\n')
    .trimStart();
}

async function openJsonTable(file: FileSample): Promise<Table> {
  const { input } = file;
  const arrayBatches = getLeadingText(file).startsWith('[') ? await readJsonArray(input) : undefined;
  const columns = new RecordColumns(input.path);
  let rowCount = 0;
  for await (const { records, lines } of arrayBatches ?? readJsonLines(input)) {
    records.forEach((record, index) => columns.addRecord(record, lines[index]));
    checkLimit('rows', (rowCount += records.length), input.path);
  }
  const description = columns.describe();
  if (columns.nestedKeys.size > 0 && (description.names.length < 2 || rowCount === 1)) {
    const remedy =
      "Save a flat record per row, as pandas' to_json(orient='records') does. For lists of tokens and tags, use --format jsonl-corpus.";
    throw new InputError(`${input.path} contains lists or objects, not scalar values. ${remedy}`);
  }
  return {
    ...description,
    formatName: arrayBatches ? 'JSON' : 'JSON Lines',
    async *readBatches() {
      for await (const { records, lines } of arrayBatches ?? readJsonLines(input))
        yield columns.createBatch(records, lines);
    },
  };
}

export const jsonReader: TableReader = {
  kind: 'table',
  format: 'jsonl',
  rule: {
    reason: 'it starts with a JSON object, or most of its lines do',
    matches: (file) =>
      RECORD_START.test(getLeadingText(file)) ||
      2 * file.lines.filter((line) => RECORD_START.test(line)).length > file.lines.length,
  },
  open: openJsonTable,
};
