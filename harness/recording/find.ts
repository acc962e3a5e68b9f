import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TapeError } from '../errors.ts';

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The files below a folder whose names pass a test, sorted. */
export function filesBelow(folder: string, isWanted: (name: string) => boolean): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter(isWanted)
    .sort()
    .map((name) => join(folder, name))
    .filter((file) => !isFolder(file));
}

/** The recordings at a path: the file itself, or every `.jsonl` file below a folder, sorted. */
export function findRecordings(path: string, ending = /\.jsonl$/): string[] {
  if (!isFolder(path)) return [path];
  const found = filesBelow(path, (name) => ending.test(name));
  if (found.length === 0) {
    throw new TapeError('bad-input', 'this folder holds no .jsonl recording', {
      file: path,
      hint: 'Make some with: codex-tape record',
    });
  }
  return found;
}
