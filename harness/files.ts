import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { codeOf, messageOf, TapeError, type ErrorDetails } from './errors.ts';

/** A path inside the installed package, from whichever bundle asks. */
export function packagePath(...parts: string[]): string {
  return join(dirname(ownRequire().resolve('codex-tape/package.json')), ...parts);
}

/** Loads a module that few runs need, and that must therefore stay out of the bundles. */
export function requireFromPackage(name: string): unknown {
  return ownRequire()(name);
}

function ownRequire() {
  // Importing this module would cost every start 2 ms, and a replay does not need it.
  return process.getBuiltinModule('node:module').createRequire(import.meta.url);
}

/** The user's home. A container may run as a number that has none, and then this is a folder that does not exist. */
export function homeFolder(): string {
  try {
    return homedir() || NO_HOME;
  } catch {
    return NO_HOME;
  }
}

const NO_HOME = '/nonexistent';

/** Far above any config, script or schema. Recordings have a reader and limits of their own. */
const MAX_TEXT_BYTES = 256 * 1024 ** 2;

/** Reads a UTF-8 file, without its byte order mark. */
export function readText(path: string): string {
  try {
    limitSize(path, MAX_TEXT_BYTES);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw fileError(path, 'read', error);
  }
}

const BLOCK_BYTES = 256 * 1024;

/** A file's bytes, a block at a time. The last block is empty. */
export function* readBlocks(path: string): Generator<Buffer> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let length = -1; length !== 0;) {
      const block = Buffer.allocUnsafe(BLOCK_BYTES);
      length = readSync(descriptor, block);
      yield block.subarray(0, length);
    }
  } catch (error) {
    throw fileError(path, 'read', error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A file that cannot be reached passes, and fails when it is read. */
export function limitSize(file: string, bytes: number, hint?: string): void {
  if (!existsSync(file) || statSync(file).size <= bytes) return;
  throw new TapeError('limit', `the file is larger than the limit of ${bytes / 1024 ** 2} MiB`, {
    file,
    hint,
  });
}

/**
 * Makes a folder and those above it. Node's `recursive` option never returns where the parent exists and
 * still refuses with ENOENT, as /proc does.
 */
export function makeFolder(path: string, mode?: number): void {
  const missing: string[] = [];
  let folder = resolve(path);
  for (; !existsSync(folder) && dirname(folder) !== folder; folder = dirname(folder)) missing.unshift(folder);
  const refusal = (cause: string, details?: ErrorDetails) =>
    new TapeError('io', `cannot make this folder: ${cause}`, {
      file: path,
      hint: 'Check the path.',
      ...details,
    });
  if (missing.length === 0 && !statSync(folder).isDirectory()) throw refusal('there is a file of that name');
  for (folder of missing) {
    try {
      mkdirSync(folder, { mode });
    } catch (error) {
      // Another process may have made it meanwhile.
      if (existsSync(folder)) continue;
      if (codeOf(error) === 'ENOENT')
        throw refusal(`nothing can be made in ${dirname(folder)}`, { cause: error });
      const [cause, hint] = explain(error);
      throw refusal(cause, { hint, cause: error });
    }
  }
}

/** Whether a path is a folder itself or lies below it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A path with its links followed, as far as it exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  if (existsSync(full)) return realpathSync.native(full);
  return dirname(full) === full ? full : join(realPath(dirname(full)), relative(dirname(full), full));
}

/**
 * Writes a file whole or not at all, and makes its folder. The text may come in parts, which are not held
 * in memory. It is not write-file-atomic, which takes the short write of a full disk for a whole one.
 */
export async function writeText(path: string, text: string | Iterable<string>): Promise<void> {
  const parts = typeof text === 'string' ? [text] : text;
  try {
    const old = statSync(path, { throwIfNoEntry: false });
    // A pipe or a device such as /dev/stdout cannot be replaced.
    if (old && !old.isFile()) return writeFileSync(path, [...parts].join(''));
    makeFolder(dirname(path));
    replaceFile(old ? realpathSync(path) : path, parts, old?.mode);
  } catch (error) {
    throw fileError(path, 'write', error);
  }
}

function replaceFile(path: string, parts: Iterable<string>, mode: number | undefined): void {
  const temporary = join(dirname(path), `.codex-tape-${Math.random().toString(36).slice(2)}.tmp`);
  const descriptor = openSync(temporary, 'wx');
  try {
    try {
      if (mode !== undefined) fchmodSync(descriptor, mode);
      let pending = '';
      for (const part of parts) {
        pending += part;
        if (pending.length < BLOCK_BYTES) continue;
        writeFileSync(descriptor, pending);
        pending = '';
      }
      writeFileSync(descriptor, pending);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

const CAUSES: Record<string, [cause: string, hint: string]> = {
  ENOENT: ['there is no such file', 'Check the path.'],
  EISDIR: ['it is a folder', 'Name a file.'],
  ENOTDIR: ['a part of the path is not a folder', 'Check the path.'],
  EACCES: ['permission denied', 'Check its owner and mode.'],
  EROFS: ['the file system is read-only', 'Choose another place.'],
  ENOSPC: ['the disk is full', 'Free some space and try again. The file is unchanged.'],
  ERR_ENCODING_INVALID_ENCODED_DATA: ['it is not UTF-8 text', 'Save it as UTF-8.'],
};

export function fileError(file: string, verb: 'read' | 'write', error: unknown): TapeError {
  if (error instanceof TapeError) return error;
  const [cause, hint] = explain(error);
  return new TapeError('io', `cannot ${verb} it: ${cause}`, { file, hint, cause: error });
}

function explain(error: unknown): [cause: string, hint?: string] {
  return CAUSES[codeOf(error) ?? ''] ?? [messageOf(error)];
}
