import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { valueAt, type JsonObject } from '../wire/json.ts';
import { foldersUpToRepository } from './repository.ts';

/**
 * Codex trusts a writable project by itself, and then starts the MCP servers and hooks in its `.codex/`.
 * These settings mark the project at `cwd` as untrusted beforehand, unless `readConfig` shows that it is marked
 * already. A project without that folder gets none, since the mark also changes the default approval policy.
 */
export function distrustSettings(cwd: string, readConfig: () => JsonObject): JsonObject | undefined {
  if (!existsSync(cwd)) return undefined;
  const folders = [cwd, ...foldersUpToRepository(realpathSync(cwd))];
  if (!folders.some((folder) => existsSync(join(folder, '.codex')))) return undefined;

  const config = readConfig();
  const unmarked = [realpathSync(cwd), ...folders].filter((folder) => !valueAt(config, 'projects', folder));
  if (unmarked.length === 0) return undefined;
  return { projects: Object.fromEntries(unmarked.map((folder) => [folder, { trust_level: 'untrusted' }])) };
}
