// What read-excel-file does not report: hidden sheets, merged ranges, formulas and exact times.
import type { Parser } from 'saxen';
import type { Cell } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { formatTruncatedList } from '../../text/format.ts';

type Attributes = Partial<Record<string, string>>;

interface Formula {
  readonly column: number;
  /** Whether the cell stores a result. An empty string is a result. */
  hasResult: boolean;
  isZero: boolean;
}

export interface SheetMetadata {
  readonly isHidden: boolean;
  /** Such as `B2:D4`. */
  readonly mergedRanges: string[];
  readonly formulas: Formula[];
  /** The cells that store a number, which for a date counts days, as parallel arrays. */
  readonly numericCells: { readonly rows: number[]; readonly columns: number[]; readonly values: number[] };
}

const MS_PER_DAY = 86_400_000;
/** Smaller day numbers are durations or times of day; as dates they would be before 1910. */
const MIN_DATE_SERIAL = 3653;

/** The zero-based indices of a cell address such as `B7`. */
function parseAddress(address: string): { row: number; column: number } {
  let [column, offset] = [0, 0];
  for (; address.charCodeAt(offset) > 64; offset++) column = 26 * column + address.charCodeAt(offset) - 64;
  return { row: Number(address.slice(offset)) - 1, column: column - 1 };
}

function stripNamespace(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** The attributes of each element named `tagName`, without their namespace prefixes. */
function findElements(parser: Parser, xml: string, tagName: string): Attributes[] {
  const elements: Attributes[] = [];
  parser.on('openTag', (name, getAttributes, decodeEntities) => {
    if (stripNamespace(name) !== tagName) return;
    const entries = Object.entries(getAttributes());
    elements.push(
      Object.fromEntries(entries.map(([key, value = '']) => [stripNamespace(key), decodeEntities(value)])),
    );
  });
  parser.parse(xml);
  return elements;
}

/** `xml` is empty for a chart sheet. */
function parseSheet(parser: Parser, path: string, xml: string): Omit<SheetMetadata, 'isHidden'> {
  const mergedRanges: string[] = [];
  const formulas: Formula[] = [];
  const numericCells: SheetMetadata['numericCells'] = { rows: [], columns: [], values: [] };
  let [rowCount, columnCount] = [0, 0];
  let cell: { row: number; column: number; type: string; formula?: Formula } | undefined;
  let isInValue = false;
  parser.on('openTag', (qualifiedName, getAttributes, _, isSelfClosing) => {
    const name = stripNamespace(qualifiedName);
    isInValue = name === 'v';
    if (name === 'c' && !isSelfClosing) {
      const { r: address = 'A1', t: type = 'n' } = getAttributes();
      const { row, column } = parseAddress(address);
      cell = { row, column, type };
      if (row >= rowCount) rowCount = row + 1;
      if (column >= columnCount) columnCount = column + 1;
    } else if (name === 'f' && cell) {
      cell.formula = { column: cell.column, hasResult: cell.type === 'str', isZero: false };
      formulas.push(cell.formula);
    } else if (name === 'mergeCell') mergedRanges.push(getAttributes().ref ?? '');
  });
  parser.on('text', (text) => {
    if (!cell || !isInValue) return;
    if (cell.formula) Object.assign(cell.formula, { hasResult: true, isZero: text === '0' });
    if (cell.type !== 'n') return;
    numericCells.rows.push(cell.row);
    numericCells.columns.push(cell.column);
    numericCells.values.push(Number(text));
  });
  parser.on('closeTag', (name) => {
    isInValue = false;
    if (stripNamespace(name) === 'c') cell = undefined;
  });
  if (xml) parser.parse(xml);
  // read-excel-file pads a sheet to a rectangle, so a single distant cell could exhaust memory.
  checkLimit(
    'cells in a sheet',
    rowCount * columnCount,
    `${path}, ${rowCount} rows by ${columnCount} columns`,
  );
  return { mergedRanges, formulas, numericCells };
}

/** In sheet order. fflate allocates the size that the archive declares, so checking that size bounds memory. */
export async function readSheetMetadata(path: string, archive: Uint8Array): Promise<SheetMetadata[]> {
  const [{ unzipSync }, { Parser }] = await Promise.all([import('fflate'), import('saxen')]);
  const names: string[] = [];
  let byteCount = 0;
  const entries = unzipSync(archive, {
    filter({ name, originalSize }) {
      names.push(name);
      checkLimit('bytes in a pipe or workbook', (byteCount += originalSize), `${path}, unpacked`);
      return /^xl\/(.*workbook\.xml|worksheets\/[^/]*$)/.test(name);
    },
  });
  if (!names.includes('xl/workbook.xml'))
    throw new InputError(
      `${path} is a zip archive of ${formatTruncatedList(names, 3)}, not an .xlsx workbook. Extract it first, with \`unzip\`.`,
    );
  const readEntry = (name: string): string => new TextDecoder().decode(entries[name]);
  const relationships = findElements(new Parser(), readEntry('xl/_rels/workbook.xml.rels'), 'Relationship');
  const targets = new Map(relationships.map(({ Id, Target }) => [Id, Target]));
  return findElements(new Parser(), readEntry('xl/workbook.xml'), 'sheet').map(({ id, state = '' }) => {
    const target = targets.get(id) ?? '';
    const xml = readEntry(target.startsWith('/') ? target.slice(1) : `xl/${target}`);
    return { isHidden: /hidden/i.test(state), ...parseSheet(new Parser(), path, xml) };
  });
}

/** read-excel-file rounds times down and reads durations as dates. Durations become numbers of days. */
export function correctTimestamps(data: Cell[][], { numericCells }: SheetMetadata): void {
  const { rows, columns, values } = numericCells;
  const dateIndices = [...values.keys()].filter((i) => data[rows[i]]?.[columns[i]] instanceof Date);
  const dateColumns = new Set(dateIndices.filter((i) => values[i] >= MIN_DATE_SERIAL).map((i) => columns[i]));
  for (const i of dateIndices) {
    const [cells, column, days] = [data[rows[i]], columns[i], values[i]];
    const timeOfDayMs = Math.round((days % 1) * MS_PER_DAY);
    const midnightMs = Math.round((Number(cells[column]) - timeOfDayMs) / MS_PER_DAY) * MS_PER_DAY;
    cells[column] = dateColumns.has(column) ? new Date(midnightMs + timeOfDayMs) : days;
  }
}

/** Copies a merged range's value to all its cells, except for a title: a wide range that is alone in its row. */
export function fillMergedRanges(data: Cell[][], { mergedRanges }: SheetMetadata): void {
  let cellCount = 0;
  for (const range of mergedRanges.filter((range) => /^[A-Z]+\d+:[A-Z]+\d+$/.test(range))) {
    const [topLeft, bottomRight] = range.split(':').map(parseAddress);
    const [start, end, firstRow] = [topLeft.column, bottomRight.column + 1, data[topLeft.row] ?? []];
    if (firstRow.filter((cell) => cell !== null).length < 2 && end > start + 1) continue;
    const rows = data.slice(topLeft.row, bottomRight.row + 1);
    cellCount += rows.length * Math.min(end - start, firstRow.length);
    checkLimit('cells in a sheet', cellCount, 'Merged ranges');
    const value = firstRow[start];
    for (const cells of rows) cells.fill(value, start, end);
  }
}

/** The columns of formulas without results. Libraries that write formulas omit the results, or write 0 for all. */
export function findUncalculatedColumns({ formulas }: SheetMetadata): number[] {
  const isAllZero = formulas.length > 10 && formulas.every(({ isZero }) => isZero);
  const columns = formulas
    .filter(({ hasResult }) => isAllZero || !hasResult)
    .map(({ column }) => column)
    .sort((a, b) => a - b);
  // A column needs two such formulas, since a single one may be in a title or a note.
  return [...new Set(columns.filter((column, index) => column === columns[index + 1]))];
}
