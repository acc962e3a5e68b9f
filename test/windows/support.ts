import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../harness/files.ts';
import { folder } from '../support/cli.ts';

export const here = (name) => packagePath('test/windows', name);

/** A project with an awkward name, and a temporary folder of its own, whose content shows what was left behind. */
export function project(t, files = {}) {
  const name = 'my app (é)';
  const all = Object.entries({ 'notes/plan.txt': 'Ship it\n', ...files });
  const root = folder(t, Object.fromEntries(all.map(([path, text]) => [join(name, path), text])));
  const temp = join(root, 'Temp');
  mkdirSync(temp);
  return {
    options: { cwd: join(root, name), env: { TEMP: temp, TMP: temp, TMPDIR: temp }, stdin: 'ignore' },
    path: (...parts) => join(root, name, ...parts),
    leftBehind: () => readdirSync(temp),
  };
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
