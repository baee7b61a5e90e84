// Charts of the result's predictions.
import * as Plot from '@observablehq/plot';
import { formatCount, formatPercent } from '../../../shared/text/format.ts';
import type { ConfusionFigure, CurvesFigure, ScatterFigure } from '../figures.ts';
import {
  COLOURS,
  computeOpacity,
  createRowLayout,
  formatTick,
  HALO,
  measureMaxWidth,
  truncateLabel,
} from './axes.ts';

type Cell = ConfusionFigure['cells'][number];
type Point = readonly [x: number, y: number];

const REFERENCE_LINE_STYLE = { stroke: COLOURS.muted, strokeDasharray: '4 4' };
/** In pixels. The tables next to the matrix show the full class names. */
const MAX_CLASS_LABEL_WIDTH = 130;

function drawCurveChart(
  [x, y]: readonly [x: string, y: string],
  {
    line,
    baseline,
    operatingPoint,
    label,
  }: { line: Point[]; baseline: Point[]; operatingPoint?: Point; label: string },
  width: number,
): Element {
  const axis: Plot.ScaleOptions = {
    percent: true,
    domain: [0, 100],
    grid: true,
    labelArrow: 'none',
    ticks: 5,
  };
  const markedPoints = operatingPoint ? [operatingPoint] : [];
  const [isNearLeft, isNearBottom] = [(operatingPoint?.[0] ?? 0) < 0.5, (operatingPoint?.[1] ?? 0) < 0.15];
  return Plot.plot({
    width,
    height: Math.min(width, 360),
    marginTop: 28,
    marginBottom: 42,
    x: { ...axis, label: `${x} (%)` },
    y: { ...axis, label: `${y} (%)` },
    marks: [
      Plot.line(baseline, REFERENCE_LINE_STYLE),
      Plot.line(line, { stroke: COLOURS.primary, strokeWidth: 2 }),
      Plot.dot(markedPoints, { r: 6, stroke: COLOURS.accent, strokeWidth: 2.5 }),
      Plot.text(markedPoints, {
        ...HALO,
        text: () => label,
        fill: COLOURS.accent,
        fontWeight: 600,
        textAnchor: isNearLeft ? 'start' : 'end',
        dx: isNearLeft ? 10 : -10,
        dy: isNearBottom ? -14 : 16,
      }),
    ],
  });
}

export function drawRocChart({ curve, point, label }: CurvesFigure, width: number): Element {
  const line = curve.map(([, recall, falsePositiveRate]): Point => [falsePositiveRate, recall]);
  const diagonal = [0, 1].map((bound): Point => [bound, bound]);
  const operatingPoint = [point.falsePositiveRate, point.recall] as const;
  return drawCurveChart(
    ['false positive rate', 'recall'],
    { line: [diagonal[0], ...line], baseline: diagonal, operatingPoint, label },
    width,
  );
}

export function drawPrecisionRecallChart(
  { curve, point, prevalence, label }: CurvesFigure,
  width: number,
): Element {
  const line = curve.map(([, recall, , precision]): Point => [recall, precision]);
  const baseline = [0, 1].map((bound): Point => [bound, prevalence]);
  const operatingPoint =
    point.precision === undefined ? undefined : ([point.recall, point.precision] as const);
  return drawCurveChart(['recall', 'precision'], { line, baseline, operatingPoint, label }, width);
}

export function drawScatterChart({ target, points }: ScatterFigure, width: number): Element {
  const domain = [Math.min(...points.flat()), Math.max(...points.flat())];
  const size = Math.min(width, 520);
  const axis: Plot.ScaleOptions = {
    domain,
    grid: true,
    nice: true,
    ticks: Math.floor(size / 100),
    tickFormat: formatTick,
    labelArrow: 'none',
  };
  const targetLabel = truncateLabel(target, size / 2);
  return Plot.plot({
    width: size,
    height: size - 20,
    marginLeft: 64,
    marginRight: 26,
    marginTop: 28,
    marginBottom: 42,
    x: { ...axis, label: `actual ${targetLabel}` },
    y: { ...axis, label: `predicted ${targetLabel}` },
    marks: [
      Plot.line(
        domain.map((bound) => [bound, bound]),
        REFERENCE_LINE_STYLE,
      ),
      Plot.dot(points, { r: 3, fill: COLOURS.primary, fillOpacity: 0.5 }),
    ],
  });
}

export function drawConfusionChart({ classes, cells }: ConfusionFigure, width: number): Element {
  const layout = createRowLayout(classes, width, Math.min(0.4 * width, MAX_CLASS_LABEL_WIDTH));
  const marginLeft = layout.marginLeft + 18;
  const minCellWidth = Math.max(measureMaxWidth(cells.map((cell) => String(cell[2]))) + 4, 24);
  const cellWidth = Math.min(Math.max((width - marginLeft) / classes.length, minCellWidth), 90);
  const labelWidth = Math.min(measureMaxWidth(classes), MAX_CLASS_LABEL_WIDTH) + 4;
  const rotatesLabels = labelWidth > cellWidth;
  const marginTop = rotatesLabels ? labelWidth + 30 : 42;
  const channels = { x: (cell: Cell) => cell[1], y: (cell: Cell) => cell[0] };
  const formatTooltip = ([gold, predicted, rowCount, fraction]: Cell): string =>
    `${gold} predicted as ${predicted}: ${formatCount(rowCount)} (${formatPercent(fraction)}%)`;
  const formatLabel = (name: string): string => truncateLabel(name, MAX_CLASS_LABEL_WIDTH);
  return Plot.plot({
    marginLeft,
    marginTop,
    marginRight: 0,
    marginBottom: 2,
    padding: 0.05,
    width: marginLeft + cellWidth * classes.length,
    height: marginTop + 30 * classes.length,
    x: {
      type: 'band',
      domain: classes,
      axis: 'top',
      label: 'predicted',
      tickSize: 0,
      tickFormat: formatLabel,
      tickRotate: rotatesLabels ? -90 : 0,
    },
    y: { ...layout.y, label: 'true' },

    marks: [
      Plot.cell(cells, {
        ...channels,
        fill: COLOURS.primary,
        fillOpacity: (cell: Cell) => computeOpacity(Math.sqrt(cell[3])),
        title: formatTooltip,
      }),
      Plot.text(cells, {
        ...channels,
        text: (cell: Cell) => String(cell[2]),
        title: formatTooltip,
      }),
    ],
  });
}
