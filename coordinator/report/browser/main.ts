/*! Includes Observable Plot (Copyright 2020-2025 Observable, Inc.) and D3 (Copyright 2010-2026 Mike Bostock), under the ISC licence, and fastest-levenshtein (Copyright (c) 2020 Kasper Unn Weihe), under the MIT licence. */
// The report's browser script. It draws each figure from its embedded JSON.
import type { FigureData } from '../figures.ts';
import {
  drawComparisonChart,
  drawFrequenciesChart,
  drawImportanceChart,
  drawPathChart,
  drawRoundsChart,
  drawSizeChart,
} from './charts.ts';
import { enableCopyButtons } from './copy.ts';
import { createElement, createResponsiveChart, watchOverflow } from './dom.ts';
import { createGainsExplorer } from './gains.ts';
import {
  drawConfusionChart,
  drawPrecisionRecallChart,
  drawRocChart,
  drawScatterChart,
} from './predictions.ts';
import { createSubsetsTable } from './subsets.ts';

function makeResponsive<Data>(drawChart: (data: Data, width: number) => Element): (data: Data) => Element {
  return (data) => createResponsiveChart((width) => drawChart(data, width));
}

const FIGURE_RENDERERS: { [Kind in keyof FigureData]: (data: FigureData[Kind]) => Element } = {
  comparison: makeResponsive(drawComparisonChart),
  importance: makeResponsive(drawImportanceChart),
  size: makeResponsive(drawSizeChart),
  path: makeResponsive(drawPathChart),
  rounds: makeResponsive(drawRoundsChart),
  roc: makeResponsive(drawRocChart),
  precisionRecall: makeResponsive(drawPrecisionRecallChart),
  scatter: makeResponsive(drawScatterChart),
  confusion: makeResponsive(drawConfusionChart),
  frequencies: makeResponsive(drawFrequenciesChart),
  gains: createGainsExplorer,
  subsets: createSubsetsTable,
};

/** The page follows the system theme until the user clicks this button. */
function createThemeButton(): Element {
  const { style } = document.documentElement;
  const toggleTheme = (): void => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
  };
  return createElement('button', { onclick: toggleTheme }, 'Switch theme');
}

enableCopyButtons();
document.querySelector('nav')!.append(createThemeButton());
for (const container of document.querySelectorAll<HTMLElement>('[data-figure]')) {
  const renderFigure = FIGURE_RENDERERS[container.dataset.figure as keyof FigureData];
  container.append(renderFigure(JSON.parse(container.firstElementChild!.textContent) as never));
}
document.querySelectorAll<HTMLElement>('.scroll').forEach(watchOverflow);
