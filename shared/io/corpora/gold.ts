// Finds the gold tags in a corpus whose last column is a prediction.
import type { SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { parseTags } from '../../tags/schemes.ts';
import type { ReadOptions } from '../types.ts';
import { withTagNames } from './corpus.ts';
import { resolveColumnName, guessTargetIndex, indexColumnsByName, inferColumnNames } from './roles.ts';
import type { Tokens } from './tokens.ts';

/** The number of tokens whose tag in `column` equals `predicted`, excluding `O`, which all chunk tag columns share. */
function countMatchingTags(column: SymbolicColumn, predicted: SymbolicColumn): number {
  const tags = parseTags(predicted.values);
  const matchingCodes = predicted.values.map((value, code) =>
    tags[code].type === undefined ? -1 : column.values.indexOf(value),
  );
  let count = 0;
  for (let row = 0; row < column.codes.length; row++)
    count += Number(column.codes[row] === matchingCodes[predicted.codes[row]]);
  return count;
}

/**
 * By default, the gold column is the one that training would use as the target, which in conlleval's layout is the
 * second to last. A column that matches `predicted` more than twice as often can override it.
 */
export function findGoldColumn(
  path: string,
  allTokens: Tokens,
  predicted: SymbolicColumn,
  options: ReadOptions,
): SymbolicColumn {
  const columns = allTokens.columns.slice(0, -1);
  const tokens: Tokens = {
    ...allTokens,
    columns,
    names: allTokens.names?.slice(0, -1),
    isNumbered: allTokens.isNumbered && columns.length > 1,
  };
  const targetIndex = guessTargetIndex(tokens);
  const names = inferColumnNames(tokens, targetIndex);
  const columnsByName = indexColumnsByName(tokens, names);
  if (options.target !== undefined)
    return columnsByName.get(resolveColumnName(path, columnsByName, names, options.target))!;
  const defaultColumn = withTagNames(path, columns[targetIndex], options.tagNames);
  const defaultMatchCount = countMatchingTags(defaultColumn, predicted);
  if (defaultMatchCount > 0 && !tokens.names && !tokens.isNumbered) return columns[targetIndex];

  const candidates = [...columnsByName].flatMap(([name, column]) =>
    name === 'id' || (name === 'word' && tokens.names) ? [] : [column],
  );
  const matchCounts = candidates.map((column) => countMatchingTags(column, predicted));
  const maxMatchCount = matchCounts.reduce((a, b) => Math.max(a, b), 0);
  if (2 * defaultMatchCount < maxMatchCount) return candidates[matchCounts.indexOf(maxMatchCount)];
  if (!tokens.names || predicted.values.some((value) => defaultColumn.values.includes(value)))
    return columns[targetIndex];
  throw new InputError(
    `${path}: "${names[targetIndex]}" holds none of the predicted tags. Name the gold column with --target, or its numbers with --tag-names.`,
  );
}
