import * as z from 'zod/mini';
import type { Column, Dataset } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { createUnknownNameError, requireKnownName } from '../../text/names.ts';
import type { Settings } from '../candidate.ts';
import { defineNumberSetting, parseSettings } from '../settings.ts';

// Each choice lists its TiMBL aliases, which are accepted as well. `formatTimblOptions` prints the first.
export const ALGORITHMS = { ib1: ['0', 'IB1'], igtree: ['1', 'IG', 'IGTREE'] } as const;
export const METRICS = {
  overlap: ['O'],
  mvdm: ['M'],
  jeffrey: ['J'],
  'jensen-shannon': ['S'],
  numeric: ['N'],
  cosine: ['C'],
  'dot-product': ['D'],
} as const;
export const WEIGHTINGS = {
  none: ['0', 'nw'],
  'gain-ratio': ['1', 'gr'],
  'information-gain': ['2', 'ig'],
  'chi-squared': ['3', 'x2'],
  'shared-variance': ['4', 'sv'],
} as const;
export const VOTINGS = {
  majority: ['Z'],
  'inverse-distance': ['ID'],
  'inverse-linear': ['IL'],
  'exponential-decay': ['ED'],
} as const;
const NUMBER_TREATMENTS = { numeric: [], symbolic: [] } as const;

export type Metric = keyof typeof METRICS;
export type Weighting = keyof typeof WEIGHTINGS;

/** Resolved settings, including the defaults that `resolveSettings` omits. */
export type KnnSettings = { readonly [Name in keyof typeof SCHEMA]: z.output<(typeof SCHEMA)[Name]> } & {
  readonly [override: `metric.${string}`]: Metric | undefined;
};

export const DEFAULTS = {
  algorithm: 'ib1',
  k: 1,
  metric: 'overlap',
  weighting: 'gain-ratio',
  voting: 'majority',
  threshold: 1,
  decay: 1,
  power: 1,
  bins: 20,
  numbers: 'numeric',
} as const;

/** TiMBL has no regression, so these are scikit-learn's. */
const REGRESSION_DEFAULTS = { k: 5, weighting: 'none' } as const;

const OVERRIDE_PREFIX = 'metric.';

export function applyDefaults(resolvedSettings: Settings): KnnSettings {
  return { ...DEFAULTS, ...resolvedSettings };
}

/** Returns the name of the setting that overrides one feature's metric. Separators of a `--set` list are escaped. */
export function toOverrideKey(feature: string): `metric.${string}` {
  return `${OVERRIDE_PREFIX}${feature.replace(/[%,=]/g, encodeURIComponent)}`;
}

/** Metrics that compare the class distributions of two values. */
export function isDistributionMetric(metric: Metric): boolean {
  return metric === 'mvdm' || metric === 'jeffrey' || metric === 'jensen-shannon';
}

/** Metrics that compare whole rows, rather than sum over features. */
export function isVectorMetric(metric: Metric): metric is 'cosine' | 'dot-product' {
  return metric === 'cosine' || metric === 'dot-product';
}

/** Returns a function from a column to its metric under `settings`. */
export function createMetricResolver(settings: KnnSettings): (column: Column) => Metric {
  const { metric, numbers } = settings;
  const hasOverrides = Object.keys(settings).some((name) => name.startsWith(OVERRIDE_PREFIX));
  return (column) => {
    if (isVectorMetric(metric)) return metric;
    const override = hasOverrides && settings[toOverrideKey(column.name)];
    if (override) return override;
    if (column.kind !== 'symbolic') return numbers === 'numeric' ? 'numeric' : metric;
    return metric === 'numeric' ? 'overlap' : metric;
  };
}

/** Returns the choice that `value` names, by its name or a TiMBL alias, case-insensitively. */
export function parseChoice<Name extends string>(
  settingName: string,
  value: Settings[string],
  choices: Readonly<Record<Name, readonly string[]>>,
): Name {
  const normalisedValue = String(value).toLowerCase().replaceAll('_', '-');
  const names = Object.keys(choices) as Name[];
  const matchingName = names.find((name) =>
    [name, ...choices[name]].some((alias) => alias.toLowerCase() === normalisedValue),
  );
  return matchingName ?? requireKnownName(settingName, String(value), names);
}

function defineChoiceSetting<Name extends string>(
  settingName: string,
  defaultValue: NoInfer<Name>,
  choices: Readonly<Record<Name, readonly string[]>>,
): z.ZodMiniType<Name> {
  return z.transform((value?: Settings[string]) => parseChoice(settingName, value ?? defaultValue, choices));
}

const SCHEMA = {
  algorithm: defineChoiceSetting('algorithm', DEFAULTS.algorithm, ALGORITHMS),
  k: defineNumberSetting(DEFAULTS.k, 1, 1000, { isInteger: true }),
  metric: defineChoiceSetting('k-NN metric', DEFAULTS.metric, METRICS),
  weighting: defineChoiceSetting('weighting', DEFAULTS.weighting, WEIGHTINGS),
  voting: defineChoiceSetting('voting', DEFAULTS.voting, VOTINGS),
  threshold: defineNumberSetting(DEFAULTS.threshold, 1, 2 ** 31 - 1, { isInteger: true }),
  decay: defineNumberSetting(DEFAULTS.decay, 1e-9, 1e9),
  power: defineNumberSetting(DEFAULTS.power, 1e-9, 1e9),
  bins: defineNumberSetting(DEFAULTS.bins, 2, 10_000, { isInteger: true }),
  numbers: defineChoiceSetting('treatment of numbers', DEFAULTS.numbers, NUMBER_TREATMENTS),
};

/** `ED1` and `ED:1:2` carry the parameters of exponential decay, as they do in TiMBL. */
function expandDecay(rawSettings: Settings): Settings {
  const parts = /^ED:?([^:]+)(?::([^:]+))?$/i.exec(String(rawSettings.voting));
  return parts
    ? { ...rawSettings, voting: 'ED', decay: parts[1], power: parts[2] ?? rawSettings.power ?? 1 }
    : rawSettings;
}

/** The overrides that change a feature's metric, sorted by name. */
function resolveOverrides(
  rawSettings: Settings,
  settings: KnnSettings,
  data: Dataset,
): Record<string, Metric> {
  const keys = Object.keys(rawSettings).filter((name) => name.startsWith(OVERRIDE_PREFIX));
  if (keys.length === 0) return {};
  const columns = new Map<string, Column>(
    data.columns.map((column) => [OVERRIDE_PREFIX + column.name, column]),
  );
  for (const column of data.columns) columns.set(toOverrideKey(column.name), column);
  const overrides = keys.flatMap((key): [string, Metric][] => {
    const column = columns.get(key);
    if (!column) throw createUnknownNameError('k-NN setting', key, [...columns.keys()]);
    const metric = parseChoice('k-NN metric', rawSettings[key], METRICS);
    if (isVectorMetric(metric) || isVectorMetric(settings.metric)) {
      throw new InputError(`Cosine and dot product compare whole rows, so ${key} cannot be set with them`);
    }
    if (metric === 'numeric' && column.kind === 'symbolic') {
      throw new InputError(`The setting ${key} cannot be numeric: "${column.name}" is a symbolic column`);
    }
    return metric === createMetricResolver(settings)(column) ? [] : [[toOverrideKey(column.name), metric]];
  });
  return Object.fromEntries(overrides.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Settings that have no effect are omitted, so that equal behaviour has one cache key. */
export function resolveSettings(rawSettings: Settings, data: Dataset): Settings {
  const isRegression = data.target.kind === 'numeric';
  const globalEntries = Object.entries({
    ...(isRegression && REGRESSION_DEFAULTS),
    ...expandDecay(rawSettings),
  }).filter(([name]) => !name.startsWith(OVERRIDE_PREFIX));
  const parsedSettings = parseSettings('k-NN', SCHEMA, Object.fromEntries(globalEntries));
  const { algorithm, k, metric, weighting, voting, threshold, decay, power, bins } = parsedSettings;
  const hasNumbers = data.columns.some((column) => column.kind !== 'symbolic');
  if (isVectorMetric(metric) && !hasNumbers) {
    throw new InputError(`The ${metric} metric needs numeric columns, and this data has none`);
  }
  if (algorithm === 'igtree' && isRegression) {
    throw new InputError(
      `IGTREE predicts classes, and "${data.target.name}" holds numbers. Leave algorithm at ib1`,
    );
  }
  const areNumbersSymbolic =
    parsedSettings.numbers === 'symbolic' && metric !== 'numeric' && !isVectorMetric(metric);
  const overrides = resolveOverrides(rawSettings, parsedSettings, data);
  if (algorithm === 'igtree') return { algorithm, weighting };
  return {
    ...{ algorithm, k, metric, weighting, voting },
    ...([metric, ...Object.values(overrides)].some(isDistributionMetric) && { threshold }),
    ...(voting === 'exponential-decay' && { decay, power }),
    ...(hasNumbers && bins !== DEFAULTS.bins && { bins }),
    ...(hasNumbers && areNumbersSymbolic && { numbers: 'symbolic' }),
    ...overrides,
  };
}
