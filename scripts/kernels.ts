// Compiles each `NAME/kernel/index.ts` under worker/ from AssemblyScript to `dist/wasm/NAME.wasm`.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runTool } from './tools.ts';

const FLAGS = ['-O3', '--noAssert', '--enable', 'simd', '--runtime', 'stub', '--maximumMemory', '65535'];

/** Adds `file` and all that it imports to `sources`, by path. */
function collectSources(file: string, sources = new Map<string, string>()): Map<string, string> {
  if (sources.has(file)) return sources;
  sources.set(file, readFileSync(file, 'utf8'));
  for (const [, path] of sources.get(file)!.matchAll(/from '(\.[^']+)'/g))
    collectSources(join(dirname(file), `${path}.ts`), sources);
  return sources;
}

/** A kernel is recompiled when any of its transitive imports has changed. */
export function buildKernels(): void {
  const files = readdirSync('worker', { recursive: true, encoding: 'utf8' }).map((file) =>
    join('worker', file),
  );
  for (const entry of files.filter((file) => file.endsWith(join('kernel', 'index.ts')))) {
    const output = `dist/wasm/${basename(dirname(dirname(entry)))}.wasm`;
    const digestPath = `${output}.sources`;
    const digest = createHash('sha256')
      .update(JSON.stringify([FLAGS, ...collectSources(entry)]))
      .digest('hex');
    if (existsSync(output) && existsSync(digestPath) && readFileSync(digestPath, 'utf8') === digest) continue;
    runTool('assemblyscript/bin/asc.js', entry, '--outFile', output, ...FLAGS);
    writeFileSync(digestPath, digest);
  }
}
