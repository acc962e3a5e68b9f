import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cachePath } from '../../harness/codex/cache-path.ts';

/** `{ node }`, the path of that major version of Node, or `{ skip }` with the reason why there is none. */
export async function nodeOfVersion(major) {
  if (process.versions.node.startsWith(`${major}.`)) return { node: process.execPath };
  const prefix = cachePath('tests', `node-${major}`);
  const node = join(prefix, 'bin/node');
  if (existsSync(node)) return { node };
  const args = ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', `nodejs=${major}`];
  const { failed, shortMessage } = await execa('micromamba', args, { reject: false });
  return failed
    ? { skip: `needs Node ${major}, and micromamba did not supply it: ${shortMessage}` }
    : { node };
}
