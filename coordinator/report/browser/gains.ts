// Each candidate's gain: an overview of all steps, and a chart of the step that the user selects.
import * as Plot from '@observablehq/plot';
import { formatPosition, parseFeatureName } from '../../../shared/features/feature-name.ts';
import { formatDifference } from '../../../shared/metrics/format.ts';
import { formatCount } from '../../../shared/text/format.ts';
import type { GainsFigure, GainStep } from '../figures.ts';
import {
  COLOURS,
  computeOpacity,
  createGainAxis,
  createRowLayout,
  createValueLabels,
  measureMaxWidth,
  ROW_HEIGHT,
  truncateLabel,
} from './axes.ts';
import { createElement, createNote, createResponsiveChart } from './dom.ts';

/** A move's gain, with its row and column in a chart. */
interface Cell {
  readonly row: string;
  readonly column: string;
  readonly gain: number | null;
  readonly isTaken: boolean;
  readonly text: string;
  readonly title: string;
  /** The absolute gain, as a fraction of the largest in its step. */
  readonly intensity: number;
}

const MAX_BARS = 20;
const MAX_COLUMNS_WITH_VALUES = 7;
const MAX_OVERVIEW_ROWS = 25;

function getCellColour({ gain }: Cell): string {
  return gain! < 0 ? COLOURS.accent : COLOURS.primary;
}

function createCells(
  { metric, minShadingScale }: GainsFigure,
  step: GainStep,
  getCoordinates: (features: readonly string[]) => string[][],
): Cell[] {
  const scoredGains = step.gains.flatMap(([, gain]) => gain ?? []);
  const shadingScale = Math.max(...scoredGains.map(Math.abs), minShadingScale);
  return step.gains.flatMap(([features, gain, isEstimate], rank) => {
    const text = gain === null ? '' : `${isEstimate ? '≈' : ''}${formatDifference(metric, gain)}`;
    const title = `Step ${step.stepNumber}: ${step.isRemoval ? '−' : '+'} ${features.join(', ')}\n${text || 'no score'}`;
    const cellFields = {
      gain,
      text,
      title,
      isTaken: rank === 0,
      intensity: Math.abs(gain ?? 0) / shadingScale,
    };
    return getCoordinates(features).map(([row, column]) => ({ row, column, ...cellFields }));
  });
}

function drawHeatMap(
  cells: readonly Cell[],
  rows: readonly string[],
  columns: readonly string[],
  axisLabel: string,
  width: number,
): Element {
  const layout = createRowLayout(rows, width);
  const textWidth = measureMaxWidth(cells.map(({ text }) => text)) + 4;
  // With few columns, scroll horizontally rather than hide the values.
  const minCellWidth = columns.length <= MAX_COLUMNS_WITH_VALUES ? Math.max(textWidth, 44) : 26;
  const cellWidth = Math.min(Math.max((width - layout.marginLeft) / columns.length, minCellWidth), 110);
  const channels = { x: 'column', y: 'row', title: 'title' };
  return Plot.plot({
    ...layout,
    marginTop: 40,
    marginBottom: 4,
    marginRight: 2,
    padding: 0.06,
    width: layout.marginLeft + cellWidth * columns.length,
    height: rows.length * ROW_HEIGHT + 44,
    x: { type: 'band', domain: columns, axis: 'top', label: axisLabel, tickSize: 0 },

    marks: [
      Plot.cell(
        cells.filter(({ gain }) => gain === null),
        { ...channels, fill: COLOURS.missing },
      ),
      Plot.cell(
        cells.filter(({ gain }) => gain !== null),
        { ...channels, fill: getCellColour, fillOpacity: ({ intensity }: Cell) => computeOpacity(intensity) },
      ),
      Plot.cell(
        cells.filter(({ isTaken }) => isTaken),
        { ...channels, stroke: 'currentColor', className: 'taken', strokeWidth: 2 },
      ),
      cellWidth >= textWidth ? Plot.text(cells, { ...channels, text: 'text', fontSize: 11 }) : null,
    ],
  });
}

/** Splits a name such as `word_L2`. A feature without a position suffix describes the focus word. */
function parseWindowFeature(feature: string): { attribute: string; position: string; offset: number } {
  const { template: attribute, offset } = parseFeatureName(feature) ?? { template: feature, offset: 0 };
  return { attribute, position: formatPosition(offset), offset };
}

/** The rows and columns come from all steps, so that the layout is the same for every step. */
function drawWindowMap(figure: GainsFigure, step: GainStep, width: number): Element {
  const windowFeatures = figure.steps.flatMap(({ gains }) =>
    gains.flatMap(([features]) => features.map(parseWindowFeature)),
  );
  const rows = [...new Set(windowFeatures.map(({ attribute }) => attribute))];
  const sortedByOffset = windowFeatures.toSorted((a, b) => a.offset - b.offset);
  const columns = [...new Set(sortedByOffset.map(({ position }) => position))];
  const cells = createCells(figure, step, (features) =>
    features.map(parseWindowFeature).map(({ attribute, position }) => [attribute, position]),
  );
  return drawHeatMap(cells, rows, columns, 'position in the window', width);
}

function drawGainBars(figure: GainsFigure, step: GainStep, width: number): Element {
  const cells = createCells(figure, step, (features) => [[features.join(', '), '']]).slice(0, MAX_BARS);
  const scoredCells = cells.filter(({ gain }) => gain !== null);
  const channels = { x: 'gain', y: 'row', title: 'title', insetTop: 2, insetBottom: 2 };
  const labels = cells.map(({ row }) => row);
  const valueLabels = createValueLabels(
    labels,
    cells.map(({ text }) => text || 'no score'),
  );
  return Plot.plot({
    ...createRowLayout(labels, width),
    marginRight: valueLabels.marginRight,
    x: createGainAxis(
      figure.metric,
      `gain in ${figure.metric}${step.referenceLabel ? ` over ${step.referenceLabel}` : ''}`,
    ),
    marks: [
      Plot.barX(scoredCells, { ...channels, fill: getCellColour }),
      Plot.barX(scoredCells.slice(0, 1), {
        ...channels,
        stroke: 'currentColor',
        className: 'taken',
        strokeWidth: 2,
      }),
      Plot.ruleX([0]),
      valueLabels.mark,
    ],
  });
}

/** A heat map of move by step, for the moves with the best rank in any step. */
function drawOverview(figure: GainsFigure, steps: readonly GainStep[], width: number): Element {
  const formatColumnLabel = ({ stepNumber, isRemoval }: GainStep): string =>
    `${stepNumber}${isRemoval ? '−' : ''}`;
  const cellsByStep = steps.map((step) =>
    createCells(figure, step, (features) => [[features.join(', '), formatColumnLabel(step)]]),
  );
  const rankedRows = cellsByStep
    .flatMap((cells) => cells.flatMap(({ row, gain }, rank) => (gain === null ? [] : [{ row, rank }])))
    .sort((a, b) => a.rank - b.rank);
  const rows = [...new Set(rankedRows.map(({ row }) => row))].slice(0, MAX_OVERVIEW_ROWS);
  const cells = cellsByStep.flat().filter(({ row }) => rows.includes(row));
  return drawHeatMap(cells, rows, steps.map(formatColumnLabel), 'step', width);
}

function createStepView(figure: GainsFigure, step: GainStep): Node[] {
  const showsWindowMap = figure.showsWindowMap && !step.referenceLabel;
  const visibleCount = Math.min(step.gains.length, showsWindowMap ? Infinity : MAX_BARS);
  return [
    createResponsiveChart((width) =>
      showsWindowMap ? drawWindowMap(figure, step, width) : drawGainBars(figure, step, width),
    ),
    ...(visibleCount < step.candidateCount
      ? [createNote(`The best ${visibleCount} of ${formatCount(step.candidateCount)} candidates.`)]
      : []),
  ];
}

export function createGainsExplorer(figure: GainsFigure): Element {
  const { steps } = figure;
  const view = createElement('div', {}, ...createStepView(figure, steps[0]));
  const options = steps.map(({ stepNumber, label }) =>
    createElement('option', {}, `${stepNumber}. ${truncateLabel(label, 400)}`),
  );
  const stepSelect = createElement('select', {}, ...options);
  stepSelect.onchange = () =>
    view.replaceChildren(...createStepView(figure, steps[stepSelect.selectedIndex]));
  const explorer = createElement(
    'div',
    {},
    createElement('div', { className: 'controls' }, createElement('label', {}, 'Step', stepSelect)),
    view,
  );
  // Each step needs a row for the move that it took.
  const overviewSteps = steps.filter(({ referenceLabel }) => !referenceLabel).slice(0, MAX_OVERVIEW_ROWS);
  if (overviewSteps.length > 1) {
    explorer.append(
      createElement('h3', {}, `Best candidates, up to step ${overviewSteps.at(-1)!.stepNumber}`),
      createNote('Shading is relative to the largest change in each step. A − marks a removal step.'),
      createResponsiveChart((width) => drawOverview(figure, overviewSteps, width)),
    );
  }
  return explorer;
}
