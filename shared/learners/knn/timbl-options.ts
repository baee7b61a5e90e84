import type { Dataset } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import type { LearnerCandidate, Settings } from '../candidate.ts';
import {
  ALGORITHMS,
  applyDefaults,
  createMetricResolver,
  DEFAULTS,
  METRICS,
  parseChoice,
  toOverrideKey,
  VOTINGS,
  WEIGHTINGS,
  type KnnSettings,
  type Metric,
} from './settings.ts';

export interface TimblOptions {
  /** Not yet resolved. */
  readonly settings: Settings;
  /** The names of the features that `-m…:I` leaves out. */
  readonly ignored: string[];
}

const SETTING_BY_OPTION: Readonly<Record<string, string | undefined>> = {
  '-a': 'algorithm',
  '-m': 'metric',
  '-w': 'weighting',
  '-k': 'k',
  '-d': 'voting',
  '-L': 'threshold',
  '-B': 'bins',
};

const UNSUPPORTED_VALUES: readonly [RegExp, string][] = [
  [/^-a(2|4|TRIBL2?)$/i, 'TRIBL'],
  [/^-a(3|IB2)$/i, 'IB2'],
  [/^-w(5|sd)$/i, 'standard-deviation weighting'],
  [/^-m(.*:)?L/i, 'the Levenshtein metric'],
  [/^-m(.*:)?DC/i, 'the Dice metric'],
  [/^-m(.*:)?E/i, 'the Euclidean metric'],
];

/** Returns the feature names for a list of 1-based numbers and ranges, such as `2,5-7`. */
function parseFeatureList(list: string, names: readonly string[]): string[] {
  return list.split(',').flatMap((item) => {
    const rangeMatch = /^(\d+)(?:-(\d+))?$/.exec(item);
    const [first, last] = [Number(rangeMatch?.[1]), Number(rangeMatch?.[2] ?? rangeMatch?.[1])];
    if (first >= 1 && first <= last && last <= names.length) return names.slice(first - 1, last);
    throw new InputError(`TiMBL option -m needs feature numbers from 1 to ${names.length}, not "${item}"`);
  });
}

function parseMetrics(value: string, names: readonly string[]): TimblOptions {
  const [globalMetric, ...overrides] = value.split(':');
  const settings: Record<string, string> = { metric: parseChoice('TiMBL metric', globalMetric, METRICS) };
  const ignoredNames = new Set<string>();
  for (const override of overrides) {
    const letter = override.slice(0, 1);
    for (const name of parseFeatureList(override.slice(1), names)) {
      if (letter.toUpperCase() === 'I') ignoredNames.add(name);
      else settings[toOverrideKey(name)] = parseChoice('TiMBL metric', letter, METRICS);
    }
  }
  return { settings, ignored: names.filter((name) => ignoredNames.has(name)) };
}

/**
 * Parses TiMBL's options, whose feature numbers index `featureNames` from 1. They keep their TiMBL meaning, so numeric
 * columns are symbolic unless `-m` specifies `N`.
 */
export function parseTimblOptions(options: string, featureNames: readonly string[]): TimblOptions {
  const settings: Record<string, string> = { numbers: 'symbolic' };
  const tokens = options.split(/\s+/).filter(Boolean);
  for (let token = tokens.shift(); token !== undefined; token = tokens.shift()) {
    const option = /^[-+][^-]/.test(token) ? token.slice(0, 2) : token;
    const name = option.startsWith('-') ? SETTING_BY_OPTION[option] : undefined;
    if (!name) {
      const supportedOptions = Object.keys(SETTING_BY_OPTION).join(', ');
      throw new InputError(`TiMBL option ${option} is not supported. Supported options: ${supportedOptions}`);
    }
    const value = token.slice(2) || tokens.shift();
    if (!value) throw new InputError(`TiMBL option ${option} needs a value`);
    const unsupportedEntry = UNSUPPORTED_VALUES.find(([pattern]) => pattern.test(option + value));
    if (unsupportedEntry)
      throw new InputError(`TiMBL option ${option}${value} (${unsupportedEntry[1]}) is not supported`);
    if (name in settings) throw new InputError(`TiMBL option ${option} is given twice`);
    settings[name] = value;
  }
  const metrics = settings.metric ? parseMetrics(settings.metric, featureNames) : undefined;
  return { settings: { ...settings, ...metrics?.settings }, ignored: metrics?.ignored ?? [] };
}

/** Formats ascending numbers as TiMBL lists them: `2,5-7`. */
function formatRanges(numbers: readonly number[]): string {
  const rangeStarts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const rangeEnds = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  return rangeStarts
    .map((first, index) => (first === rangeEnds[index] ? `${first}` : `${first}-${rangeEnds[index]}`))
    .join(',');
}

function formatMetrics(metrics: readonly Metric[], preferredMetric: Metric): string {
  const globalMetric = metrics.includes(preferredMetric) ? preferredMetric : metrics[0];
  const overrides = [...new Set(metrics)]
    .filter((metric) => metric !== globalMetric)
    .map((metric) => {
      const numbers = metrics.flatMap((featureMetric, index) =>
        featureMetric === metric ? [index + 1] : [],
      );
      return METRICS[metric][0] + formatRanges(numbers);
    });
  return [METRICS[globalMetric][0], ...overrides].join(':');
}

function formatVoting({ voting, decay, power }: KnnSettings): string {
  if (voting !== 'exponential-decay') return VOTINGS[voting][0];
  return power === DEFAULTS.power ? `ED:${decay}` : `ED:${decay}:${power}`;
}

/** Returns the equivalent TiMBL options for a file that has only the candidate's features. */
export function formatTimblOptions(candidate: LearnerCandidate, data: Dataset): string {
  const settings = applyDefaults(candidate.settings);
  const weighting = `-w${WEIGHTINGS[settings.weighting][0]}`;
  if (settings.algorithm === 'igtree') return `-a${ALGORITHMS.igtree[0]} ${weighting}`;
  const metrics = candidate.features
    .map((feature) => data.columns[feature])
    .map(createMetricResolver(settings));
  const options = [`-m${formatMetrics(metrics, settings.metric)}`, weighting, `-k${settings.k}`];
  if (settings.voting !== DEFAULTS.voting) options.push(`-d${formatVoting(settings)}`);
  if (settings.threshold !== DEFAULTS.threshold) options.push(`-L${settings.threshold}`);
  if (settings.bins !== DEFAULTS.bins) options.push(`-B${settings.bins}`);
  return options.join(' ');
}
