// Bundles the CLI and the worker thread into one file each. Resolving and loading their several hundred modules
// separately would take longer than a search on a small table.
import { buildSync, type BuildOptions } from 'esbuild';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The packages that every search loads and that read no files of theirs at run time. All others are external, including
 * gRPC, so that its security fixes reach users.
 */
const INLINED_PACKAGES = [
  '@peculiar/x509',
  '@stdlib/stats-base-dists-t-cdf',
  '@stdlib/stats-base-dists-t-quantile',
  'cli-table3',
  'commander',
  'fastest-levenshtein',
  'lru-cache',
  'pino',
  'pretty-bytes',
  'pure-rand',
  'reflect-metadata',
  'zod',
];

function collectLicenseNotices(inputs: readonly string[]): string[] {
  const directories = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  // Hundreds of @stdlib packages have an identical licence text.
  const packagesByText = new Map<string, string>();
  for (const directory of directories) {
    const { name, version, license } = JSON.parse(
      readFileSync(join(directory, 'package.json'), 'utf8'),
    ) as Record<string, string>;
    const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = files.map((file) => readFileSync(join(directory, file), 'utf8')).join('\n\n');
    packagesByText.set(text, `${packagesByText.get(text) ?? ''}${name} ${version} (${license})\n`);
  }
  return [...packagesByText].map(([text, packages]) => `${packages}\n${text}`);
}

export function buildBundles(): void {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8')) as { dependencies: object };
  const external = Object.keys(dependencies).filter((name) => !INLINED_PACKAGES.includes(name));
  const nodeOptions: BuildOptions = {
    bundle: true,
    metafile: true,
    platform: 'node',
    // In CommonJS, an external package is loaded only when the module that needs it is. Also, Piscina loads a thread's
    // entry point with `require`, and Node aborts the process if a thread is terminated while it requires an ES module.
    format: 'cjs',
    define: { 'import.meta.url': '__filename' },
    // Tree shaking works only on ES modules.
    mainFields: ['module', 'main'],
    external,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
  };
  const builds: BuildOptions[] = [
    { ...nodeOptions, entryPoints: ['cli/main.ts'], outfile: 'dist/featfarm.cjs' },
    { ...nodeOptions, entryPoints: ['worker/runtime/thread.ts'], outfile: 'dist/thread.cjs' },
    {
      entryPoints: ['main.ts', 'style.css'].map((name) => `coordinator/report/browser/${name}`),
      outdir: 'dist/report',
      bundle: true,
      metafile: true,
      minify: true,
    },
  ];
  const inputs = builds.flatMap((options) => Object.keys(buildSync(options).metafile!.inputs));
  writeFileSync('dist/third-party-licences.txt', collectLicenseNotices(inputs).join('\n\n----\n\n'));
  chmodSync('dist/featfarm.cjs', 0o755);
}
