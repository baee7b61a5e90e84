// Checks that the target, the metric and the folds can give a meaningful score.
import { countFrequencies, getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { InputError } from '../../shared/errors.ts';
import { findDuplicateGroups } from '../../shared/folds/duplicates.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import { getTargetType } from '../../shared/targets/index.ts';
import { resolvePositiveClass } from '../../shared/targets/positive.ts';
import type { TargetKind } from '../../shared/targets/target-type.ts';
import { formatCountedNoun, formatFlag, formatTruncatedList, quoteValue } from '../../shared/text/format.ts';
import type { RunOptions } from './options.ts';

const KIND_DESCRIPTIONS: Record<TargetKind, string> = {
  classes: "a table's classes",
  tags: 'the tags of a corpus',
  numbers: 'numbers',
};

/**
 * Throws an InputError unless the target of `data` is one of `kinds`. `subject` names a learner, a metric or a flag.
 */
export function checkTargetKind(subject: string, kinds: readonly TargetKind[], data: Dataset): void {
  const { kind } = getTargetType(data);
  if (kinds.includes(kind)) return;
  const alternativeTask =
    kind === 'numbers' && kinds.includes('classes')
      ? 'classification'
      : kind === 'classes' && kinds.includes('numbers')
        ? 'regression'
        : undefined;
  const expected = kinds.map((allowedKind) => KIND_DESCRIPTIONS[allowedKind]).join(' or ');
  const actual =
    kind === 'numbers' ? 'is continuous, so this is regression' : `holds ${KIND_DESCRIPTIONS[kind]}`;
  throw new InputError(
    `${subject} is for ${expected}, and the target ${quoteValue(data.target.name)} ${actual}.${alternativeTask ? ` If that is not so, add --task ${alternativeTask}.` : ''}`,
  );
}

export function checkTarget({ target }: Dataset): void {
  const cells: ArrayLike<number> & Iterable<number> =
    target.kind === 'symbolic' ? target.codes : target.numbers;
  for (const cell of cells) if (cell !== cells[0]) return;
  if (target.kind === 'numeric')
    throw new InputError(`The target ${quoteValue(target.name)} is the same in every row`);
  const actual = cells.length === 0 ? 'none' : `a single class, ${quoteValue(target.values[cells[0]])}`;
  throw new InputError(`Learning needs two classes or more, and ${quoteValue(target.name)} has ${actual}`);
}

/** The metric that the user named, or the default for `data`, with its positive class. */
export function chooseMetric(
  data: Dataset,
  options: Pick<RunOptions, 'metric' | 'positive' | 'classWeight' | 'threshold'>,
  isSearch = false,
): MetricSpec {
  const targetType = getTargetType(data);
  const name =
    options.metric?.toLowerCase().replaceAll('_', '-') ?? targetType.getDefaultMetric(data, isSearch);
  const positive = resolvePositiveClass(data, options.positive);
  const metric = findMetric(name, positive);
  checkTargetKind(`The metric ${name}`, metric.targets, data);
  for (const option of ['classWeight', 'threshold'] as const)
    if (options[option] !== undefined) checkTargetKind(formatFlag(option), ['classes'], data);
  const hasThreshold = options.threshold !== undefined;
  if (
    (hasThreshold || metric.positiveClass === 'required') &&
    targetType.kind === 'classes' &&
    positive === undefined
  )
    throw new InputError(
      `${hasThreshold ? '--threshold' : `The metric ${name}`} needs a corpus or two classes, and this table has ${getLabels(data).size}. Name one with --positive${hasThreshold ? '' : ', or try macro-f1'}.`,
    );
  return metric;
}

/** Assigns duplicate rows to one group, so that they stay in one fold, unless the user's options define the folds. */
export function groupDuplicateRows(data: Dataset): { data: Dataset; warnings: Warning[] } {
  if (data.times && (data.groups ?? data.folds))
    throw new InputError('--time decides the folds, so it cannot go with --group or --fold-column');
  const duplicates =
    (data.sentences ?? data.groups ?? data.folds ?? data.times) ? undefined : findDuplicateGroups(data);
  if (!duplicates) return { data, warnings: [] };
  const message = `${formatCountedNoun(duplicates.duplicateCount, 'row repeats', 'rows repeat')} another row's features, more than chance explains. Copies are kept in one fold.`;
  return { data: { ...data, groups: duplicates.groups }, warnings: [{ code: 'repeated-rows', message }] };
}

/** Most metrics are distorted on a fold that tests only one class. Warns, or throws, if such folds are unavoidable. */
export function checkRareClass(
  { metric, folds }: { metric: string; folds: number },
  data: Dataset,
): Warning[] {
  if (
    data.folds ||
    data.target.kind === 'numeric' ||
    metric === 'accuracy' ||
    findMetric(metric).direction === 'minimize'
  )
    return [];
  const minorityRowCount = data.rows - Math.max(...countFrequencies(getLabels(data)));
  if (minorityRowCount >= folds) return [];
  const cause = `With ${formatCountedNoun(minorityRowCount, 'row')} outside the largest class, some of the ${folds} folds test only that class`;
  if (findMetric(metric).needs === 'probabilities')
    throw new InputError(`${cause}, and have no ${metric}. Lower --folds.`);
  return [{ code: 'rare-class', message: `${cause}, which distorts the mean ${metric}. Lower --folds.` }];
}

/** Warns if `heldOut` has classes that `data` lacks, or appears to be `data` itself. */
export function getDatasetWarnings(setName: string, heldOut: Dataset, data: Dataset): Warning[] {
  const createTargetGetter =
    ({ target }: Dataset): ((row: number) => unknown) =>
    (row) =>
      target.kind === 'numeric' ? target.numbers[row] : target.values[target.codes[row]];
  const unseenClasses =
    data.target.kind === 'numeric'
      ? []
      : getLabels(heldOut).values.filter((value) => !getLabels(data).values.includes(value));
  if (unseenClasses.length > 0)
    return [
      {
        code: 'unseen-classes',
        message: `The ${setName} has classes that the training data lacks: ${formatTruncatedList(unseenClasses.map(quoteValue))}.`,
      },
    ];
  const [getTrainingTarget, getHeldOutTarget] = [createTargetGetter(data), createTargetGetter(heldOut)];
  const isSame =
    data.rows === heldOut.rows &&
    listAllRows(data).every((row) => getTrainingTarget(row) === getHeldOutTarget(row));
  const message = `The ${setName} seems to be the training data, in which case its score is too high.`;
  return isSame ? [{ code: 'test-is-training', message }] : [];
}
