// The import layers of docs/architecture.md, as overrides for oxlint. Type-only imports count too.
import { readdirSync } from 'node:fs';
import type { OxlintOverride } from 'oxlint';

/** Per top-level directory, the others that it may import. */
const TOP_LEVEL: Record<string, readonly string[]> = {
  proto: [],
  shared: ['proto'],
  worker: ['shared'],
  coordinator: ['shared'],
  api: ['shared', 'worker', 'coordinator'],
  cli: ['shared', 'api'],
};

/**
 * Per directory, its subdirectories from the lowest layer up. Each may import only those before it. An unlisted
 * subdirectory, such as a strategy or a learner, may import all listed ones, and no sibling may import it.
 */
const LAYERS: Record<string, string> = {
  shared:
    'util text statistics data tags targets folds metrics features learners stages tasks diagnostics protocol options io',
  'shared/io': 'input output tables corpora config loading writers',
  coordinator: 'farm store evaluation tuning selection planning assessment runs experiment report',
  'coordinator/selection': 'elimination',
  worker: 'kernels learners ranking model tasks runtime',
  'worker/learners': 'design sequence linear',
  'worker/learners/maxent/kernel': 'primal',
  cli: 'format',
};

function listSubdirectories(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? entry.name : [],
  );
}

/** The overrides for `directory` and all below it. `forbidden` holds the names that its ancestors rule out. */
function createOverrides(directory: string, forbidden: readonly string[]): OxlintOverride[] {
  const pattern = {
    regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
    message: `${directory}/ may import only lower layers; see scripts/import-rules.ts.`,
  };
  const children = listSubdirectories(directory);
  const layers = LAYERS[directory]?.split(' ') ?? [];
  return [
    { files: [`${directory}/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } },
    ...children.flatMap((child) => {
      const allowed = layers.includes(child) ? layers.slice(0, layers.indexOf(child)) : layers;
      const others = children.filter((sibling) => sibling !== child && !allowed.includes(sibling));
      return createOverrides(`${directory}/${child}`, [...forbidden, ...others]);
    }),
  ];
}

export const IMPORT_RULES: OxlintOverride[] = Object.entries(TOP_LEVEL).flatMap(([directory, allowed]) =>
  createOverrides(
    directory,
    ['test', 'scripts', ...Object.keys(TOP_LEVEL)].filter((other) => !allowed.includes(other)),
  ),
);
