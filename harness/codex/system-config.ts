import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';

const FILES = ['config.toml', 'managed_config.toml', 'requirements.toml'];

/** What to tell the user if a config on this machine applies to every `CODEX_HOME`. */
export function systemConfigNote(platform = process.platform, root = '/'): string | undefined {
  const folder =
    platform === 'win32'
      ? join(process.env.ProgramData ?? join(root, 'ProgramData'), 'OpenAI', 'Codex')
      : join(root, 'etc', 'codex');
  const managed = platform === 'darwin' ? managedPreferences(root) : [];
  const file = [...managed, ...FILES.map((name) => join(folder, name))].find(existsSync);
  return file && `Note: ${file} applies to every Codex on this machine, so it can change what is recorded.`;
}

/** Where device management on a Mac puts the settings that it forces on one user, and on all. */
function managedPreferences(root: string): string[] {
  return [userInfo().username, ''].map((user) =>
    join(root, 'Library', 'Managed Preferences', user, 'com.openai.codex.plist'),
  );
}
