// Experiments, and post-processing rules.
import { formatDifference, formatScore } from '../../../shared/metrics/format.ts';
import type { StageRun } from '../experiment.ts';
import { html, renderSection, renderTable, type Content, type Section } from '../html.ts';
import type { ReportData } from '../report-data.ts';

type Column = readonly [heading: string, renderCell: (stage: StageRun) => Content];

function createScoreColumns(
  partition: 'development' | 'test',
  heading: string,
  referenceName: string,
): Column[] {
  return [
    [
      `#${heading}`,
      ({ result }) => result?.[partition] && formatScore(result.metric, result[partition].score),
    ],
    [`#${referenceName}`, ({ stage }) => stage.reference?.[partition]?.toFixed(2)],
  ];
}

function formatCrossValidationScore({ result }: StageRun): Content {
  if (!result || result.scoreKind === result.test?.kind) return undefined;
  return `${result.scoreKind === 'selection' ? '* ' : ''}${formatScore(result.metric, result.score)}`;
}

export function renderExperimentSection({
  run: currentRun,
  origin: { experiment },
  stages,
}: ReportData): Section | undefined {
  if (!experiment) return undefined;
  const renderStageName = ({ stage: { label, options }, run }: StageRun): Content => [
    run?.id === currentRun.id ? html`<b>${label}</b>` : label,
    run?.ceiling && ' (ceiling)',
    options.task === 'chunking' && ' (without types)',
  ];
  const allColumns: Column[] = [
    ['Stage', renderStageName],
    ['Learner', ({ run }) => run && `${run.learner}, ${run.metric}`],
    ['#Folds', formatCrossValidationScore],
    ...createScoreColumns('development', 'Dev', experiment.reference),
    ...createScoreColumns('test', 'Test', experiment.reference),
    [
      'Run',
      ({ run }) => (run ? [run.id, run.status !== 'finished' && ` (${run.status})`] : 'no separate run'),
    ],
  ];
  const columns = allColumns.filter(([, renderCell]) => stages.some(renderCell));
  return renderSection(
    'experiment',
    experiment.title ?? 'Experiment',
    [
      'The rest of this page describes the stage in bold; each run has a separate report. A * marks a selection score, which is optimistic.',
      stages.some(({ run }) => run?.ceiling) &&
        ' A ceiling is an upper bound that uses gold chunks, which new text does not have.',
    ],
    renderTable(
      columns.map(([heading]) => heading),
      stages.map((stage) => columns.map(([, renderCell]) => renderCell(stage))),
    ),
  );
}

export function renderRulesSection({ run: { metric }, result }: ReportData): Section | undefined {
  if (!result?.rules) return undefined;
  const { verdicts: ruleEffects, before: scoresWithoutRules } = result.rules;
  const titles = { training: 'Folds', development: 'Dev', test: 'Test' };
  const partitions = (['training', 'development'] as const).filter(
    (partition) => partition in scoresWithoutRules,
  );
  const scores = Object.entries(scoresWithoutRules).map(
    ([partition, score]) => `${titles[partition as keyof typeof titles]} ${formatScore(metric, score)}`,
  );
  const rows = ruleEffects.map((ruleEffect) => [
    ruleEffect.name,
    ...partitions.map((partition) => formatDifference(metric, ruleEffect[partition]!)),
    ruleEffect.kept ? html`<b>kept</b>` : 'dropped',
  ]);
  return renderSection(
    'rules',
    'Post-processing rules',
    `The effect of each rule alone on ${metric}. The scores without any rule: ${scores.join(', ')}.`,
    renderTable(['Rule', ...partitions.map((partition) => `#${titles[partition]}`), 'Decision'], rows),
  );
}
