// Matches a file's columns to the training data's schema. The file may have another format and lack some columns.
import { countFrequencies, type SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import type { CorpusSchema } from '../types.ts';
import { guessTargetIndex, indexColumnsByName, type NamedColumns } from './roles.ts';
import type { Tokens } from './tokens.ts';

function isMajorityInSet(column: SymbolicColumn, values: readonly string[]): boolean {
  const valueSet = new Set(values);
  const counts = countFrequencies(column).filter((_, code) => valueSet.has(column.values[code]));
  return 2 * counts.reduce((sum, count) => sum + count, 0) > column.codes.length;
}

/** The tag column may have another name. A column without a name in the training data is matched by its index. */
function matchByName(tokens: Tokens, { columns, attributes, target, classes }: CorpusSchema): NamedColumns {
  const columnsByName = new Map(indexColumnsByName(tokens, tokens.names!));
  const candidates = [tokens.columns[guessTargetIndex(tokens)], ...columnsByName.values()].filter(
    (column) => column !== columnsByName.get('word'),
  );
  const tags = columnsByName.get(target) ?? candidates.find((column) => isMajorityInSet(column, classes));
  if (tags) columnsByName.set(target, tags);
  for (const name of attributes.filter(
    (name) => !columnsByName.has(name) && columns.length === tokens.columns.length,
  )) {
    const column = tokens.columns[columns.indexOf(name)];
    if (
      /^column\d+$/.test(name) &&
      ![target, ...attributes].some((role) => columnsByName.get(role) === column)
    )
      columnsByName.set(name, column);
  }
  return columnsByName;
}

/**
 * If the file has fewer columns than the schema, the last ones are taken as missing. Whether it has tags, and whether
 * they come first or last, is inferred from the values.
 */
function matchByPosition(path: string, tokens: Tokens, schema: CorpusSchema): NamedColumns {
  const { layout, target } = schema;
  const expectedNames =
    layout.names === 'file' ? [...schema.attributes, target] : schema.columns.slice(layout.numbered ? 1 : 0);
  const dataColumns = tokens.columns.slice(!layout.verbatim && tokens.isNumbered ? 1 : 0);
  // A file with an id column may have more columns after its tags, such as nested entities.
  const columns =
    tokens.isNumbered && dataColumns.length > expectedNames.length
      ? dataColumns.slice(0, Math.max(1, guessTargetIndex(tokens)))
      : dataColumns;
  const columnCount = columns.length;
  if (columnCount > expectedNames.length)
    throw new InputError(
      `${path} has ${columnCount} columns, but the training data has ${expectedNames.join(', ')}`,
    );
  const defaultTagIndexes = columnCount === expectedNames.length ? [expectedNames.indexOf(target)] : [];
  const isTagIndexAmbiguous =
    columnCount > 1 && defaultTagIndexes.every((index) => index === 0 || index === columnCount - 1);
  const tagIndex =
    (isTagIndexAmbiguous ? [...defaultTagIndexes, columnCount - 1, 0] : []).find((index) =>
      isMajorityInSet(columns[index], schema.classes),
    ) ?? defaultTagIndexes.at(0);
  const attributeNames = expectedNames.filter((name) => name !== target);
  const names =
    columnCount === 1
      ? ['word']
      : (tagIndex === undefined ? attributeNames : attributeNames.toSpliced(tagIndex, 0, target)).slice(
          0,
          columnCount,
        );
  if (names.includes('word')) return new Map(names.map((name, index) => [name, columns[index]]));
  throw new InputError(`${path} has too few columns; the training data has ${expectedNames.join(', ')}`);
}

export function matchSchemaColumns(path: string, tokens: Tokens, schema: CorpusSchema): NamedColumns {
  if (!tokens.names) return matchByPosition(path, tokens, schema);
  const wasRenamed = schema.layout.names === 'given';
  const hasSameLayout =
    schema.columns.length === tokens.names.length && schema.columns[tokens.names.indexOf('word')] === 'word';
  return wasRenamed && hasSameLayout
    ? indexColumnsByName(tokens, schema.columns)
    : matchByName(tokens, schema);
}
