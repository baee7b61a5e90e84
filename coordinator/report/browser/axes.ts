// Colours, axes and layout helpers shared by the charts.
import { text, type Markish, type PlotOptions, type ScaleOptions } from '@observablehq/plot';
import { findMetric } from '../../../shared/metrics/metrics.ts';

/** style.css defines these for each theme. Blue and orange remain distinguishable with colour blindness. */
export const COLOURS = {
  primary: 'var(--primary)',
  tint: 'var(--tint)',
  accent: 'var(--accent)',
  muted: 'var(--muted)',
  missing: 'var(--border)',
  background: 'var(--background)',
};
/** Keeps a label legible where a line runs behind it. */
export const HALO = { fill: 'currentColor', stroke: COLOURS.background, strokeWidth: 4 };
export const ROW_HEIGHT = 24;

const MEASURING_CONTEXT = Object.assign(document.createElement('canvas').getContext('2d')!, {
  font: '12px system-ui, sans-serif',
});

/** The opacity of a heat map cell, for an `intensity` from 0 to 1. Text stays legible at 1, in both themes. */
export function computeOpacity(intensity: number): number {
  return 0.05 + 0.5 * intensity;
}

/** Formats a number of any magnitude compactly. */
export function formatTick(value: number): string {
  const rounded = Number(value.toPrecision(7));
  return rounded !== 0 && (Math.abs(rounded) >= 1e6 || Math.abs(rounded) < 1e-3)
    ? rounded.toExponential()
    : String(rounded);
}

/** An axis for score differences, where higher is always better. */
export function createGainAxis(metric: string, label: string): ScaleOptions {
  const isPercent = findMetric(metric).scale === 'fraction';
  return {
    label: isPercent ? `${label} (%)` : label,
    percent: isPercent,
    tickFormat: formatTick,
    labelArrow: 'none',
    grid: true,
    nice: true,
  };
}

/** The axis of a loss is reversed, so that better is up, or to the right, in every chart. */
export function createScoreAxis(metric: string): ScaleOptions {
  const isLoss = findMetric(metric).direction === 'minimize';
  return { ...createGainAxis(metric, isLoss ? `${metric} (lower is better)` : metric), reverse: isLoss };
}

/** The width in pixels of the widest of `texts`. */
export function measureMaxWidth(texts: readonly string[]): number {
  return Math.ceil(
    texts.reduce((maxWidth, label) => Math.max(maxWidth, MEASURING_CONTEXT.measureText(label).width), 0),
  );
}

/** Draws `texts` in the right margin, one for each row in `labels`. */
export function createValueLabels(
  labels: readonly string[],
  texts: readonly string[],
): { marginRight: number; mark: Markish } {
  const marginRight = measureMaxWidth(texts) + 20;
  return {
    marginRight,
    mark: text(texts, { y: labels, text: texts, frameAnchor: 'right', dx: marginRight - 2 }),
  };
}

/**
 * Fits `label` on one line of at most `maxWidth` pixels. The middle is elided, because long names often differ only at
 * their ends.
 */
export function truncateLabel(label: string, maxWidth: number): string {
  const characters = [...label.replace(/\s/g, ' ')];
  let truncated = characters.join('');
  for (
    let halfLength = Math.min(characters.length >> 1, Math.ceil(maxWidth / 6));
    halfLength > 0 && measureMaxWidth([truncated]) > maxWidth;
    halfLength--
  )
    truncated = [...characters.slice(0, halfLength), '…', ...characters.slice(-halfLength)].join('');
  return truncated;
}

/** A layout with one row per label, and a left margin that fits the labels, up to `maxLabelWidth` pixels. */
export function createRowLayout(
  labels: readonly string[],
  width: number,
  maxLabelWidth = 0.4 * width,
): PlotOptions & { marginLeft: number } {
  const formatLabel = (label: string): string => truncateLabel(label, maxLabelWidth);
  return {
    width,
    height: labels.length * ROW_HEIGHT + 50,
    marginTop: 8,
    marginBottom: 42,
    marginLeft: Math.min(measureMaxWidth(labels), maxLabelWidth) + 16,
    y: { type: 'band', domain: labels, label: null, tickSize: 0, tickFormat: formatLabel },
  };
}

/** Integer ticks only, and no more than fit in `width` pixels. */
export function createIntegerTicks(min: number, max: number, width: number): ScaleOptions {
  return {
    ticks: Math.max(1, Math.min(max - min, Math.floor(width / 60))),
    tickFormat: 'd',
    labelArrow: 'none',
  };
}
