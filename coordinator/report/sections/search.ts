// The path of the search, and the gains of each step's candidates.
import type { SearchStep } from '../../../shared/diagnostics/progress.ts';
import { formatScore } from '../../../shared/metrics/format.ts';
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { toScore, toUtility } from '../../../shared/metrics/spec.ts';
import type { TriedMoves } from '../../store/records.ts';
import { renderCopyButton } from '../copy.ts';
import type { Gain, GainStep, PathFigure } from '../figures.ts';
import { renderCollapsible, renderFigure, renderSection, renderTable, type Section } from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { computeGain, formatGain } from '../scores.ts';

type PathStep = SearchStep & { readonly tried?: TriedMoves };

/** The number of moves to embed in the page, divided among the steps. Each step keeps its best moves. */
const MAX_TOTAL_MOVES = 40_000;
const MIN_MOVES_PER_STEP = 30;
const MAX_MOVES_PER_STEP = 1000;
/** For a metric in the target's unit, this is a fraction of the final score. */
const MIN_SHADING_SCALE = 0.002;

function getSearchPath({ steps }: ReportData): PathStep[] {
  return steps.filter((step) => step.action !== 'round' && step.action !== 'eliminate');
}

function formatStepLabel({ action, moved = [] }: SearchStep): string {
  return {
    start: 'start',
    add: `+ ${moved.join(', ')}`,
    remove: `− ${moved.join(', ')}`,
    retune: 'tuned settings',
    size: 'best of this size',
    generation: 'best of the population',
  }[action];
}

export function renderPathSection(report: ReportData): Section | undefined {
  const { metric } = report.run;
  const path = getSearchPath(report);
  if (path.length < 2 || path.every(({ action }) => action === 'start' || action === 'retune'))
    return undefined;
  const steps: PathFigure['steps'] = path.map((step) => ({
    kind: step.action === 'add' ? 'added' : step.action === 'remove' ? 'removed' : 'other',
    label: formatStepLabel(step),
    score: step.score,
  }));
  const rows = path.map((step, stepIndex) => [
    stepIndex + 1,
    formatStepLabel(step),
    step.features.length,
    formatScore(metric, step.score),
    stepIndex > 0 && formatGain(metric, path[stepIndex - 1].score, step.score),
    renderCopyButton(report, step.features),
  ]);
  return renderSection(
    'path',
    'Search path',
    'The selection score after each step. A positive gain is an improvement, also for a metric where lower is better.',
    renderFigure('path', { metric, steps }),
    renderCollapsible(
      'As a table',
      renderTable(['#Step', 'Move', '#Features', `#${metric}`, '#Gain', '#List'], rows),
    ),
  );
}

/** The first step's gains are relative to the `guess` baseline or, without baselines, to its worst candidate. */
function getFirstStepReference(
  { run: { metric }, result }: ReportData,
  moves: TriedMoves,
): { score: number; referenceLabel: string } {
  if (result?.baselines) return { score: result.baselines.guess.score, referenceLabel: 'guessing' };
  const utilities = moves
    .flatMap(([, score, estimate]) => score ?? estimate ?? [])
    .map((score) => toUtility(findMetric(metric), score));
  return {
    score: toScore(
      findMetric(metric),
      utilities.reduce((a, b) => Math.min(a, b)),
    ),
    referenceLabel: 'the worst move',
  };
}

/** Lists the full scores, then a race's estimates, each sorted best first, then the moves without a score. */
function computeMoveGains(metric: string, moves: TriedMoves, referenceScore: number): Gain[] {
  const rankMoves = (scoreIndex: 1 | 2): [readonly string[], number][] =>
    moves
      .flatMap((move) => (typeof move[scoreIndex] === 'number' ? [[move[0], move[scoreIndex]] as const] : []))
      .sort((a, b) => toUtility(findMetric(metric), b[1] - a[1]))
      .map(([features, score]) => [features, computeGain(metric, referenceScore, score)]);
  return [
    ...rankMoves(1),
    ...rankMoves(2).map((gain): Gain => [...gain, true]),
    ...moves.flatMap(([features, score, estimate]): Gain[] =>
      (score ?? estimate) === undefined ? [[features, null]] : [],
    ),
  ];
}

export function renderGainsSection(report: ReportData): Section | undefined {
  const { run, plan, origin } = report;
  const path = getSearchPath(report);
  const movesPerStep = Math.min(
    Math.max(MAX_TOTAL_MOVES / path.length, MIN_MOVES_PER_STEP),
    MAX_MOVES_PER_STEP,
  );
  const steps = path.flatMap((step, stepIndex): GainStep[] => {
    if (!step.tried) return [];
    // Among equal scores, the move that was taken must come first.
    const getPriority = ([features]: TriedMoves[number]): number => Number(features[0] === step.moved?.[0]);
    const moves = step.tried.toSorted((a, b) => getPriority(b) - getPriority(a));
    const { score, referenceLabel } =
      stepIndex > 0
        ? { score: path[stepIndex - 1].score, referenceLabel: undefined }
        : getFirstStepReference(report, moves);
    const gains = computeMoveGains(run.metric, moves, score).slice(0, movesPerStep);
    return [
      {
        stepNumber: stepIndex + 1,
        label: formatStepLabel(step),
        isRemoval: step.action === 'remove',
        referenceLabel,
        gains,
        candidateCount: moves.length,
      },
    ];
  });
  if (steps.length === 0) return undefined;
  const usesShortlist = plan.search?.shortlist !== undefined;
  return renderSection(
    'gains',
    'Gain per candidate',
    [
      'The gain in selection score if the step had added, or removed, this feature instead. Blue is better, orange is worse, and the move taken is outlined.',
      usesShortlist && ' The guided search fits only a shortlist in each step.',
      plan.search?.race &&
        ' The race dropped most candidates early: ≈ marks an estimate from a few folds, and grey candidates were not scored in that step.',
    ],
    renderFigure('gains', {
      metric: run.metric,
      steps,
      minShadingScale:
        MIN_SHADING_SCALE * (findMetric(run.metric).scale === 'target' ? path.at(-1)!.score || 1 : 1),
      showsWindowMap: origin.schema.kind === 'corpus' && !usesShortlist,
    }),
  );
}
