import {
  copyFileSync,
  existsSync,
  linkSync,
  readdirSync,
  renameSync,
  rmdirSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cachePath } from '../../../codex/cache-path.ts';
import { createScratch } from '../../../codex/scratch.ts';
import { messageOf, TapeError } from '../../../errors.ts';
import { makeFolder, packagePath, requireFromPackage } from '../../../files.ts';
import type * as builder from './single-executable.ts';

/**
 * Puts a `codex.exe` beside the launcher's script, and gives its path. Node, Rust and Python search PATH for
 * nothing else, and would go on to the user's real Codex.
 */
export function addExecutable(script: string): string {
  const [cached, path] = [cachedExecutable(), `${script}.exe`];
  try {
    linkSync(cached, path);
  } catch {
    // A link cannot lead to another drive.
    copyFileSync(cached, path);
  }
  // Some clients ask for this one by name, because it is what npm installs.
  writeFileSync(`${script}.cmd`, '@"%~dp0codex.exe" %*\r\n');
  return path;
}

/**
 * Windows does not delete an executable while it runs, under this name or that of another link. It does let it
 * be moved, so such a one waits beside the scratch folders until a later call can delete it.
 */
export function removeExecutable(path: string): void {
  const waiting = join(path, '../../../codex-tape.in-use');
  if (!succeeds(() => unlinkSync(path))) {
    succeeds(() => {
      makeFolder(waiting);
      renameSync(path, join(waiting, Math.random().toString(36).slice(2)));
    });
  } else if (existsSync(waiting)) {
    succeeds(() => {
      for (const name of readdirSync(waiting)) succeeds(() => unlinkSync(join(waiting, name)));
      rmdirSync(waiting);
    });
  }
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/** The variable that makes `node PATH` work although PATH names an executable. */
export function hookNode(): Record<string, string> {
  const flag = `--require ${JSON.stringify(packagePath('dist/windows-node-hook.cjs'))}`;
  const { NODE_OPTIONS = '' } = process.env;
  return { NODE_OPTIONS: NODE_OPTIONS.includes(flag) ? NODE_OPTIONS : `${NODE_OPTIONS} ${flag}`.trim() };
}

/** It is as large as Node, so it is made once for each Node. When two runs make it at once, the first wins. */
function cachedExecutable(): string {
  const name = `codex-${process.version}-${process.arch}.exe`;
  const file = cachePath('launchers', name);
  if (existsSync(file)) return file;

  const scratch = createScratch(cachePath('launchers'));
  try {
    const bundle = requireFromPackage(packagePath('dist/bundles/single-executable.cjs')) as typeof builder;
    bundle.writeSingleExecutable(scratch.root, name);
    if (!existsSync(file)) renameSync(join(scratch.root, name), file);
  } catch (error) {
    if (existsSync(file)) return file;
    throw new TapeError('io', `cannot make the stand-in for codex.exe: ${messageOf(error)}`, {
      file,
      hint: 'It needs an official build of Node, and 100 MB in the cache, which CODEX_TAPE_CACHE can move.',
      cause: error,
    });
  } finally {
    scratch.remove();
  }
  return file;
}
