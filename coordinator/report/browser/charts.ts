// Charts of scores.
import * as Plot from '@observablehq/plot';
import { formatDifference, formatScore } from '../../../shared/metrics/format.ts';
import { formatCount } from '../../../shared/text/format.ts';
import type {
  ComparisonFigure,
  FrequenciesFigure,
  ImportanceFigure,
  PathFigure,
  RoundsFigure,
  SizeFigure,
} from '../figures.ts';
import {
  COLOURS,
  createGainAxis,
  createIntegerTicks,
  createRowLayout,
  createScoreAxis,
  createValueLabels,
  HALO,
  measureMaxWidth,
} from './axes.ts';

type Point = SizeFigure['points'][number];
type Step = PathFigure['steps'][number];
type Round = RoundsFigure['rounds'][number];
type Bar = ImportanceFigure['bars'][number];

/** A longer path is drawn as a line chart, without a labelled row for each step. */
const MAX_LABELLED_STEPS = 40;
/** Sizes that span more than this factor get a logarithmic axis. */
const MAX_LINEAR_AXIS_RATIO = 30;
const LINE_CHART_LAYOUT = { height: 300, marginLeft: 64, marginRight: 28, marginTop: 28, marginBottom: 42 };

export function drawComparisonChart(
  { metric, rows, isOptimistic }: ComparisonFigure,
  width: number,
): Element {
  const labels = rows.map(({ label }) => label);
  const layout = createRowLayout(labels, width, 0.3 * width);
  const wrapsLabels = measureMaxWidth(labels) > layout.marginLeft - 16;
  const valueLabels = createValueLabels(
    labels,
    rows.map(({ score }) => formatScore(metric, score)),
  );
  const foldPoints = rows.flatMap(({ label, foldScores }) => foldScores.map((score) => ({ label, score })));
  const intervals = rows.flatMap(({ label, interval }) =>
    interval ? { label, low: interval[0], high: interval[1] } : [],
  );
  const getColour = ({ label }: { label: string }): string =>
    label === labels[0] ? COLOURS.primary : COLOURS.muted;
  const channels = { x: 'score', y: 'label' };
  return Plot.plot({
    ...layout,
    height: rows.length * (wrapsLabels ? 40 : 28) + 50,
    marginRight: valueLabels.marginRight,
    x: { ...createScoreAxis(metric), inset: 10, tickSpacing: 90 },
    y: { ...layout.y, axis: null },
    marks: [
      Plot.axisY({ tickSize: 0, label: null, lineWidth: wrapsLabels ? layout.marginLeft / 14 : Infinity }),
      Plot.dot(foldPoints, { ...channels, r: 3, fill: getColour, fillOpacity: 0.45 }),
      Plot.ruleY(intervals, { y: 'label', x1: 'low', x2: 'high', stroke: COLOURS.primary, strokeWidth: 3 }),
      Plot.dot(rows, {
        ...channels,
        r: 7,
        stroke: getColour,
        strokeWidth: 2,
        fill: (row: (typeof rows)[number]) =>
          isOptimistic && row === rows[0] ? COLOURS.background : getColour(row),
      }),
      valueLabels.mark,
    ],
  });
}

export function drawImportanceChart({ metric, bars }: ImportanceFigure, width: number): Element {
  const labels = bars.map(({ feature }) => feature);
  const valueLabels = createValueLabels(
    labels,
    bars.map(({ loss }) => formatDifference(metric, loss)),
  );
  const getFill = ({ low, high }: Bar): string =>
    low > 0 ? COLOURS.primary : high < 0 ? COLOURS.accent : COLOURS.tint;
  return Plot.plot({
    ...createRowLayout(labels, width),
    marginRight: valueLabels.marginRight,
    x: createGainAxis(metric, `${metric} degradation`),
    marks: [
      Plot.barX(bars, {
        x: 'loss',
        y: 'feature',
        fill: getFill,
        title: 'feature',
        insetTop: 2,
        insetBottom: 2,
      }),
      Plot.ruleX([0], { stroke: COLOURS.muted }),
      Plot.ruleY(bars, { y: 'feature', x1: 'low', x2: 'high', strokeWidth: 1.5, marker: 'tick' }),
      valueLabels.mark,
    ],
  });
}

export function drawSizeChart(
  { metric, points, selectedSize, oneSeSize }: SizeFigure,
  width: number,
): Element {
  const channels = { x: 'size', y: 'score' };
  const formatTooltip = ({ size, score, standardError }: Point): string =>
    `Size ${size}: ${formatScore(metric, score)} ± ${formatScore(metric, standardError)}`;
  const [minSize, maxSize] = [points[0].size, points.at(-1)!.size];
  const isLogarithmic = maxSize > MAX_LINEAR_AXIS_RATIO * minSize;
  const createRingMarks = (
    markedSize: number | undefined,
    label: string,
    colour: string,
    dy: number,
  ): Plot.Markish => {
    const markedPoints = points.filter(({ size }) => size === markedSize);
    return [
      Plot.dot(markedPoints, { ...channels, r: 7, stroke: colour, strokeWidth: 2.5 }),
      Plot.text(markedPoints, {
        ...channels,
        ...HALO,
        text: () => label,
        dy,
        fill: colour,
        fontWeight: 600,
        textAnchor: markedSize === minSize ? 'start' : 'middle',
      }),
    ];
  };
  const band = {
    y1: (point: Point) => point.score - point.standardError,
    y2: (point: Point) => point.score + point.standardError,
  };
  return Plot.plot({
    ...LINE_CHART_LAYOUT,
    width,
    x: {
      label: 'features',
      inset: 10,
      ...(isLogarithmic
        ? { type: 'log', tickFormat: ',d', labelArrow: 'none' }
        : createIntegerTicks(minSize, maxSize, width)),
    },
    y: { ...createScoreAxis(metric), insetTop: 16 },
    marks: [
      Plot.areaY(points, { x: 'size', ...band, fill: COLOURS.tint, fillOpacity: 0.7 }),
      Plot.line(points, {
        ...channels,
        stroke: COLOURS.primary,
        marker: points.length < width / 10 && 'circle',
      }),
      createRingMarks(selectedSize, 'selected', COLOURS.accent, -17),
      oneSeSize === selectedSize ? null : createRingMarks(oneSeSize, 'within 1 SE', COLOURS.primary, 19),
      Plot.tip(points, Plot.pointerX({ ...channels, title: formatTooltip })),
    ],
  });
}

export function drawPathChart({ metric, steps }: PathFigure, width: number): Element {
  const colours = { added: COLOURS.primary, removed: COLOURS.accent, other: COLOURS.muted };
  const numberedSteps = steps.map((step, index) => ({
    ...step,
    stepNumber: index + 1,
    row: `${index + 1}. ${step.label}`,
  }));
  const getFill = ({ kind }: Step): string => colours[kind];
  const formatTooltip = ({ row, score }: (typeof numberedSteps)[number]): string =>
    `${row}\n${formatScore(metric, score)}`;
  if (steps.length > MAX_LABELLED_STEPS) {
    const channels = { x: 'stepNumber', y: 'score' };
    return Plot.plot({
      ...LINE_CHART_LAYOUT,
      width,
      x: { label: 'step (removals in orange)', ...createIntegerTicks(1, steps.length, width) },
      y: createScoreAxis(metric),
      marks: [
        Plot.line(numberedSteps, { ...channels, stroke: COLOURS.tint }),
        Plot.dot(numberedSteps, { ...channels, fill: getFill, title: formatTooltip, tip: true }),
      ],
    });
  }
  const channels = { x: 'score', y: 'row' };
  const layout = createRowLayout(
    numberedSteps.map(({ row }) => row),
    width,
  );
  return Plot.plot({
    ...layout,
    marginRight: measureMaxWidth(steps.map(({ score }) => formatScore(metric, score))) + 16,
    x: { ...createScoreAxis(metric), inset: 8 },
    y: { ...layout.y, axis: null },
    marks: [
      Plot.axisY({
        tickSize: 0,
        tickFormat: layout.y?.tickFormat,
        textAnchor: 'start',
        dx: 8 - layout.marginLeft,
      }),
      Plot.line(numberedSteps, { ...channels, stroke: COLOURS.tint, strokeWidth: 2 }),
      Plot.dot(numberedSteps, { ...channels, r: 5, fill: getFill, title: formatTooltip }),
      Plot.text(numberedSteps, {
        ...channels,
        ...HALO,
        text: ({ score }: Step) => formatScore(metric, score),
        textAnchor: 'start',
        dx: 10,
      }),
    ],
  });
}

export function drawRoundsChart({ rounds }: RoundsFigure, width: number): Element {
  const formatSurvivors = ({ survivorCount, entrantCount }: Round): string =>
    `${formatCount(survivorCount)} of ${formatCount(entrantCount)}`;
  const maxEntrantCount = Math.max(...rounds.map(({ entrantCount }) => entrantCount));
  return Plot.plot({
    ...createRowLayout(
      rounds.map(({ label }) => label),
      width,
    ),
    marginRight: 96,
    x: {
      label: 'surviving settings, of those scored',
      ...createIntegerTicks(0, maxEntrantCount, width / 2),
    },
    marks: [
      Plot.barX(rounds, { x: 'entrantCount', y: 'label', fill: COLOURS.tint }),
      Plot.barX(rounds, { x: 'survivorCount', y: 'label', fill: COLOURS.primary }),
      Plot.text(rounds, { x: 'entrantCount', y: 'label', text: formatSurvivors, textAnchor: 'start', dx: 6 }),
    ],
  });
}

export function drawFrequenciesChart({ axisLabel, bars }: FrequenciesFigure, width: number): Element {
  return Plot.plot({
    ...createRowLayout(
      bars.map(({ label }) => label),
      width,
    ),
    x: { label: axisLabel, labelArrow: 'none', percent: true, domain: [0, 100], grid: true, ticks: 5 },
    marks: [
      Plot.barX(bars, {
        x: 'fraction',
        y: 'label',
        fill: COLOURS.primary,
        title: 'label',
        insetTop: 2,
        insetBottom: 2,
      }),
    ],
  });
}
