import { LIMITS } from '../../limits.ts';
import { parseSimpleNumber } from './numbers.ts';
import type { Sinks } from './table.ts';

const ZERO_CHAR_CODE = 48;

/** A line without quoting. Numbers are parsed in place, so most cells are never allocated as strings. */
export class UnquotedRow {
  private cachedCells?: string[];
  readonly line: number;
  readonly text: string;
  /** One character. */
  private readonly delimiter: string;

  constructor(line: number, text: string, delimiter: string) {
    this.line = line;
    this.text = text;
    this.delimiter = delimiter;
  }

  get cells(): string[] {
    return (this.cachedCells ??= this.text.split(this.delimiter, LIMITS.columns + 1));
  }

  get firstCell(): string {
    const end = this.text.indexOf(this.delimiter);
    return end < 0 ? this.text : this.text.slice(0, end);
  }

  /** A fast sufficient condition for a non-empty row. */
  get endsNonBlank(): boolean {
    const lastCharacter = this.text[this.text.length - 1];
    return lastCharacter !== this.delimiter && lastCharacter.trim() !== '';
  }

  /** Writes the cells to `sinks`, and returns the cell count. */
  fill(sinks: Sinks, row: number): number {
    const { text } = this;
    const { length } = text;
    const delimiterCode = this.delimiter.charCodeAt(0);
    let columnIndex = 0;
    for (let start = 0, end = 0; start <= length; start = ++end, columnIndex++) {
      while (end < length && text.charCodeAt(end) !== delimiterCode) end++;
      if (end === start + 1 && text.charCodeAt(start) === ZERO_CHAR_CODE) continue;
      const sink = columnIndex < sinks.length ? sinks[columnIndex] : undefined;
      if (!sink) continue;
      const value = sink.store ? parseSimpleNumber(text, sink.decimalMark, start, end) : NaN;
      if (Number.isNaN(value)) sink.add(row, text.slice(start, end));
      else sink.store!.add(row, value);
    }
    return columnIndex;
  }
}
