import { methodOf, type Frame } from '../wire/frame.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json, type JsonObject } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

/** Rewrites one config value that a client sets. `key` is dotted, and empty for a whole table. */
export type SettingMapper = (key: string, value: Json) => Json;

/** Config keys, at any depth, that say where model or account traffic goes, and with which key. */
export const ROUTING_KEYS = {
  model: /(^|\.)(openai|experimental_realtime_\w+)_base_url$/,
  account: /(^|\.)chatgpt_base_url$/,
  provider: /(^|\.)model_providers\..+\.base_url$/,
  providerKey: /(^|\.)model_providers\..+\.env_key$/,
};

/** Switches that send traffic to the system's proxy, and so past the proxy that the environment names. */
export const SYSTEM_PROXY_KEYS = /(^|\.)features\.(respect_system_proxy|system_proxy_fallback)$/;

/** Keys that name a folder in which Codex writes. */
export const STATE_FOLDER_KEYS = ['sqlite_home', 'log_dir'];

/** The dotted name of the value at `path` below a config key. */
export function settingName(key: string, path: Path): string {
  return [key, ...path]
    .filter((part) => part !== '')
    .join('.')
    .replaceAll('"', '');
}

/** Maps the config that a client frame sets: for a thread, or by writing to config.toml. */
export function mapFrameSettings(frame: Frame, map: SettingMapper): Frame {
  const { params } = frame;
  if (!isObject(params)) return frame;
  const edit = (write: Json): Json => {
    const value = valueAt(write, 'value');
    return value === undefined
      ? write
      : { ...(write as JsonObject), value: map(stringAt(write, 'keyPath') ?? '', value) };
  };
  switch (methodOf(frame)) {
    case 'config/value/write':
      return { ...frame, params: edit(params) };
    case 'config/batchWrite':
      return { ...frame, params: { ...params, edits: arrayAt(params, 'edits').map(edit) } };
    default:
      return isObject(params.config)
        ? { ...frame, params: { ...params, config: map('', params.config) } }
        : frame;
  }
}

/** Maps the `key=value` of each `-c`, `--config` and `--enable`, in every spelling that Codex accepts. */
export function mapArgumentSettings(args: string[], map: (setting: string) => string): string[] {
  return args.map((arg, index) => {
    if (arg === '--enable' || arg.startsWith('--enable=')) {
      const setting = `features.${arg.split('=')[1] ?? args[index + 1]}=true`;
      return map(setting) === setting ? arg : arg.replace('enable', 'disable');
    }
    if (args[index - 1] === '-c' || args[index - 1] === '--config') return map(arg);
    const [, flag, setting] = /^(--config=|-c=?)(.+)$/s.exec(arg) ?? [];
    return setting === undefined ? arg : flag + map(setting);
  });
}

/**
 * Adds `-c` flags so that those of the client still win. 0.147.0 drops the `-c` flags before a subcommand when
 * there is one after it, so ours go in front of the last group that the client has.
 */
export function withSettingFlags(args: string[], flags: string[]): string[] {
  let place = 0;
  let groupStart = 0;
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const arg = args[at]!;
    if (/^(-c|--config(=|$))/.test(arg)) place = groupStart;
    if (arg === '-c' || arg === '--config') at++;
    else if (!arg.startsWith('-')) groupStart = at + 1;
  }
  return args.toSpliced(place, 0, ...flags);
}

/** The requests that make Codex refresh its login. */
export const REFRESH_LOGIN: Frame[] = [
  { method: 'initialize', params: { clientInfo: { name: 'codex-tape', version: '1' } } },
  { method: 'account/read', params: { refreshToken: true } },
];
