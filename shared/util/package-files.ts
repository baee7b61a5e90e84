import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** The absolute path of a file shipped in the package, such as `dist/wasm/knn.wasm`. */
export function resolvePackageFile(path: string): string {
  return require.resolve(`#package/${path}`);
}

/** The version of this package. */
export const VERSION: string = (require('#package/package.json') as { version: string }).version;
