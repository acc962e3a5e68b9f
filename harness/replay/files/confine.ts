import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** Folders whose files get run as commands. Codex keeps them read-only too. */
const PROTECTED = new Set(['.git', '.codex', '.agents']);

/** Where a path really leads. It throws unless replay may write there, which is only below `roots`. */
export function confine(path: string, roots: string[]): string {
  const real = followLinks(resolve(roots[0] ?? '', path));
  const root = roots.map(followLinks).find((folder) => real.startsWith(folder + sep));
  if (root === undefined) throw new Error(`${path} lies outside the client's working directory`);
  const guarded = real
    .slice(root.length)
    .toLowerCase()
    .split(sep)
    .find((part) => PROTECTED.has(part));
  if (guarded) throw new Error(`${path} lies in ${guarded}, which replay never writes to`);
  return real;
}

/** Where a path really leads, although its last parts may not exist yet. It throws for a dangling link. */
function followLinks(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  return join(followLinks(dirname(path)), basename(path));
}
