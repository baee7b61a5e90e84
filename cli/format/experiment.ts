// Formats an experiment's results: one table per heading, with the file's reference scores beside the computed ones.
import type { ExperimentResult, StageResult } from '../../api/types.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { formatCountedNoun, formatPercent, formatSigned } from '../../shared/text/format.ts';
import { escapeControlCharacters } from './output.ts';
import { formatEvaluationCounts, getSelectionOrder } from './result.ts';
import { CEILING_LABEL, formatErrors, formatRules } from './stages.ts';
import { formatTable } from './table.ts';

type Column = readonly [header: string, formatCell: (stage: StageResult) => string | undefined];

function formatStageTitle({ label, ceiling }: StageResult): string {
  return ceiling ? `${label} ${CEILING_LABEL}` : label;
}

function createScoreColumns(part: 'development' | 'test', header: string, referenceName: string): Column[] {
  const formatGap = (stage: StageResult): string | undefined => {
    const [score, referencePercent] = [stage[part]?.score, stage.reference?.[part]];
    return score === undefined || referencePercent === undefined
      ? undefined
      : formatSigned(score - referencePercent / 100, formatPercent);
  };
  return [
    [header, (stage) => stage[part] && formatScore(stage.metric, stage[part].score)],
    [referenceName, ({ reference }) => reference?.[part]?.toFixed(2)],
    ['gap', formatGap],
  ];
}

/** Columns without any value are omitted. */
function formatScoreTable(stages: readonly StageResult[], referenceName: string): string {
  const allColumns: Column[] = [
    ['stage', formatStageTitle],
    ['learner', ({ learner }) => learner],
    ['metric', ({ metric }) => metric],
    [
      'folds',
      ({ scoreKind, test, metric, score }) =>
        scoreKind === test?.kind ? undefined : formatScore(metric, score),
    ],
    ...createScoreColumns('development', 'dev', referenceName),
    ...createScoreColumns('test', 'test', referenceName),
    ['run', ({ run }) => run],
  ];
  const columns = allColumns.filter(([, formatCell]) =>
    stages.some((stage) => formatCell(stage) !== undefined),
  );
  return formatTable(
    columns.map(([header]) => header),
    stages.map((stage) => columns.map(([, formatCell]) => formatCell(stage) ?? '')),
  );
}

function formatSelection(stage: StageResult, referenceName: string): string {
  const { command, features, reference, spelling, settings } = stage;
  const added = getSelectionOrder(stage);
  const lines = [
    command === 'select' &&
      (added.length > 0 ? `added: ${added.join(', ')}` : `chosen: ${features.join(', ')}`),
    command === 'tune' && `tuned to: ${spelling ?? formatSettings(settings)}`,
    reference?.features && `${referenceName}: ${reference.features.join(', ')}`,
  ];
  return lines.flatMap((line) => (line ? escapeControlCharacters(line) : [])).join('\n');
}

function formatDetails(stage: StageResult, referenceName: string): string[] {
  const effects = stage.reference?.rules;
  const parts = [
    formatSelection(stage, referenceName),
    formatRules(stage, effects && { name: referenceName, effects }),
    formatErrors(stage),
  ];
  const text = parts.filter(Boolean).join('\n\n');
  return text
    ? [`${escapeControlCharacters(formatStageTitle(stage))}\n${text.replace(/^(?=.)/gm, '  ')}`]
    : [];
}

export function formatExperiment({ title, reference, stages, evaluations }: ExperimentResult): string {
  const sections: StageResult[][] = [];
  for (const stage of stages) {
    if (stage.heading !== undefined || sections.length === 0) sections.push([]);
    sections[sections.length - 1].push(stage);
  }
  const blocks = sections.flatMap((section) => [
    escapeControlCharacters(section[0].heading ?? ''),
    formatScoreTable(section, reference),
    ...section.flatMap((stage) => formatDetails(stage, reference)),
  ]);
  const summary = `${formatCountedNoun(stages.length, 'stage')}: ${formatEvaluationCounts(evaluations)}`;
  return [escapeControlCharacters(title ?? ''), ...blocks, summary].filter(Boolean).join('\n\n');
}
