// The copy buttons.
import { range } from '../../../shared/statistics/descriptive.ts';
import { formatCommand, formatList } from '../../../shared/text/format.ts';
import { createElement } from './dom.ts';

/** Linux rejects an argument longer than 128 kB, and a character may take three bytes. */
const MAX_ARGUMENT_LENGTH = 40_000;

/** The dataset's column names, which subsets refer to by index. */
export const COLUMN_NAMES = JSON.parse(
  document.querySelector('#column-names script')!.textContent,
) as readonly string[];

/** The shell-quoted value of `--features`. A list that is too long for one argument is split over repeated flags. */
export function formatFeatureArguments(columnIndexes: readonly number[]): string {
  const chunks: string[][] = [];
  let length = Infinity;
  for (const name of columnIndexes.map((index) => COLUMN_NAMES[index])) {
    if (length + name.length > MAX_ARGUMENT_LENGTH) {
      chunks.push([]);
      length = 0;
    }
    chunks.at(-1)!.push(name);
    length += name.length + 1;
  }
  return chunks.map((chunk) => formatCommand([formatList(chunk)])).join(' --features ');
}

async function copyToClipboard(button: HTMLElement, text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    button.classList.add('copied');
    button.onblur = () => button.classList.remove('copied');
  } catch {
    // The Clipboard API is unavailable over plain HTTP, so show the text, selected, instead.
    const textArea = createElement('textarea', { value: text, readOnly: true, ariaLabel: 'Text to copy' });
    button.replaceWith(textArea);
    textArea.focus();
    textArea.select();
  }
}

export function createCopyButton(
  getText: () => string,
  button: HTMLElement = createElement('button', {}, 'Copy'),
): HTMLElement {
  return Object.assign(button, { className: 'copy', onclick: () => void copyToClipboard(button, getText()) });
}

function parseIndexRanges(ranges: string): number[] {
  return ranges.split(' ').flatMap((text) => {
    const [first, last = first] = text.split('-').map(Number);
    return range(last - first + 1).map((offset) => first + offset);
  });
}

/** A pre-rendered button copies its `data-features`, or else the command that precedes it. */
export function enableCopyButtons(): void {
  for (const button of document.querySelectorAll<HTMLElement>('button.copy')) {
    const { features } = button.dataset;
    createCopyButton(
      () =>
        features
          ? formatFeatureArguments(parseIndexRanges(features))
          : button.previousElementSibling!.textContent,
      button,
    );
  }
}
