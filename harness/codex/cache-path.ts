import { join, resolve } from 'node:path';
import { homeFolder } from '../files.ts';

/** A path inside the per-user cache, which holds releases and what has been learnt about them. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.CODEX_TAPE_CACHE || usualCache(), ...parts);
}

/** These are the folders that env-paths gives. That library throws on import when the user has no home. */
function usualCache(): string {
  const { LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  switch (process.platform) {
    case 'darwin':
      return join(homeFolder(), 'Library/Caches/codex-tape');
    case 'win32':
      return join(LOCALAPPDATA || join(homeFolder(), 'AppData/Local'), 'codex-tape/Cache');
    default:
      return join(XDG_CACHE_HOME || join(homeFolder(), '.cache'), 'codex-tape');
  }
}
