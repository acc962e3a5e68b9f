import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { TapeError } from '../errors.ts';
import { readText } from '../files.ts';
import { isObject, type JsonObject } from '../wire/json.ts';
import { readCacheFile, writeCacheFile } from './cache-file.ts';
import { cachePath } from './cache-path.ts';
import { runIsolated } from './launch.ts';
import type { Release } from './release.ts';
import { systemConfigNote } from './system-config.ts';

/** Keeps Codex from reaching OpenAI, GitHub or the keyring by itself. Every release must accept these. */
export const QUIET_SETTINGS: JsonObject = {
  cli_auth_credentials_store: 'file',
  mcp_oauth_credentials_store: 'file',
  analytics: { enabled: false },
  features: { plugins: false, apps: false },
};

/** Each is dropped for a release that does not know it. Set nothing more: a setting can hide drift. */
const OPTIONAL_SETTINGS: [table: string, key: string, value: boolean][] = [
  ['features', 'enable_request_compression', false],
  // Taking the snapshot runs the login shell's profile, which is the host's.
  ['features', 'shell_snapshot', false],
  // 0.177.4 otherwise waits for the network for ever when a connection is refused.
  ['features', 'unbounded_connection_retries', false],
  // Codex otherwise tries the system's proxy when the trap has refused a request.
  ['features', 'system_proxy_fallback', false],
  // The sandbox otherwise leaves empty .git and .codex folders in /tmp.
  ['sandbox_workspace_write', 'exclude_slash_tmp', true],
];
// This one is off unless the machine's own config turns it on. It sends all traffic past the trap.
if (systemConfigNote()) OPTIONAL_SETTINGS.push(['features', 'respect_system_proxy', false]);

/** What the addresses of the backend are called in the config. */
export interface BackendUrls {
  model: string;
  account: string;
}

/**
 * The config that keeps a release on loopback. It leaves the built-in provider in place, so that a client is
 * told what a real user's client is told. Each release is asked once which of the keys it knows.
 */
export async function isolationSettings(release: Release): Promise<(urls: BackendUrls) => JsonObject> {
  const unknown = await unknownKeys(release);
  return (urls) => settingsWithout(unknown, urls);
}

/** The built-in provider cannot have its retries turned off. Codex treats another with the name OpenAI alike. */
export function providerWithoutRetries(urls: BackendUrls): JsonObject {
  const provider = {
    name: 'OpenAI',
    base_url: urls.model,
    requires_openai_auth: true,
    request_max_retries: 0,
    stream_max_retries: 0,
  };
  return { model_provider: 'tape', model_providers: { tape: provider } };
}

/** Later layers win. Tables merge by key and everything else is replaced, as in Codex. */
export function mergeSettings(...layers: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const under = merged[key];
    merged[key] = isObject(under) && isObject(value) ? mergeSettings(under, value) : value;
  }
  return merged;
}

export function readSettings(codexHome: string): JsonObject {
  const file = join(codexHome, 'config.toml');
  return existsSync(file) ? (parse(readText(file)) as JsonObject) : {};
}

export function writeSettings(codexHome: string, settings: JsonObject): void {
  writeFileSync(join(codexHome, 'config.toml'), stringify(settings), { mode: 0o600 });
}

function settingsWithout(unknown: string[], urls: BackendUrls): JsonObject {
  return mergeSettings(
    { openai_base_url: urls.model, chatgpt_base_url: urls.account },
    QUIET_SETTINGS,
    ...OPTIONAL_SETTINGS.filter(([, key]) => !unknown.includes(key)).map(([table, key, value]) => ({
      [table]: { [key]: value },
    })),
  );
}

const NOWHERE: BackendUrls = { model: 'http://127.0.0.1:9/v1', account: 'http://127.0.0.1:9/backend-api' };
/** An answer holds only for the settings that the release was asked about. */
const STAMP = JSON.stringify(settingsWithout([], NOWHERE));
const answers = new Map<string, Promise<string[]>>();

function unknownKeys(release: Release): Promise<string[]> {
  const answer = answers.get(release.key) ?? askForUnknownKeys(release);
  answers.set(release.key, answer);
  return answer;
}

async function askForUnknownKeys({ binary, version, key }: Release): Promise<string[]> {
  const file = cachePath('settings', key);
  const cached = readCacheFile(file, STAMP);
  if (cached) return JSON.parse(cached.toString()) as string[];

  const unknown: string[] = [];
  for (;;) {
    const { exitCode, stderr } = await runIsolated(binary, ['app-server', '--strict-config'], (codexHome) =>
      writeSettings(codexHome, settingsWithout(unknown, NOWHERE)),
    );
    if (exitCode === 0) {
      writeCacheFile(file, JSON.stringify(unknown), STAMP);
      return unknown;
    }
    const rejected = OPTIONAL_SETTINGS.find(([, key]) => stderr.includes(key) && !unknown.includes(key));
    if (rejected) unknown.push(rejected[1]);
    // A binary that cannot start for another reason will fail where that gets reported as a finding.
    else if (!stderr.includes('config.toml')) return unknown;
    else {
      throw new TapeError(
        'isolation',
        `Codex ${version} rejects a setting that keeps it on loopback:\n${stderr}`,
        {
          hint: 'It will not be run like that. Update codex-tape, or use another release.',
        },
      );
    }
  }
}
