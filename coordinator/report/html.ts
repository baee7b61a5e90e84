// HTML templating. Every interpolated value is escaped, unless it is a `Markup` instance.
import { formatCount } from '../../shared/text/format.ts';
import type { FigureData } from './figures.ts';

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function serializeContent(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'object' && content) return content.map(serializeContent).join('');
  if (content === false) return '';
  return String(content ?? '').replace(/[&<>"'\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...contents.map(serializeContent)));
}

/** Embeds `data` for the page's script. Every `<` is escaped, so that no value can close the element. */
export function renderJsonScript(data: unknown): Markup {
  return new Markup(
    `<script type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>`,
  );
}

/** A container that holds `data`, and in which the browser script draws the figure. */
export function renderFigure<Kind extends keyof FigureData>(kind: Kind, data: FigureData[Kind]): Markup {
  return html`<div data-figure="${kind}">${renderJsonScript(data)}</div>`;
}

export function renderNote(text: Content): Markup {
  return html`<p class="lead">${text}</p>`;
}

/** A section of the page. Its `id` is a single word, which is also the text of its navigation link. */
export class Section extends Markup {
  readonly id: string;

  constructor(id: string, content: Content) {
    super(html`<section id="${id}">${content}</section>`.text);
    this.id = id;
  }
}

export function renderSection(id: string, title: string, introduction: Content, ...body: Content[]): Section {
  return new Section(id, [html`<h2>${title}</h2>`, renderNote(introduction), body]);
}

/** A scrollable table. A `#` prefix on a heading marks a numeric column, which is right-aligned. */
export function renderTable(headings: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const cellClasses = headings.map((heading) => (heading.startsWith('#') ? 'number' : 'text'));
  const headerCells = headings.map(
    (heading, columnIndex) => html`<th class="${cellClasses[columnIndex]}">${heading.replace(/^#/, '')}</th>`,
  );
  const renderCells = (row: readonly Content[]): Markup[] =>
    row.map((cell, columnIndex) => html`<td class="${cellClasses[columnIndex]}">${cell}</td>`);
  return html`<div class="scroll" tabindex="0">
    <table>
      <thead>
        <tr>
          ${headerCells}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${renderCells(row)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

export function renderCollapsible(summary: string, ...body: Content[]): Markup {
  return html`<details>
    <summary>${summary}</summary>
    ${body}
  </details>`;
}

const MAX_VISIBLE_CHIPS = 60;

/** A list of names. Those beyond MAX_VISIBLE_CHIPS are collapsed. */
export function renderChips(names: readonly string[], className = ''): Content {
  const hiddenNames = names.slice(MAX_VISIBLE_CHIPS);
  return [
    html`<ul class="chips ${className}">
      ${names.slice(0, MAX_VISIBLE_CHIPS).map((name) => html`<li>${name}</li>`)}
    </ul>`,
    hiddenNames.length > 0 &&
      renderCollapsible(
        `and ${formatCount(hiddenNames.length)} more`,
        html`<pre>${hiddenNames.join(', ')}</pre>`,
      ),
  ];
}
