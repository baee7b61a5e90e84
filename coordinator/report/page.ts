// Renders the report as one self-contained HTML document.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolvePackageFile, VERSION } from '../../shared/util/package-files.ts';
import { DEFAULT_STORE } from '../store/records.ts';
import { html, Markup, renderJsonScript, type Section } from './html.ts';
import type { ReportData, StoredReport } from './report-data.ts';
import { renderClassesSection } from './sections/classes.ts';
import { renderImportanceSection } from './sections/importance.ts';
import { renderCurvesSection, renderScatterSection } from './sections/predictions.ts';
import { renderResultSection } from './sections/result.ts';
import { renderRepeatSection, renderSubsetsSection, renderWorkersSection } from './sections/run.ts';
import { renderGainsSection, renderPathSection } from './sections/search.ts';
import { renderSizeSection } from './sections/size.ts';
import { renderStabilitySection } from './sections/stability.ts';
import { renderExperimentSection, renderRulesSection } from './sections/stages.ts';
import { formatTitle, renderHeader, renderSummarySection } from './sections/summary.ts';
import { renderTuningSection } from './sections/tuning.ts';

/**
 * In page order: the quality of the result, then the search that found it. Each returns undefined for a run that it
 * does not apply to.
 */
const SECTION_RENDERERS: readonly ((report: ReportData) => Section | undefined)[] = [
  renderSummarySection,
  renderResultSection,
  renderExperimentSection,
  renderImportanceSection,
  renderSizeSection,
  renderTuningSection,
  renderRulesSection,
  renderCurvesSection,
  renderScatterSection,
  renderClassesSection,
  renderStabilitySection,
  renderPathSection,
  renderGainsSection,
  renderSubsetsSection,
  renderWorkersSection,
  renderRepeatSection,
];

/** Built from `browser/` by scripts/bundle.ts. */
function readAsset(name: string): string {
  return readFileSync(resolvePackageFile(`dist/report/${name}`), 'utf8');
}

/** `storePath` is written as is into the `--db` flag of the page's commands. */
export function renderPage(storedReport: StoredReport, storePath: string): string {
  const report = { ...storedReport, storeFlags: storePath === DEFAULT_STORE ? [] : ['--db', storePath] };
  const sections = SECTION_RENDERERS.flatMap((renderer) => renderer(report) ?? []);
  const script = readAsset('main.js');
  // The Content Security Policy blocks all network access, and every script except the inlined one.
  const digest = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${digest}'`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>${formatTitle(report)} · featfarm</title>
        ${new Markup(`<style>${readAsset('style.css')}</style>`)}
      </head>
      <body>
        <main>
          ${renderHeader(report)}
          <nav aria-label="Sections">${sections.map(({ id }) => html`<a href="#${id}">${id}</a>`)}</nav>
          <noscript
            ><p class="notice">
              The charts, the copy buttons and the table of subsets need JavaScript.
            </p></noscript
          >
          ${sections}
          <footer>Written by featfarm ${VERSION}.</footer>
        </main>
        <div id="column-names" hidden>${renderJsonScript(report.columnNames)}</div>
        ${new Markup(`<script>${script}</script>`)}
      </body>
    </html>`.text;
}
