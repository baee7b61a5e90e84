// The `--time` column: numbers, dates or timestamps, of which only the order matters.
import type { NumericColumn } from '../../data/dataset.ts';
import type { Cell } from '../../data/source.ts';
import { quoteValue } from '../../text/format.ts';
import { GrowableArray } from '../input/growable-array.ts';
import type { DecimalMark } from '../types.ts';
import type { Collector, ReadContext } from './collector.ts';
import type { TableCells, ColumnRequest } from './columns.ts';
import { isMissingNumber, parseNumber } from './numbers.ts';
import { formatCell } from './table.ts';

const TIME_OF_DAY = String.raw`(?:[T ,]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AP]M)? ?(?:Z|UTC|([-+]\d\d):?(\d\d)?)?)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?${TIME_OF_DAY}`, 'i');
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})${TIME_OF_DAY}`, 'i');

/**
 * Milliseconds since the epoch, or NaN if the date does not exist. A time without an offset is UTC. This uses `Date`,
 * because Temporal makes reading a table with a million dates about 30% slower.
 */
function toEpochMs(dateParts: readonly string[], timeParts: readonly (string | undefined)[]): number {
  const [year, month, day = 1] = dateParts.filter(Boolean).map(Number);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1) return NaN;
  const [hours = 0, minutes = 0, seconds = 0, meridiem, zoneHours = '0', zoneMinutes = 0] = timeParts;
  const hour = meridiem ? (Number(hours) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hours);
  const offsetMinutes = 60 * Number(zoneHours) + (zoneHours[0] === '-' ? -1 : 1) * Number(zoneMinutes);
  return midnight.getTime() + 1000 * (60 * (60 * hour + Number(minutes) - offsetMinutes) + Number(seconds));
}

/** The timestamp of `text` in day-first and in month-first order. Undefined if it is not a date. */
function parseDate(text: string): [dayFirst: number, monthFirst: number] | undefined {
  const yearFirstMatch = YEAR_FIRST.exec(text);
  const time = yearFirstMatch && toEpochMs(yearFirstMatch.slice(1, 4), yearFirstMatch.slice(4));
  if (time !== null) return [time, time];
  const [, firstPart, secondPart, year, ...timeParts] = YEAR_LAST.exec(text) ?? [];
  if (!year) return undefined;
  // Dates separated by periods are always day-first.
  return [
    toEpochMs([year, secondPart, firstPart], timeParts),
    /^\d+\./.test(text) ? NaN : toEpochMs([year, firstPart, secondPart], timeParts),
  ];
}

class TimeCollector implements Collector {
  private readonly dayFirst = new GrowableArray<Float64Array>(Float64Array);
  private readonly monthFirst = new GrowableArray<Float64Array>(Float64Array);
  private readonly isOrderValid = [true, true];
  private hasDates?: boolean;
  /** The first date that depends on the order of day and month. */
  private firstAmbiguousDate?: { text: string; row: number };
  private readonly name: string;
  private readonly context: ReadContext;
  readonly decimalMark: DecimalMark;

  constructor(name: string, context: ReadContext, decimalMark: DecimalMark = '.') {
    this.name = name;
    this.context = context;
    this.decimalMark = decimalMark;
  }

  add(row: number, cell: Cell): void {
    const [dayFirst, monthFirst] = this.parseCell(row, cell);
    this.padToRow(row);
    this.dayFirst.push(dayFirst);
    this.monthFirst.push(monthFirst);
  }

  private padToRow(row: number): void {
    while (this.dayFirst.length < row) for (const times of [this.dayFirst, this.monthFirst]) times.push(0);
  }

  private parseCell(row: number, cell: Cell): [number, number] {
    if (cell instanceof Date) return [cell.getTime(), cell.getTime()];
    const text = formatCell(cell).trim();
    if (isMissingNumber(text) || this.context.missingValues.has(text)) return [NaN, NaN];
    const number = parseNumber(text, typeof cell === 'string' ? this.decimalMark : '.');
    const isDate = Number.isNaN(number);
    const times = isDate ? parseDate(text) : ([number, number] as [number, number]);
    times?.forEach((time, order) => (this.isOrderValid[order] &&= !Number.isNaN(time)));
    if (!times || !this.isOrderValid.includes(true) || isDate !== (this.hasDates ??= isDate)) {
      const remedy = 'Write all as numbers, or as dates like 2024-03-31 or 2024-03-31 14:05.';
      throw this.context.createRowError(
        row,
        `${quoteValue(text)} is invalid or inconsistent in the time column ${quoteValue(this.name)}. ${remedy}`,
      );
    }
    if (times[0] !== times[1]) this.firstAmbiguousDate ??= { text, row };
    return times;
  }

  finish(rowCount: number, retainedRows?: Uint32Array): NumericColumn {
    if (this.firstAmbiguousDate && !this.isOrderValid.includes(false)) {
      const problem = `${quoteValue(this.firstAmbiguousDate.text)} may have the day or the month first`;
      throw this.context.createRowError(
        this.firstAmbiguousDate.row,
        `${problem}. Write the dates like 2024-03-31.`,
      );
    }
    this.padToRow(rowCount);
    const allTimes = (this.isOrderValid[0] ? this.dayFirst : this.monthFirst).finish();
    return {
      kind: 'numeric',
      name: this.name,
      numbers: retainedRows ? Float64Array.from(retainedRows, (row) => allTimes[row]) : allTimes,
    };
  }
}

export function requestTimeColumn(columnIndex: number): ColumnRequest {
  return {
    columnIndex,
    createCollector: (name, context, numberOptions) =>
      new TimeCollector(name, context, numberOptions?.decimalMark),
  };
}

/** Per row, the dense rank of its time: the number of distinct earlier times. */
export function rankTimes(cells: TableCells, columnIndex: number): Uint32Array {
  const { name, numbers } = cells.getNumericColumn(columnIndex);
  const missingRow = numbers.findIndex(Number.isNaN);
  if (missingRow >= 0)
    throw cells.createRowError(missingRow, `the time column ${quoteValue(name)} has no value`);
  const distinctTimes = numbers.toSorted().filter((time, row, allTimes) => time !== allTimes[row - 1]);
  return Uint32Array.from(numbers, (time) => {
    let [low, high] = [0, distinctTimes.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (distinctTimes[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  });
}
