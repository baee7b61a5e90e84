// Quoting beyond RFC 4180: literal quotation marks in files that never quote, and R's quoting of all text.

/** A line of well-formed cells that ends inside a quoted cell. */
const ENDS_IN_OPEN_QUOTE = /^(("[^"]*(""[^"]*)*"|[^"\t][^\t]*)?\t)*"[^"]*(""[^"]*)*$/;
const QUOTED_CELL = /^"[^"]*(""[^"]*)*"$/;

/**
 * Escapes stray quotation marks in complete lines of a TSV file. Tabs seldom occur in values, so a line of
 * `columnCount` cells after another such line is a complete row, unless one of its values continues in a line with a
 * different cell count. `hasMoreInput` is true if the file continues after `text`.
 */
export function escapeStrayQuotes(text: string, columnCount: number, hasMoreInput: boolean): string {
  const rows = text.split('\n').map((line) => line.split('\t'));
  const nonEmptyRows = rows.filter((cells) => cells.length > 1 || cells[0] !== '');
  nonEmptyRows.forEach((cells, row) => {
    if (cells.length !== columnCount || (row > 0 && nonEmptyRows[row - 1].length !== columnCount)) return;
    const mayContinue =
      row + 1 < nonEmptyRows.length ? nonEmptyRows[row + 1].length !== columnCount : hasMoreInput;
    if (mayContinue && ENDS_IN_OPEN_QUOTE.test(cells.join('\t'))) return;
    cells.forEach((cell, columnIndex) => {
      if (cell[0] === '"' && !QUOTED_CELL.test(cell)) cells[columnIndex] = `"${cell.replaceAll('"', '""')}"`;
    });
  });
  return rows.map((cells) => cells.join('\t')).join('\n');
}

/** This many lines of a quoted value are unlikely to all have the table's column count by chance. */
const MIN_MERGED_LINE_COUNT = 5;

/** Whether a multi-line value is really several rows between two stray quotation marks. */
export function hasUnclosedQuote(cells: readonly string[], delimiter: string): boolean {
  const lines = cells.join(delimiter).split('\n');
  if (cells.length < 2 || !lines.every((line) => line.split(delimiter).length === cells.length)) return false;
  const value = cells.find((cell) => cell.includes('\n'))!;
  const isLoneQuote = [delimiter, '\n'].some(
    (separator) => value.startsWith(separator) && value !== separator,
  );
  return delimiter === '\t' || (cells.length > 2 && (isLoneQuote || lines.length >= MIN_MERGED_LINE_COUNT));
}

const QUOTED_TEXT = /"[^"]*(""[^"]*)*("|$)/g;

/** R quotes all text, so an unquoted `NA` is a missing value, even among categories. `text` is the start of a file. */
export function isAllTextQuoted(text: string): boolean {
  const unquotedText = text.replace(QUOTED_TEXT, '');
  return (
    unquotedText !== text && !/\p{L}/u.test(unquotedText.replace(/\b(NA|NaN|Inf|TRUE|FALSE)\b|(?<=\d)e/g, ''))
  );
}

/** Replaces each unquoted `NA` in `text`, which consists of complete lines, with an empty cell. */
export function removeUnquotedNa(text: string, delimiter: string): string {
  if (!text.includes('NA')) return text;
  const isCellBoundary = (offset: number): boolean =>
    offset < 0 || text[offset] === '\n' || delimiter.includes(text[offset]);
  return text.replace(/"[^"]*"?|NA/g, (match, offset: number) =>
    match === 'NA' && isCellBoundary(offset - 1) && isCellBoundary(offset + 2) ? '' : match,
  );
}
