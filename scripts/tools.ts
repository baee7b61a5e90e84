import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Runs the script at `toolPath`, relative to node_modules. Its output goes to standard error. */
export function runTool(toolPath: string, ...args: string[]): void {
  execFileSync(process.execPath, [join('node_modules', toolPath), ...args], { stdio: ['ignore', 2, 2] });
}

export function isStale(outputPath: string, inputPaths: readonly string[]): boolean {
  return (
    !existsSync(outputPath) ||
    inputPaths.some((path) => statSync(path).mtimeMs > statSync(outputPath).mtimeMs)
  );
}
