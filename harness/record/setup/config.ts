import { REDUCED_TEXT } from '../../protocol/placeholders.ts';
import {
  mayResendSetting,
  NAMED_TABLES,
  PRIVATE_SETTINGS,
  PRIVATELY_NAMED_SETTINGS,
} from '../../protocol/resend.ts';
import { settingName } from '../../protocol/settings.ts';
import { isObject, stringifyJson, type Json, type JsonObject } from '../../wire/json.ts';

/**
 * Maps each value at or below a config key, and leaves out those for which `map` gives `undefined`. A table that
 * loses all its values is left out too.
 */
export function mapSettings(
  name: string,
  value: Json,
  map: (name: string, value: Json) => Json | undefined,
): Json | undefined {
  if (!isObject(value)) return map(name, value);
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const mapped = item === undefined ? item : mapSettings(settingName(name, [key]), item, map);
    return mapped === undefined ? [] : [[key, mapped] as const];
  });
  return entries.length === 0 && Object.keys(value).length > 0 ? undefined : Object.fromEntries(entries);
}

/**
 * The part of a home's config that is safe to repeat and to publish, and the top-level keys of which something is
 * left out. `isMentioned` says whether the traffic holds a name.
 */
export function keptConfig(
  config: JsonObject,
  isMentioned: (name: string) => boolean,
): { config: JsonObject; omitted: string[] } {
  const omitted = new Set<string>();
  const references = stringifyJson(
    mapSettings('', config, (_, value) => (typeof value === 'string' ? value : undefined)) ?? {},
  );
  const isInUse = (name: string) => references.includes(`:${stringifyJson(name)}`) || isMentioned(name);

  const kept = mapSettings('', config, (name, value) => {
    const [top = '', member = ''] = name.split('.');
    const isKept =
      mayResendSetting(name, value) &&
      !PRIVATELY_NAMED_SETTINGS.test(name) &&
      (!NAMED_TABLES.includes(top) || isInUse(member));
    if (!isKept) return void omitted.add(top);
    // Of a provider's name, Codex only asks whether it is OpenAI's.
    const isPrivate = PRIVATE_SETTINGS.test(name) || (name.endsWith('.name') && value !== 'OpenAI');
    return isPrivate ? REDUCED_TEXT : value;
  });
  return { config: isObject(kept) ? kept : {}, omitted: [...omitted] };
}
