// Weka's ARFF format, dense and sparse.
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { quoteValue } from '../../text/format.ts';
import { readLines, type Input } from '../input/input.ts';
import type { TableReader } from '../reader.ts';
import type { ColumnKind } from '../types.ts';
import { normalizeColumnNames, sliceIntoBatches, type Batch, type Sinks, type Table } from './table.ts';

interface Attribute {
  readonly name: string;
  readonly kind: ColumnKind;
  /** The values that a nominal attribute declares. */
  readonly values?: ReadonlySet<string>;
  /** The value of this attribute when a sparse row omits it. */
  readonly sparseDefault: string;
}

/** A value, or an unquoted `{`, `}` or `,`. */
type Token = { readonly value: string } | '{' | '}' | ',';

/** Creates the error for a problem on the current line. */
type ErrorFactory = (problem: string) => InputError;

const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const BARE_VALUE = /[^\s{},%]+/y;

/** The offset of the quotation mark that closes the one at `start`. */
function findClosingQuote(line: string, start: number, createError: ErrorFactory): number {
  for (let offset = start + 1; offset < line.length; offset += line[offset] === '\\' ? 2 : 1) {
    if (line[offset] === line[start]) return offset;
  }
  throw createError(`a quoted value has no closing ${line[start]}`);
}

function tokenizeLine(line: string, createError: ErrorFactory): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < line.length && line[offset] !== '%'; offset++) {
    const character = line[offset];
    BARE_VALUE.lastIndex = offset;
    if (character === '{' || character === '}' || character === ',') {
      tokens.push(character);
    } else if (character === "'" || character === '"') {
      const text = line.slice(offset + 1, (offset = findClosingQuote(line, offset, createError)));
      const value = text.replace(/\\(.)/gs, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
      // Only a bare question mark is missing, so a quoted one keeps its quotes.
      tokens.push({ value: value === '?' ? "'?'" : value });
    } else if (BARE_VALUE.test(line)) {
      tokens.push({ value: line.slice(offset, BARE_VALUE.lastIndex) });
      offset = BARE_VALUE.lastIndex - 1;
    }
  }
  return tokens;
}

/** As in Weka, whitespace separates values just as commas do. */
function getTokenValues(tokens: readonly Token[]): string[] {
  return tokens.filter((token) => typeof token !== 'string').map(({ value }) => value);
}

function parseAttribute(
  [name, type, ...valueTokens]: readonly Token[],
  createError: ErrorFactory,
): Attribute {
  if (typeof name !== 'object' || type === undefined) throw createError('expected @attribute NAME TYPE');
  if (type === '{') {
    if (valueTokens.at(-1) !== '}')
      throw createError(`the values of ${quoteValue(name.value)} have no closing }`);
    const values = getTokenValues(valueTokens);
    return { name: name.value, kind: 'symbolic', values: new Set(values), sparseDefault: values[0] ?? '?' };
  }
  const typeName = typeof type === 'object' ? type.value : type;
  if (/^(numeric|real|integer)\b/i.test(typeName))
    return { name: name.value, kind: 'numeric', sparseDefault: '0' };
  if (/^(string|date)$/i.test(typeName)) return { name: name.value, kind: 'symbolic', sparseDefault: '?' };
  throw createError(`attributes of type ${quoteValue(typeName)} cannot be read`);
}

async function readHeader(input: Input): Promise<{ attributes: Attribute[]; dataLine: number }> {
  const attributes: Attribute[] = [];
  // A declaration may span lines; it ends where the next one starts.
  let declaration: { tokens: Token[]; createError: ErrorFactory } | undefined;
  for await (const { firstLine, lines } of readLines(input)) {
    for (const [index, line] of lines.entries()) {
      const createError: ErrorFactory = (problem) =>
        InputError.atLine(input.path, firstLine + index, problem);
      if (/^\s*(@relation|%|$)/i.test(line)) continue;
      const keyword = /^\s*@(attribute(?=\s|$)|data\b)/i.exec(line)?.[1].toLowerCase();
      if (keyword && declaration)
        attributes.push(parseAttribute(declaration.tokens.slice(1), declaration.createError));
      if (keyword === 'data') return { attributes, dataLine: firstLine + index };
      if (keyword) declaration = { tokens: [], createError };
      else if (!declaration || isComplete(declaration.tokens))
        throw createError('expected @attribute or @data');
      for (const token of tokenizeLine(line, createError)) declaration.tokens.push(token);
      checkLimit('columns', attributes.length, input.path);
      checkLimit('different values in a column', declaration.tokens.length / 2, input.path);
    }
  }
  throw new InputError(`${input.path} has no @data line`);
}

/** Whether the tokens of a declaration include the end of its type. */
function isComplete(tokens: readonly Token[]): boolean {
  return tokens[2] === '{' ? tokens.at(-1) === '}' : tokens.length > 2;
}

/** Writes the cells of one line to `sinks`. */
type LineReader = (line: string, sinks: Sinks, row: number, createError: ErrorFactory) => void;

function createLineReader(attributes: readonly Attribute[]): LineReader {
  const attributeCount = attributes.length;
  const nominalIndices = [...attributes.keys()].filter(
    (columnIndex) => attributes[columnIndex].kind === 'symbolic',
  );
  /** Per attribute, the last row that had a value for it. */
  const lastRows = new Int32Array(attributeCount).fill(-1);
  return (line, sinks, row, createError) => {
    const writeCell = (columnIndex: number, cell: string): void => {
      const { name, values } = attributes[columnIndex];
      if (lastRows[columnIndex] === row) throw createError(`${quoteValue(name)} has two values`);
      if (values && !values.has(cell) && cell !== '?')
        throw createError(`${quoteValue(cell)} is not a declared value of ${quoteValue(name)}`);
      lastRows[columnIndex] = row;
      sinks[columnIndex]?.add(row, cell);
    };
    const tokens = /['"{}%]/.test(line) ? tokenizeLine(line, createError) : [];
    const cells = tokens.length > 0 ? getTokenValues(tokens) : (line.match(/[^\s,]+/g) ?? []);
    if (tokens.lastIndexOf('{') > 0) throw createError('instance weights cannot be read');
    if (tokens[0] !== '{') {
      if (cells.length === attributeCount)
        return cells.forEach((cell, columnIndex) => writeCell(columnIndex, cell));
      throw createError(`expected ${attributeCount} values, one per attribute, but found ${cells.length}`);
    }
    if (tokens.at(-1) !== '}') throw createError('a sparse row has no closing }');
    for (let columnIndex = 0; columnIndex < cells.length; columnIndex += 2) {
      if (
        !/^\d+$/.test(cells[columnIndex]) ||
        Number(cells[columnIndex]) >= attributeCount ||
        columnIndex + 1 === cells.length
      )
        throw createError(
          `expected an index below ${attributeCount} and a value, but found ${quoteValue(cells[columnIndex])}`,
        );
      writeCell(Number(cells[columnIndex]), cells[columnIndex + 1]);
    }
    for (const columnIndex of nominalIndices)
      if (lastRows[columnIndex] !== row) writeCell(columnIndex, attributes[columnIndex].sparseDefault);
  };
}

async function* readBatches(input: Input, attributes: Attribute[], dataLine: number): AsyncGenerator<Batch> {
  const readLine = createLineReader(attributes);
  for await (const { firstLine, lines: texts } of readLines(input)) {
    const isRow = (line: number): boolean => line > dataLine && !/^\s*(%|$)/.test(texts[line - firstLine]);
    for (const [lines] of sliceIntoBatches(texts.map((_, index) => firstLine + index).filter(isRow))) {
      const fillSinks: Batch['fill'] = (sinks, firstRow) =>
        lines.forEach((line, index) =>
          readLine(texts[line - firstLine], sinks, firstRow + index, (problem) =>
            InputError.atLine(input.path, line, problem),
          ),
        );
      yield { lines, fill: fillSinks };
    }
  }
}

async function openArffTable(input: Input): Promise<Table> {
  const { attributes, dataLine } = await readHeader(input);
  return {
    path: input.path,
    formatName: 'ARFF',
    input,
    names: normalizeColumnNames(
      input.path,
      dataLine,
      attributes.map(({ name }) => name),
    ),
    kinds: attributes.map(({ kind }) => kind),
    declaresClasses: true,
    decimal: '.',
    readBatches: () => readBatches(input, attributes, dataLine),
  };
}

export const arffReader: TableReader = {
  kind: 'table',
  format: 'arff',
  rule: {
    reason: 'it starts with @relation, or is named .arff',
    matches: ({ input, lines }) =>
      /^\s*@(relation|attribute)\s/i.test(lines.find((line) => !/^\s*(%|$)/.test(line)) ?? '') ||
      /\.arff(\.gz)?$/i.test(input.path),
  },
  open: ({ input }) => openArffTable(input),
};
