import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Config } from './config.ts';

export const CONFIG_NAME = 'codex-tape.toml';

/** The nearest `codex-tape.toml` at or above `cwd`, or the defaults. */
export async function loadConfig(cwd = process.cwd()): Promise<Config> {
  const folder = findFolder(resolve(cwd));
  if (folder === undefined) {
    return {
      recordings: locate(cwd, 'recordings'),
      scenarios: locate(cwd, 'scenarios'),
      match: { ignore: [], strict: [], background: [] },
      redact: [],
      accept: [],
    };
  }
  const [{ readToml }, { CONFIG_FILE }, { validate }] = await Promise.all([
    import('./parse.ts'),
    import('./schema.ts'),
    import('./validate.ts'),
  ]);
  const file = locate(folder, CONFIG_NAME);
  const config = validate(CONFIG_FILE, await readToml(file));
  return {
    ...config,
    file,
    // A version has no slash. A path stays absolute, so that it keeps one.
    codex: config.codex && /[\\/]/.test(config.codex) ? resolve(folder, config.codex) : config.codex,
    recordings: locate(folder, config.recordings),
    scenarios: locate(folder, config.scenarios),
    // A recording may also go by its name alone, which is no path.
    accept: config.accept.map((entry) =>
      entry.recording && existsSync(join(folder, entry.recording))
        ? { ...entry, recording: locate(folder, entry.recording) }
        : entry,
    ),
  };
}

function findFolder(folder: string): string | undefined {
  if (existsSync(join(folder, CONFIG_NAME))) return folder;
  return dirname(folder) === folder ? undefined : findFolder(dirname(folder));
}

/** A path from the config, as it is reached from the current directory. */
function locate(folder: string, path: string): string {
  return isAbsolute(path) ? path : relative('.', resolve(folder, path)) || '.';
}
