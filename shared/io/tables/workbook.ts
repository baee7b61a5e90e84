// Excel workbooks.
import type { Cell } from '../../data/source.ts';
import { formatTruncatedList, quoteValue } from '../../text/format.ts';
import { requireKnownName } from '../../text/names.ts';
import { bufferChunks, wrapReadError, type Input } from '../input/input.ts';
import type { TableReader } from '../reader.ts';
import type { Grid, Row } from './grid.ts';
import { detectTable } from './header.ts';
import { formatCell, sliceIntoBatches, type TableOptions } from './table.ts';
import {
  correctTimestamps,
  fillMergedRanges,
  findUncalculatedColumns,
  readSheetMetadata,
  type SheetMetadata,
} from './workbook-xml.ts';

interface Sheet extends SheetMetadata {
  readonly name: string;
  readonly data: Cell[][];
}

const UNCALCULATED_MESSAGE =
  'its formulas were never calculated. Open the workbook in a spreadsheet and save it, or exclude the column with --ignore.';

async function readSheets(input: Input): Promise<Sheet[]> {
  const archive = new Uint8Array(Buffer.concat(await bufferChunks(input.path, input.readBytes())));
  const metadata = await readSheetMetadata(input.path, archive);
  const { default: readWorkbook } = await import('read-excel-file/universal');
  const sheets = await readWorkbook(archive.buffer, { trim: false });
  if (sheets.length === 0 || sheets.length !== metadata.length) throw new Error('its sheet list is corrupt');
  // `data` is undefined for a chart sheet, despite its declared type.
  return sheets.map(({ sheet, data }, index) => ({ ...metadata[index], name: sheet, data: data ?? [] }));
}

function countVisibleCells({ data, isHidden }: Sheet): number {
  return isHidden ? 0 : data.length * (data[0]?.length ?? 0);
}

/**
 * By default, the training data's sheet, or else the first visible one with at least a quarter of the largest's cells.
 */
function chooseSheet(sheets: readonly Sheet[], { sheet, trainingSchema }: TableOptions): Sheet {
  const names = sheets.map(({ name }) => name);
  if (sheet !== undefined) return sheets[names.indexOf(requireKnownName('sheet', sheet, names))];
  const maxCellCount = Math.max(...sheets.map(countVisibleCells));
  const trainingSheet = sheets.find(
    (sheet) => sheet.name === trainingSchema?.layout.sheet && countVisibleCells(sheet) > 0,
  );
  return trainingSheet ?? sheets.find((sheet) => 4 * countVisibleCells(sheet) >= maxCellCount)!;
}

async function openWorkbookGrid(input: Input, options: TableOptions): Promise<Grid> {
  const sheets = await wrapReadError(input.path, '.xlsx workbook', () => readSheets(input));
  const selectedSheet = chooseSheet(sheets, options);
  const { name, data } = selectedSheet;
  correctTimestamps(data, selectedSheet);
  fillMergedRanges(data, selectedSheet);
  const otherSheetNames = sheets
    .filter((sheet) => sheet.name !== name && countVisibleCells(sheet) > 0)
    .map(({ name }) => quoteValue(name));
  const message = `Read sheet ${quoteValue(name)}, not ${formatTruncatedList(otherSheetNames)}; --sheet selects another.`;
  return {
    path: input.path,
    formatName: 'workbook',
    sheet: name,
    warnings:
      options.sheet === undefined && otherSheetNames.length > 0 ? [{ code: 'other-sheets', message }] : [],
    columnErrors: new Map(
      findUncalculatedColumns(selectedSheet).map((columnIndex) => [columnIndex, UNCALCULATED_MESSAGE]),
    ),
    *readRows(): Generator<Row[]> {
      for (const [batch, line] of sliceIntoBatches(data))
        yield batch.map((typedCells, index) => ({
          line: line + index,
          cells: typedCells.map(formatCell),
          typedCells,
        }));
    },
  };
}

export const workbookReader: TableReader = {
  kind: 'table',
  format: 'xlsx',
  isBinary: true,
  rule: { reason: 'it is a zip archive', matches: ({ magic }) => magic.startsWith('PK\x03\x04') },
  open: async ({ input }, options) => detectTable(await openWorkbookGrid(input, options), options),
};
