// The table of subsets. Only the current page is in the DOM, which keeps it fast with 100,000 rows.
import { getErrorMessage } from '../../../shared/errors.ts';
import { formatScore } from '../../../shared/metrics/format.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import { formatCount, formatCountedNoun, formatTruncatedList } from '../../../shared/text/format.ts';
import { matchNames, parseList } from '../../../shared/text/names.ts';
import type { SubsetRow, SubsetsFigure } from '../figures.ts';
import { COLUMN_NAMES, createCopyButton, formatFeatureArguments } from './copy.ts';
import { createElement, createNote } from './dom.ts';

interface Column {
  readonly title: string;
  readonly isNumeric: boolean;
  renderCell(row: SubsetRow, rank: number): Node | string;
  /** Undefined if the column is not sortable. */
  readonly getSortKey?: (row: SubsetRow, rank: number) => number;
}

const PAGE_SIZE = 20;
const MAX_LISTED_FEATURES = 40;

function formatFeatureNames(features: readonly number[]): string {
  return (
    formatTruncatedList(
      features.map((feature) => COLUMN_NAMES[feature]),
      MAX_LISTED_FEATURES,
    ) || '(no others)'
  );
}

function createColumns({ metric, settingsLabels, commonFeatures }: SubsetsFigure): Column[] {
  const createNumericColumn = (
    title: string,
    getSortKey: NonNullable<Column['getSortKey']>,
    formatValue: (value: number) => string,
  ): Column => ({
    title,
    isNumeric: true,
    getSortKey,
    renderCell: (row, rank) => formatValue(getSortKey(row, rank)),
  });
  const formatMetricValue = (value: number): string => formatScore(metric, value);
  const settingsColumn: Column = {
    title: 'Settings',
    isNumeric: false,
    renderCell: (row) => settingsLabels[row[2]],
    getSortKey: (row) => row[2],
  };
  return [
    createNumericColumn('Rank', (_, rank) => rank + 1, formatCount),
    createNumericColumn(metric, (row) => row[0], formatMetricValue),
    createNumericColumn('±', (row) => row[1], formatMetricValue),
    createNumericColumn('Size', (row) => row[3].length + commonFeatures.length, formatCount),
    {
      title: commonFeatures.length > 0 ? 'Other features' : 'Features',
      isNumeric: false,
      renderCell: (row) => formatFeatureNames(row[3]),
    },
    ...(settingsLabels.length > 1 ? [settingsColumn] : []),
    {
      title: 'List',
      isNumeric: true,
      renderCell: (row) =>
        createCopyButton(() => formatFeatureArguments([...commonFeatures, ...row[3]].sort((a, b) => a - b))),
    },
  ];
}

/**
 * The column indexes that a filter matches, parsed as in `featfarm results`. An unknown name sets the validation
 * message of `input`.
 */
function parseFeatureFilter(input: HTMLInputElement): Set<number> {
  // A copied list may be shell-quoted.
  const text = /^'(.*)'$/.exec(input.value)?.[1].replaceAll("'\\''", "'") ?? input.value;
  input.setCustomValidity('');
  try {
    return new Set(text ? matchNames('feature', parseList(text), COLUMN_NAMES) : []);
  } catch (error) {
    input.setCustomValidity(getErrorMessage(error));
    return new Set();
  }
}

function countMatches(featureSet: ReadonlySet<number>, features: readonly number[]): number {
  return featureSet.size > 0
    ? features.reduce((count, feature) => count + Number(featureSet.has(feature)), 0)
    : 0;
}

class SubsetsTable {
  private readonly columns: Column[];
  private readonly headings: HTMLElement[];
  private readonly filters = {
    With: createElement('input', { type: 'search', placeholder: 'name, prefix*' }),
    Without: createElement('input', { type: 'search', placeholder: 'name, prefix*' }),
    Size: createElement('input', { type: 'number', min: '1', placeholder: 'any' }),
  };
  private readonly errorOutput = createElement('p', { className: 'error', role: 'alert' });
  private readonly body = createElement('tbody');
  private readonly pageStatus = createElement('output');
  private readonly previousButton = createElement(
    'button',
    { onclick: () => this.showPage(this.pageStart - PAGE_SIZE) },
    'Previous',
  );
  private readonly nextButton = createElement(
    'button',
    { onclick: () => this.showPage(this.pageStart + PAGE_SIZE) },
    'Next',
  );
  /** The ranks of all rows in sorted order, and of those that pass the filters. */
  private sortedRanks: number[];
  private matchingRanks: number[] = [];
  private pageStart = 0;
  private readonly figure: SubsetsFigure;

  constructor(figure: SubsetsFigure) {
    this.figure = figure;
    this.sortedRanks = range(figure.rows.length);
    this.columns = createColumns(figure);
    this.headings = this.columns.map(({ title, isNumeric, getSortKey }, columnIndex) => {
      const label = getSortKey
        ? createElement('button', { onclick: () => this.sortRows(columnIndex) }, title)
        : title;
      return createElement('th', { className: isNumeric ? 'number' : 'text' }, label);
    });
    this.sortRows(0);
  }

  render(): Element {
    const { commonFeatures } = this.figure;
    const labels = Object.entries(this.filters).map(([title, input]) =>
      createElement('label', {}, title, input),
    );
    const head = createElement('thead', {}, createElement('tr', {}, ...this.headings));
    return createElement(
      'div',
      {},
      ...(commonFeatures.length > 0
        ? [createNote(`In every subset: ${formatFeatureNames(commonFeatures)}.`)]
        : []),
      createElement('div', { className: 'controls', oninput: () => this.applyFilters() }, ...labels),
      this.errorOutput,
      createElement('div', { className: 'scroll', tabIndex: 0 }, createElement('table', {}, head, this.body)),
      createElement('div', { className: 'controls' }, this.previousButton, this.nextButton, this.pageStatus),
    );
  }

  private sortRows(columnIndex: number): void {
    const sign = this.headings[columnIndex].ariaSort === 'ascending' ? -1 : 1;
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[columnIndex].ariaSort = sign > 0 ? 'ascending' : 'descending';
    const keys = this.figure.rows.map(this.columns[columnIndex].getSortKey!);
    this.sortedRanks.sort((a, b) => sign * (keys[a] - keys[b]) || a - b);
    this.applyFilters();
  }

  private applyFilters(): void {
    const { figure, filters } = this;
    const inputs = [filters.With, filters.Without];
    const [requiredFeatures, excludedFeatures] = inputs.map(parseFeatureFilter);
    const errorMessages = inputs.flatMap((input) => input.validationMessage || []);
    this.errorOutput.textContent = errorMessages.join(' ');
    const nonCommonSize = filters.Size.valueAsNumber - figure.commonFeatures.length;
    const requiredMatchCount = requiredFeatures.size - countMatches(requiredFeatures, figure.commonFeatures);
    const matchesFilters = (rank: number): boolean => {
      const features = figure.rows[rank][3];
      const hasSize = Number.isNaN(nonCommonSize) || features.length === nonCommonSize;
      return (
        hasSize &&
        countMatches(requiredFeatures, features) === requiredMatchCount &&
        countMatches(excludedFeatures, features) === 0
      );
    };
    const canMatch =
      errorMessages.length === 0 && countMatches(excludedFeatures, figure.commonFeatures) === 0;
    this.matchingRanks = canMatch ? this.sortedRanks.filter(matchesFilters) : [];
    this.showPage(0);
  }

  private showPage(pageStart: number): void {
    const { length: matchCount } = this.matchingRanks;
    const pageEnd = Math.min(pageStart + PAGE_SIZE, matchCount);
    const createRowCells = (rank: number): Element[] =>
      this.columns.map((column) =>
        createElement(
          'td',
          { className: column.isNumeric ? 'number' : 'text' },
          column.renderCell(this.figure.rows[rank], rank),
        ),
      );
    this.pageStart = pageStart;
    this.body.replaceChildren(
      ...this.matchingRanks
        .slice(pageStart, pageEnd)
        .map((rank) => createElement('tr', {}, ...createRowCells(rank))),
    );
    this.pageStatus.value =
      matchCount > 0
        ? `${formatCount(pageStart + 1)} to ${formatCount(pageEnd)} of ${formatCountedNoun(matchCount, 'subset')}`
        : 'No subset matches';
    this.previousButton.disabled = pageStart === 0;
    this.nextButton.disabled = pageEnd === matchCount;
  }
}

export function createSubsetsTable(figure: SubsetsFigure): Element {
  return new SubsetsTable(figure).render();
}
