// Features for a second pass over a corpus: the first pass's predictions for the same word elsewhere in its document. A
// name that is unambiguous in one sentence then disambiguates its other occurrences.
import { createSymbolicColumn, type SymbolicColumn } from '../data/dataset.ts';
import type { ClassPrediction } from '../data/prediction.ts';
import { listAllRows } from '../folds/units.ts';
import { findChunks, parseTags, findSequenceBreaks, type Chunk, type Tag } from '../tags/chunks.ts';
import { generateColumn, gatherValues, NO_ROW, NONE, combineColumns, type Links } from './rich/columns.ts';
import { analyseText, type AnalysedText } from './rich/text.ts';
import type { Corpus } from './template.ts';

/** Per token, a probability for each entity type and for no entity. */
interface TypeProbabilities {
  readonly types: readonly string[];
  readonly typeProbabilities: Float32Array;
}

/** Buckets for the winning type's fraction of the votes. */
const STRENGTHS = ['weak', 'fair', 'strong'];
const [FAIR_THRESHOLD, STRONG_THRESHOLD] = [0.65, 0.9];

function sumProbabilitiesByType(
  rowCount: number,
  tags: readonly Tag[],
  probabilities: ArrayLike<number>,
): TypeProbabilities {
  const names = tags.map(({ type }) => (type === undefined ? 'outside' : `type ${type}`));
  const types = [...new Set(names)].sort();
  const typeIndexByLabel = names.map((name) => types.indexOf(name));
  const typeProbabilities = new Float32Array(rowCount * types.length);
  for (let row = 0; row < rowCount; row++) {
    for (let label = 0; label < tags.length; label++) {
      typeProbabilities[row * types.length + typeIndexByLabel[label]] +=
        probabilities[row * tags.length + label];
    }
  }
  return { types, typeProbabilities };
}

/**
 * Per token, the type with the most votes among the word's occurrences in the document that `voterFlags` marks, and the
 * strength of that majority. `includesSelf` counts the token's vote too.
 */
function computeMajorityVote(
  text: AnalysedText,
  { types, typeProbabilities }: TypeProbabilities,
  voterFlags: Uint8Array,
  includesSelf: boolean,
): SymbolicColumn {
  const { rowCount, firstOccurrence } = text;
  const typeCount = types.length;
  const totals = new Float32Array(typeProbabilities.length);
  for (let row = 0; row < rowCount; row++) {
    if (!voterFlags[row]) continue;
    for (let type = 0; type < typeCount; type++)
      totals[firstOccurrence[row] * typeCount + type] += typeProbabilities[row * typeCount + type];
  }
  const values = [NONE, ...types.flatMap((type) => STRENGTHS.map((strength) => `${type}, ${strength}`))];
  return generateColumn(rowCount, values, (row) => {
    const selfWeight = includesSelf ? 0 : voterFlags[row];
    let [winner, maxVotes, totalVotes] = [0, 0, 0];
    for (let type = 0; type < typeCount; type++) {
      const votes =
        totals[firstOccurrence[row] * typeCount + type] -
        selfWeight * typeProbabilities[row * typeCount + type];
      totalVotes += votes;
      if (votes <= maxVotes) continue;
      winner = type;
      maxVotes = votes;
    }
    if (totalVotes < 0.5) return 0;
    return (
      1 +
      winner * STRENGTHS.length +
      Number(maxVotes > FAIR_THRESHOLD * totalVotes) +
      Number(maxVotes > STRONG_THRESHOLD * totalVotes)
    );
  });
}

/** Links the tokens of each entity to the start of the previous (`step` -1) or next (1) entity in the same document. */
function linkEntities({ rowCount, documents }: Corpus, entities: readonly Chunk[], step: -1 | 1): Links {
  const links = new Int32Array(rowCount).fill(NO_ROW);
  entities.forEach(({ start, end }, index) => {
    const adjacentEntity = entities[index + step] as Chunk | undefined;
    if (adjacentEntity && documents?.[adjacentEntity.start] === documents?.[start])
      links.fill(adjacentEntity.start, start, end);
  });
  return links;
}

/** `prediction` is the first pass over all of `corpus`, with probabilities for `classes`. */
export function computeVoteColumns(
  corpus: Corpus,
  classes: readonly string[],
  prediction: ClassPrediction,
  tags: readonly Tag[] = parseTags(classes),
): SymbolicColumn[] {
  const text = analyseText(corpus);
  const byType = sumProbabilitiesByType(corpus.rowCount, tags, prediction.probabilities!);
  const entities = findChunks(
    prediction.labels,
    tags,
    findSequenceBreaks(listAllRows({ rows: corpus.rowCount }), corpus.sentences),
  );
  // A capitalised word always votes; any other word votes only where it was predicted to be in an entity.
  const nameFlags = new Uint8Array(corpus.rowCount).map((_, row) => Number(text.runFirst[row] !== NO_ROW));
  const longNameFlags = new Uint8Array(corpus.rowCount);
  for (const { start, end } of entities) {
    nameFlags.fill(1, start, end);
    if (end - start > 1) longNameFlags.fill(1, start, end);
  }
  const overallVote = computeMajorityVote(text, byType, nameFlags, true);
  const columns = {
    others: computeMajorityVote(text, byType, nameFlags, false),
    longNames: combineColumns(computeMajorityVote(text, byType, longNameFlags, false), text.runPosition),
    all: overallVote,
    previousEntity: combineColumns(
      gatherValues(linkEntities(corpus, entities, -1), overallVote),
      gatherValues(text.previous, text.lowercaseWords),
    ),
    nextEntity: combineColumns(
      gatherValues(linkEntities(corpus, entities, 1), overallVote),
      gatherValues(text.next, text.lowercaseWords),
    ),
  };
  return Object.entries(columns).map(([name, { codes, values }]) =>
    createSymbolicColumn(`vote_${name}`, codes, values),
  );
}
