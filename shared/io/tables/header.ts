// Detects the table in a grid: skips any title, and detects whether there is a header.
import { InputError } from '../../errors.ts';
import { formatCountedNoun } from '../../text/format.ts';
import { findMode } from '../input/conll-lines.ts';
import {
  getTrimmedColumn,
  getUsedWidth,
  isNonBlank,
  isRepeatedHeader,
  readDataBatches,
  readHeadRows,
  type Grid,
  type Row,
} from './grid.ts';
import { isMissingNumber, isMostlyNumeric, isNumber } from './numbers.ts';
import { normalizeColumnNames, type Table, type TableOptions } from './table.ts';

/** Enough columns to detect a header, however wide the table is. */
const MAX_EXAMINED_COLUMNS = 200;

/** The first row that spans the table, unlike a title or a line such as "Exported, 3 May". */
function findFirstFullRow(head: readonly Row[]): number {
  const body = head.slice(Math.min(10, head.length >> 1));
  const width = findMode(body.map(getUsedWidth));
  const countNonBlank = ({ cells }: Row): number => cells.filter(isNonBlank).length;
  const typicalCount = findMode(body.map(countNonBlank));
  const spansTable = (row: Row): boolean =>
    countNonBlank(row) >= Math.min(2, typicalCount) &&
    2 * countNonBlank(row) > typicalCount &&
    (getUsedWidth(row) >= width || (width > 3 && countNonBlank(row) === width - 1));
  return Math.max(0, head.findIndex(spansTable));
}

/** Whether the last cell differs from all classes below it, each of which occurs more than once. */
function hasUnseenClass({ cells }: Row, rowsBelow: readonly Row[]): boolean {
  const columnIndex = getUsedWidth({ cells }) - 1;
  const classes = getTrimmedColumn(rowsBelow, columnIndex);
  const isRepeated = (value: string): boolean => classes.indexOf(value) !== classes.lastIndexOf(value);
  return classes.length > 0 && !classes.includes(cells[columnIndex].trim()) && classes.every(isRepeated);
}

/** A title can be as wide as the table. It is then detected by a blank line followed by an unambiguous header. */
function findHeaderAfterBlankLine(head: readonly Row[]): number {
  return head.slice(0, 10).findIndex((row, rowIndex) => {
    if (rowIndex === 0 || row.line === head[rowIndex - 1].line + 1) return false;
    const rowsBelow = head.slice(rowIndex + 1);
    const isName = (cell: string, column: number): boolean =>
      isNonBlank(cell) && !isNumber(cell.trim()) && !rowsBelow.some(({ cells }) => cells[column] === cell);
    return (
      row.cells.length > 1 &&
      row.cells.every(isName) &&
      !isRepeatedHeader(row, head[0]) &&
      hasUnseenClass(row, rowsBelow)
    );
  });
}

/** A header has text above numbers or, unless `expectsNoHeader`, values that the categories below it lack. */
function isLikelyHeader(row: Row, rowsBelow: readonly Row[], expectsNoHeader: boolean): boolean {
  const cells = row.cells.map((cell) => cell.trim());
  if (cells.length > 2 && cells.filter(isNonBlank).every((cell, columnIndex) => cell === String(columnIndex)))
    return true;
  let [numericColumnCount, seenValueCount, unseenValueCount] = [0, 0, 0];
  for (
    let columnIndex = Math.max(0, cells.length - MAX_EXAMINED_COLUMNS);
    columnIndex < cells.length;
    columnIndex++
  ) {
    const column = getTrimmedColumn(rowsBelow, columnIndex).filter((cell) => !isMissingNumber(cell));
    if (column.length === 0 || isMissingNumber(cells[columnIndex])) continue;
    if (isMostlyNumeric(column)) {
      if (!isNumber(cells[columnIndex]) && !column.includes(cells[columnIndex])) return true;
      numericColumnCount++;
    } else if (2 * new Set(column).size <= column.length) {
      if (column.includes(cells[columnIndex])) seenValueCount++;
      else unseenValueCount++;
    }
  }
  if (expectsNoHeader) return false;
  if (seenValueCount < 3 && hasUnseenClass(row, rowsBelow)) return true;
  return seenValueCount + unseenValueCount > 0 ? unseenValueCount > seenValueCount : numericColumnCount === 0;
}

function hasHeader(
  head: readonly Row[],
  startIndex: number,
  { header, columns, trainingSchema }: TableOptions,
): boolean {
  if (header !== undefined) return header;
  const row = head[startIndex];
  const expectedNames = new Set(trainingSchema?.columns ?? columns);
  const matchCount = row.cells.filter((cell) => expectedNames.has(cell.trim())).length;
  if (expectedNames.size > 0 && 2 * matchCount >= Math.min(expectedNames.size, row.cells.length)) return true;
  // Files that are concatenated repeat their header, which would make its names look like values.
  const rowsBelow = head.slice(startIndex + 1).filter((otherRow) => !isRepeatedHeader(otherRow, row));
  if (rowsBelow.length === 0) return expectedNames.size === 0 || matchCount > 0;
  return isLikelyHeader(row, rowsBelow, trainingSchema?.file.header === false);
}

/** A file without a header has the training data's columns, with or without the target. */
function getDefaultNames(
  path: string,
  columnCount: number,
  trainingSchema: TableOptions['trainingSchema'],
): readonly string[] {
  if (!trainingSchema) return Array.from({ length: columnCount }, () => '');
  if (columnCount === trainingSchema.columns.length) return trainingSchema.columns;
  if (columnCount === trainingSchema.columns.length - 1)
    return trainingSchema.columns.filter((name) => name !== trainingSchema.target);
  throw new InputError(
    `${path} has no header and ${columnCount} columns; the training data has ${trainingSchema.columns.length}`,
  );
}

/** If `--columns` renamed the training file's columns, a file with the same header is renamed too. */
function renameHeaderCells(
  cells: readonly string[],
  trainingSchema: TableOptions['trainingSchema'],
): readonly string[] {
  const newNames = new Map(
    trainingSchema?.layout.header?.map((name, columnIndex) => [name, trainingSchema.columns[columnIndex]]),
  );
  const isRenamed = (cell: string): boolean => newNames.has(cell.trim());
  return cells.every(isRenamed) ? cells.map((cell) => newNames.get(cell.trim())!) : cells;
}

/** R's write.table omits the header cell of the row-name column. */
function addRowNameHeader(head: readonly Row[]): readonly Row[] {
  const [{ line, cells }, ...body] = head;
  const width = cells.length + 1;
  const hasRowNames =
    cells.length > 1 &&
    body.length > 1 &&
    body.every((row) => row.cells.length === width) &&
    body.some((row) => getUsedWidth(row) === width) &&
    cells.every((cell) => isNonBlank(cell) && !isNumber(cell.trim())) &&
    new Set(getTrimmedColumn(body, 0)).size === body.length &&
    !isLikelyHeader(body[0], body.slice(1), true) &&
    !hasUnseenClass(body[0], body.slice(1));
  return hasRowNames ? [{ line, cells: ['', ...cells] }, ...body] : head;
}

/** A second header row has text above numeric columns, no numbers, and none of the categories below it. */
function isHeaderContinuation(row: Row | undefined, rowsBelow: readonly Row[]): boolean {
  if (!row || rowsBelow.length < 3) return false;
  let textAboveNumbersCount = 0;
  for (
    let columnIndex = Math.max(0, row.cells.length - MAX_EXAMINED_COLUMNS);
    columnIndex < row.cells.length;
    columnIndex++
  ) {
    const cell = row.cells[columnIndex].trim();
    if (isMissingNumber(cell)) continue;
    const column = getTrimmedColumn(rowsBelow, columnIndex).filter((cell) => !isMissingNumber(cell));
    if (isNumber(cell) || column.includes(cell)) return false;
    if (column.length > 0 && column.every(isNumber)) textAboveNumbersCount++;
  }
  return textAboveNumbersCount > 0;
}

/** Of two header rows, the second has the names if the first only numbers or groups the columns; otherwise, units. */
function hasNamesInSecondRow(firstRow: Row, secondRow: Row, { trainingSchema }: TableOptions): boolean {
  const hasDistinctNames = ({ cells }: Row): boolean =>
    new Set(cells.filter(isNonBlank)).size === cells.length;
  const expectedNames = new Set(trainingSchema?.columns);
  const countMatches = ({ cells }: Row): number =>
    cells.filter((cell) => expectedNames.has(cell.trim())).length;
  if (trainingSchema) return countMatches(secondRow) > countMatches(firstRow);
  const genericNames = firstRow.cells.filter((cell) =>
    /^\s*(\p{L}\d*|\d+|(col(umn)?|var|field)\W?\d+)?\s*$/iu.test(cell),
  );
  const isGrouped = !hasDistinctNames({ ...firstRow, cells: firstRow.cells.slice(1) });
  const isNamed =
    hasDistinctNames({ ...secondRow, cells: secondRow.cells.slice(1) }) &&
    !secondRow.cells.some((cell) => /^\s*[[(]/.test(cell));
  return (
    isNamed &&
    (isGrouped || (genericNames.length === firstRow.cells.length && /\d/.test(genericNames.join())))
  );
}

interface HeaderLayout {
  readonly header?: Row;
  /** The indices in `head` of the table's first row and of its first data row. */
  readonly startIndex: number;
  readonly bodyIndex: number;
  /** The line of a header row that is not used. */
  readonly unusedLine?: number;
}

function detectHeaderLayout(head: readonly Row[], options: TableOptions): HeaderLayout {
  const fullRowIndex = Math.max(
    findFirstFullRow(head),
    options.header === false ? 0 : findHeaderAfterBlankLine(head),
  );
  const [firstRow, secondRow] = [head[fullRowIndex], head[fullRowIndex + 1]];
  if (hasHeader(head, fullRowIndex, options)) {
    const rowsBelow = head.slice(fullRowIndex + 2).filter((row) => !isRepeatedHeader(row, firstRow));
    if (!isHeaderContinuation(secondRow, rowsBelow))
      return { header: firstRow, startIndex: fullRowIndex, bodyIndex: fullRowIndex + 1 };
    const [header, unusedRow] = hasNamesInSecondRow(firstRow, secondRow, options)
      ? [secondRow, firstRow]
      : [firstRow, secondRow];
    // A blank name is taken from the other row, as for a column without a group.
    const cells = header.cells.map((cell, columnIndex) =>
      isNonBlank(cell) ? cell : (unusedRow.cells[columnIndex] ?? ''),
    );
    return {
      header: { ...header, cells },
      startIndex: fullRowIndex,
      bodyIndex: fullRowIndex + 2,
      unusedLine: unusedRow.line,
    };
  }
  // Without a header, a row with many missing values may come first.
  const isDataRow = ({ cells }: Row): boolean =>
    cells.length === firstRow.cells.length && cells.filter(isNonBlank).length > 1;
  const startIndex = head.findIndex((row, rowIndex) => rowIndex === fullRowIndex || isDataRow(row));
  return { startIndex, bodyIndex: startIndex };
}

export async function detectTable(grid: Grid, options: TableOptions): Promise<Table> {
  const { path } = grid;
  const rows = await readHeadRows(grid);
  if (rows.length === 0) throw new InputError(`${path} is empty`);
  const head = options.header === false ? rows : addRowNameHeader(rows);
  const { header, startIndex, unusedLine, ...layout } = detectHeaderLayout(head, options);
  const body = head.slice(layout.bodyIndex).filter((row) => !header || !isRepeatedHeader(row, header));

  const cellCount = header?.cells.length ?? findMode(body.map(({ cells }) => cells.length));
  const width = Math.min(cellCount, Math.max(...head.slice(startIndex).map(getUsedWidth)));
  const headerCells = header?.cells.slice(0, width);
  const { trainingSchema, columns } = options;
  const names =
    columns ??
    (headerCells
      ? renameHeaderCells(headerCells, trainingSchema)
      : getDefaultNames(path, width, trainingSchema));
  if (names.length !== width) throw new InputError(`--columns needs ${width} names for ${path}`);
  const { line } = head[startIndex];
  const skipWarnings = [
    startIndex > 0 &&
      `Skipped ${formatCountedNoun(startIndex, 'line')} above the table, which starts on line ${line}.`,
    unusedLine !== undefined && `The header has two rows; skipped line ${unusedLine}.`,
  ].flatMap((message) => (message ? { code: 'skipped-lines', message } : []));
  const firstLine = header ? head[layout.bodyIndex - 1].line + 1 : line;
  return {
    ...grid,
    names: normalizeColumnNames(path, header?.line ?? line, names),
    isHeaderless: !header,
    replacedHeader: columns && headerCells?.map((name) => name.trim()),
    warnings: [...(grid.warnings ?? []), ...skipWarnings],
    sampleColumn: (columnIndex) => getTrimmedColumn(body, columnIndex),
    readBatches: () => readDataBatches(grid, firstLine, width, header),
  };
}
