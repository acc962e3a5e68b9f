import { parse } from 'smol-toml';
import type { Backend } from '../backend/server.ts';
import { ROUTING_KEYS, settingName, SYSTEM_PROXY_KEYS } from '../protocol/settings.ts';
import { SANDBOX_SETTING } from '../protocol/windows.ts';
import type { Note } from '../recording/format.ts';
import { isObject, mapJson, type Json, type JsonObject } from '../wire/json.ts';

/** A provider's `env_key` is pointed at this variable, since the client's own never reach Codex. */
export const PROVIDER_KEY = { CODEX_TAPE_PROVIDER_KEY: 'fake-provider-key' };

const LOOPBACK_URL = /^(https?|wss?):\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$)/;

/** A client's own provider, base URL or proxy beats our config, so it is pointed at our backend on the way in. */
export class Redirector {
  /** Whether a model on loopback was left in place. */
  keptMock = false;
  readonly #targets: [RegExp, string][];
  readonly #keepsMocks: boolean;
  readonly #keys: string[] = [];

  /** With `keepsMocks`, an address on loopback stays as it is. */
  constructor({ model, account, openModel }: Backend['urls'], { keepsMocks = false } = {}) {
    this.#keepsMocks = keepsMocks;
    this.#targets = [
      [ROUTING_KEYS.model, model],
      [ROUTING_KEYS.account, account],
      [ROUTING_KEYS.provider, openModel],
      [ROUTING_KEYS.providerKey, Object.keys(PROVIDER_KEY).join()],
    ];
  }

  value<T extends Json>(key: string, value: T): T {
    return mapJson(value, { leaf: (leaf, path) => this.#leaf(settingName(key, path), leaf) });
  }

  /** The `key=value` of a `-c`. */
  argument(setting: string): string {
    const { key, value } = parseSetting(setting);
    const redirected = this.value(key, value);
    return redirected === value ? setting : `${key}=${inlineToml(redirected)}`;
  }

  /** A note of the keys that were redirected since the last call, if any were. */
  takeNote(): Note | undefined {
    return this.#keys.length > 0 ? { redirected: this.#keys.splice(0) } : undefined;
  }

  #leaf(name: string, value: Json): Json {
    const target = this.#targetOf(name, value);
    if (target === undefined) return value;
    if (this.#keepsMocks && typeof value === 'string' && LOOPBACK_URL.test(value)) {
      this.keptMock ||= !ROUTING_KEYS.account.test(name);
      return value;
    }
    this.#keys.push(name);
    return target;
  }

  #targetOf(name: string, value: Json): Json | undefined {
    if (value === true) return SYSTEM_PROXY_KEYS.test(name) ? false : undefined;
    if (value === SANDBOX_SETTING.machineWide && SANDBOX_SETTING.key.test(name)) return SANDBOX_SETTING.local;
    return typeof value === 'string' ? this.#targets.find(([key]) => key.test(name))?.[1] : undefined;
  }
}

/** The `-c` flags that lay these settings over a config file. */
export function settingsAsArguments(settings: JsonObject): string[] {
  return dottedSettings(settings).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]);
}

/** Each value under its dotted key. Codex splits a key at every dot, so a table of names with dots stays whole. */
export function dottedSettings(settings: JsonObject, prefix = ''): [string, Json][] {
  return Object.entries(settings).flatMap(([key, value]): [string, Json][] => {
    if (value === undefined) return [];
    const isSplittable = isObject(value) && Object.keys(value).every((name) => /^[\w-]+$/.test(name));
    return isSplittable ? dottedSettings(value, `${prefix}${key}.`) : [[prefix + key, value]];
  });
}

/** Reads a `key=value` as Codex does, which takes what is not TOML as a bare string. */
export function parseSetting(setting: string): { key: string; value: Json } {
  const [, key = '', text = ''] = /^([^=]*)=?(.*)$/s.exec(setting) ?? [];
  try {
    return { key: key.trim(), value: parse(`value = ${text}`).value as Json };
  } catch {
    return { key: key.trim(), value: text };
  }
}

function inlineToml(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)} = ${inlineToml(item)}`);
  return `{ ${pairs.join(', ')} }`;
}
