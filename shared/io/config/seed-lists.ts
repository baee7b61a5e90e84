// A seed list file has one complete name per line.
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { FROM_TRAINING, type SeedList } from '../../stages/stages.ts';
import { deriveNameFromPath } from '../corpora/lexicon.ts';
import { openInput, readLines } from '../input/input.ts';

/**
 * Far above the length of any name. A longer line indicates the wrong file, and matching takes quadratic time in it.
 */
const MAX_NAME_LENGTH = 1000;

async function readNames(path: string): Promise<string[]> {
  const names = new Set<string>();
  for await (const { firstLine: firstLineNumber, lines } of readLines(await openInput(path))) {
    for (const [index, line] of lines.entries()) {
      if (line.length > MAX_NAME_LENGTH)
        throw InputError.atLine(
          path,
          firstLineNumber + index,
          `a seed list has one name per line, and this line exceeds ${MAX_NAME_LENGTH} characters`,
        );
      if (line.trim()) names.add(line.trim().normalize());
    }
    checkLimit('names in a seed list', names.size, path);
  }
  if (names.size === 0) throw new InputError(`The seed list ${path} is empty`);
  return [...names];
}

/** A list is named after its file or its entity type. Sources with the same name are merged into one list. */
export async function readSeedLists(
  sources: readonly string[],
  types: readonly string[],
): Promise<SeedList[]> {
  const trainingTypes = sources.includes(FROM_TRAINING) ? types : [];
  const entries = new Map(trainingTypes.map((type) => [type, [] as string[]]));
  for (const path of sources.filter((source) => source !== FROM_TRAINING)) {
    const name = deriveNameFromPath(path);
    entries.set(name, (entries.get(name) ?? []).concat(await readNames(path)));
  }
  return [...entries.keys()].sort().map((name) => ({
    name,
    entries: [...new Set(entries.get(name))].sort(),
    fromTraining: trainingTypes.includes(name) || undefined,
  }));
}
