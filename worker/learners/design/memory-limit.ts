import type { Column } from '../../../shared/data/dataset.ts';
import { InputError } from '../../../shared/errors.ts';
import { formatCount } from '../../../shared/text/format.ts';
import { KernelLimitError } from '../../kernels/wasm.ts';

/** Names the symbolic column with the most distinct values, if it has at least as many values as there are columns. */
function suggestRemedy(columns: readonly Column[]): string {
  const [largestColumn] = columns
    .filter((column) => column.kind === 'symbolic')
    .sort((a, b) => b.size - a.size);
  if (!largestColumn || largestColumn.size < columns.length) return 'Use fewer rows, columns or classes.';
  return `Each of the ${formatCount(largestColumn.size)} values of "${largestColumn.name}" needs separate weights: exclude that column, or merge its rare values.`;
}

/** Runs `job`, and rethrows a `KernelLimitError` as an `InputError` with a remedy based on `getColumns()`. */
export function runWithinMemoryLimit<Result>(getColumns: () => readonly Column[], job: () => Result): Result {
  try {
    return job();
  } catch (error) {
    throw error instanceof KernelLimitError
      ? new InputError(`${error.message} ${suggestRemedy(getColumns())}`)
      : error;
  }
}
