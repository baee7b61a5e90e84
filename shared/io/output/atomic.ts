import { randomUUID } from 'node:crypto';
import { fstatSync, statSync, writeFileSync, type BigIntStats } from 'node:fs';
import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../errors.ts';

type Chunk = string | Uint8Array;
export type Contents = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

const REASONS_BY_CODE: Partial<Record<string, string>> = {
  ENOENT: 'its directory does not exist',
  ENOTDIR: 'its directory does not exist',
  EISDIR: 'it is a directory',
  EACCES: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is exceeded',
  EPERM: 'permission denied',
};

/** Uses bigint, because inode numbers can exceed 2^53, where distinct values round to the same double. */
function tryStat(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

function isSameInode(a?: BigIntStats, b?: BigIntStats): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** Whether both paths resolve to the same existing file, through symbolic or hard links. */
export function isSameFile(path: string, otherPath: string): boolean {
  return isSameInode(tryStat(path), tryStat(otherPath));
}

/** Throws an InputError if `path` is the same regular file as one of `inputs`. */
export async function checkNotAnInput(path: string, inputs: readonly unknown[]): Promise<void> {
  const input = inputs.filter((input) => typeof input === 'string').find((input) => isSameFile(path, input));
  if (input === undefined || !(await stat(path)).isFile()) return;
  throw new InputError(`Writing ${path} would overwrite the input ${input}. Choose another name.`);
}

/** The file descriptor that this process already has open for `path`, such as /dev/stdout after `>> FILE`. */
function findOpenDescriptor(path: string, stats: BigIntStats): number | undefined {
  const descriptorMatch = /^\/(?:dev|proc\/[^/]+)\/fd\/(\d+)$/.exec(resolve(path));
  return descriptorMatch
    ? Number(descriptorMatch[1])
    : [1, 2].find((fd) => isSameInode(stats, fstatSync(fd, { bigint: true })));
}

async function writeToDescriptor(descriptor: number, contents: Contents): Promise<void> {
  const chunks = typeof contents === 'string' || contents instanceof Uint8Array ? [contents] : contents;
  for await (const chunk of chunks) writeFileSync(descriptor, chunk);
}

async function replaceFile(path: string, contents: Contents, mode?: number): Promise<void> {
  const tempPath = join(dirname(path), `.featfarm-${randomUUID()}.tmp`);
  await using file = await open(tempPath, 'wx', mode);
  try {
    await writeFile(file, contents);
    await file.sync();
    await file.close();
    await rename(tempPath, path);
  } catch (error) {
    await rm(tempPath, { force: true });
    throw error;
  }
}

async function wrapWriteError(path: string, pendingWrite: Promise<void>): Promise<void> {
  try {
    await pendingWrite;
  } catch (error) {
    const reason = REASONS_BY_CODE[(error as NodeJS.ErrnoException).code ?? ''];
    throw reason ? new InputError(`Cannot write ${path}: ${reason}`) : error;
  }
}

/**
 * Writes a file atomically: the existing file at `path` remains until the new contents are on disk. `inputs` are the
 * sources of `contents`, which are never overwritten.
 */
export async function writeAtomically(
  path: string,
  contents: Contents,
  inputs: readonly unknown[] = [],
): Promise<void> {
  await checkNotAnInput(path, inputs);
  const existingStats = tryStat(path);
  if (!existingStats) return wrapWriteError(path, replaceFile(path, contents));
  // A device, a pipe or redirected output can only be written to, not replaced.
  if (!existingStats.isFile()) return wrapWriteError(path, writeFile(path, contents));
  const descriptor = findOpenDescriptor(path, existingStats);
  if (descriptor !== undefined) return wrapWriteError(path, writeToDescriptor(descriptor, contents));
  return wrapWriteError(path, replaceFile(await realpath(path), contents, Number(existingStats.mode)));
}

/**
 * Like `writeAtomically`, but the file is created with mode 0600, and a symlink at `path` is replaced, not followed.
 */
export function writeSecret(path: string, contents: Contents): Promise<void> {
  return wrapWriteError(path, replaceFile(path, contents, 0o600));
}
