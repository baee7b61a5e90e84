/** Creates an element. Strings in `children` become text nodes, never markup. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createNote(text: string): HTMLElement {
  return createElement('p', { className: 'lead' }, text);
}

/**
 * Shows a scroll hint while `container` is narrower than its content, and makes it focusable for keyboard scrolling.
 * Returns a function that repeats the check.
 */
export function watchOverflow(container: HTMLElement): () => void {
  const checkOverflow = (): void => {
    if (container.classList.toggle('overflows', container.scrollWidth > container.clientWidth + 1))
      container.tabIndex = 0;
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(checkOverflow));
  for (const target of [container, ...container.children]) observer.observe(target);
  queueMicrotask(checkOverflow);
  return checkOverflow;
}

/** A chart that is redrawn at its container's width, so that its text keeps its size on any screen. */
export function createResponsiveChart(drawChart: (width: number) => Element): HTMLElement {
  const container = createElement('div', { className: 'chart' });
  const checkOverflow = watchOverflow(container);
  let drawnWidth = 0;
  const redrawChart = (): void => {
    if (container.clientWidth === 0 || container.clientWidth === drawnWidth) return;
    container.replaceChildren(drawChart((drawnWidth = container.clientWidth)));
    checkOverflow();
  };
  // The first draw runs as soon as the container is attached, so that the page is complete by its load event.
  queueMicrotask(redrawChart);
  new ResizeObserver(() => requestAnimationFrame(redrawChart)).observe(container);
  return container;
}
