import {
  BUILT_IN_PROVIDER,
  FLAGS,
  mayResendSetting,
  PROVIDER_WITHOUT_RETRIES,
} from '../../protocol/resend.ts';
import { settingName } from '../../protocol/settings.ts';
import { parseSetting, settingsAsArguments } from '../../record/redirect.ts';
import { mapSettings } from '../../record/setup/config.ts';
import { isObject, type Json, type JsonObject } from '../../wire/json.ts';

/** Told what was left out, such as `the argument --foo`. */
export type Drop = (what: string) => void;

/**
 * Makes recorded settings safe to repeat. Releases have built-in providers that lead to a local model or to a
 * cloud, and add more, so every provider but OpenAI's is given a name that no release will have.
 */
export class SettingsFilter {
  readonly #providers: Set<string>;
  readonly #drop: Drop;

  /** The new names of the providers are added to `providers`. */
  constructor(providers: Set<string>, drop: Drop) {
    this.#providers = providers;
    this.#drop = drop;
  }

  provider(id: string): string {
    if (id === BUILT_IN_PROVIDER || id === PROVIDER_WITHOUT_RETRIES) return id;
    const name = `tape_${id.replace(/[^\w-]/g, '_')}`;
    this.#providers.add(name);
    return name;
  }

  /** A table whose keys may be dotted, as in a thread's `config`. */
  table(table: JsonObject): JsonObject {
    return Object.fromEntries(
      Object.entries(table).flatMap(([key, value = null]) => {
        const setting = this.setting(key, value);
        return setting ? [setting] : [];
      }),
    );
  }

  /** A key and its value, or `undefined` if nothing of it may be repeated. */
  setting(key: string, value: Json): [key: string, value: Json] | undefined {
    const name = settingName(key, []);
    const dropped = new Set<string>();
    const safe = mapSettings(name, value, (leafName, leaf) => {
      if (!mayResendSetting(leafName, leaf))
        return void dropped.add(
          leafName
            .split('.')
            .slice(0, leafName.startsWith('model_providers') ? 3 : 2)
            .join('.'),
        );
      if (typeof leaf !== 'string') return leaf;
      if (/(^|\.)model_provider$/.test(leafName)) return this.provider(leaf);
      // Codex also knows some providers by their display name.
      return /model_providers\.[\w-]+\.name$/.test(leafName) && leaf !== 'OpenAI'
        ? 'Recorded provider'
        : leaf;
    });
    for (const leafName of dropped) this.#drop(`the setting ${leafName}`);
    if (safe === undefined) return undefined;
    if (name === 'model_providers' && isObject(safe)) {
      return [name, Object.fromEntries(Object.entries(safe).map(([id, item]) => [this.provider(id), item]))];
    }
    const [top, id, ...rest] = name.split('.');
    return [top === 'model_providers' && id ? [top, this.provider(id), ...rest].join('.') : key, safe];
  }

  /** The arguments of `app-server` that may be repeated. */
  arguments(args: string[]): string[] {
    const safe: string[] = [];
    for (let at = 0; at < args.length; at++) {
      const first = at;
      const arg = args[at] ?? '';
      const [, flag = arg, attached] = /^(--[\w-]+(?==)|-\w)=?(.+)?$/s.exec(arg) ?? [];
      const isSetting = ['-c', '--config', '--enable', '--disable'].includes(flag);
      const value = isSetting || FLAGS.get(flag) || flag === '--listen' ? (attached ?? args[++at] ?? '') : '';
      const given = args.slice(first, at + 1);

      if (flag === '--listen') safe.push(flag, 'stdio://');
      else if (isSetting)
        safe.push(
          ...this.#flag(flag.endsWith('able') ? `features.${value}=${flag === '--enable'}` : value, given),
        );
      else if (arg === 'app-server' || FLAGS.get(flag) || FLAGS.has(arg)) safe.push(...given);
      else if (arg.startsWith('-')) this.#drop(`the argument ${flag}`);
    }
    return safe;
  }

  /** A flag keeps the client's own spelling unless something in it has to change. */
  #flag(text: string, given: string[]): string[] {
    const { key, value } = parseSetting(text);
    const safe = this.setting(key, value);
    if (!safe) return [];
    return JSON.stringify(safe) === JSON.stringify([key, value])
      ? given
      : settingsAsArguments(Object.fromEntries([safe]));
  }
}

/** Defines each provider, so that none is left with an address that Codex chooses. The stage redirects this one. */
export function providerSettings(providers: Set<string>): JsonObject {
  const definition = { name: 'Recorded provider', base_url: 'http://127.0.0.1:9/v1', wire_api: 'responses' };
  return providers.size === 0
    ? {}
    : { model_providers: Object.fromEntries([...providers].map((id) => [id, definition])) };
}
