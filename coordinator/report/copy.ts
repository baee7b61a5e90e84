// Buttons that copy a subset or a command.
import { formatCommand } from '../../shared/text/format.ts';
import { html, type Markup } from './html.ts';
import type { ReportData } from './report-data.ts';

/**
 * The page embeds each column name once, and a button stores ranges of column indexes, such as `0-9 14`. That keeps the
 * page small when a long backward search has many large subsets.
 */
export function renderCopyButton(
  { columnIndexByName }: ReportData,
  features: readonly string[],
  label = 'Copy',
): Markup {
  const ranges: number[][] = [];
  for (const columnIndex of Uint32Array.from(features, (name) => columnIndexByName.get(name)!).sort()) {
    const lastRange = ranges.at(-1);
    if (lastRange?.at(-1) === columnIndex - 1) lastRange[1] = columnIndex;
    else ranges.push([columnIndex]);
  }
  const rangeList = ranges.map((range) => range.join('-')).join(' ');
  return html`<button class="copy" data-features="${rangeList}">${label}</button>`;
}

export function renderCommandBlock(id: string, args: readonly string[]): Markup {
  // One span per argument prevents a line break after a flag's dashes.
  const spans = args.map((argument) => [' ', html`<span>${formatCommand([argument])}</span>`]);
  return html`<div class="command">
    <pre id="${id}">featfarm${spans}</pre>
    <button class="copy">Copy</button>
  </div>`;
}
