import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { computeHash } from '../../../shared/data/pack.ts';

/**
 * Matches the specifier after `from`, `import` or `require`. A false match in a comment or a string is harmless: it
 * only adds to the hash.
 */
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;

/** The directory of the package that `specifier` names, resolved from `file`. */
function findPackageDirectory(specifier: string, file: string): string | undefined {
  const name = /^(@[^/]+\/)?[^./#][^/]*/.exec(specifier)?.[0];
  if (!name) return undefined;
  const searchPaths = createRequire(file).resolve.paths(name) ?? [];
  const directory = searchPaths
    .map((parent) => join(parent, name))
    .find((candidatePath) => existsSync(join(candidatePath, 'package.json')));
  return directory && realpathSync(directory);
}

function resolveFile(specifier: string, file: string): string | undefined {
  try {
    return createRequire(file).resolve(specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier);
  } catch {
    return undefined;
  }
}

/** Hashes a module, the files that it imports, and the versions of its packages, without running any of them. */
export function computeJavaScriptFingerprint(entryFile: string): string {
  const digestByPath = new Map<string, string>();
  const addPackage = (directory: string): void => {
    const manifestPath = join(directory, 'package.json');
    if (digestByPath.has(manifestPath)) return;
    const { name, version, dependencies } = JSON.parse(readFileSync(manifestPath, 'utf8')) as Record<
      string,
      string
    >;
    digestByPath.set(manifestPath, `${name}@${version}`);
    for (const dependency of Object.keys(dependencies ?? {})) addImport(dependency, manifestPath);
  };
  const addFile = (file: string): void => {
    if (digestByPath.has(file)) return;
    const contents = readFileSync(file);
    digestByPath.set(file, computeHash(contents));
    for (const [, specifier] of contents.toString().matchAll(SPECIFIER)) addImport(specifier, file);
  };
  const addImport = (specifier: string, importer: string): void => {
    // A learner imports only types from featfarm, and all workers run the same featfarm release anyway.
    if (isBuiltin(specifier) || specifier === 'featfarm') return;
    const directory = findPackageDirectory(specifier, importer);
    // A linked package is under development, so its files are hashed instead of its version.
    const file = directory?.includes('node_modules') ? undefined : resolveFile(specifier, importer);
    if (file) addFile(file);
    else if (directory) addPackage(directory);
  };
  addFile(realpathSync(entryFile));
  return computeHash(JSON.stringify([...digestByPath.values()]));
}
