import { basename } from 'node:path/posix';
import { Accounts } from '../../backend/account.ts';
import { CLIENT_TOKENS } from '../../protocol/resend.ts';
import { isAbsolutePath } from '../../wire/file-path.ts';
import type { Frame } from '../../wire/frame.ts';
import { isObject, mapJson, stringAt, type Json, type JsonObject } from '../../wire/json.ts';
import type { SettingsFilter } from './settings.ts';

/** Stands before each dynamic tool's name, so that a recorded call cannot reach a built-in tool such as the shell. */
export const TOOL_PREFIX = 'tape_';

/** The frame as it may be sent again, or `undefined` if all that it does is to write a setting that may not be. */
export function safeFrame(frame: Frame, settings: SettingsFilter): Frame | undefined {
  if (!isObject(frame.params)) return frame;
  const params = safeSettings(frame.params, settings);
  if (!params) return undefined;
  if (params.type === CLIENT_TOKENS) Object.assign(params, madeUpTokens(params));
  return mapJson(
    { ...frame, params },
    {
      leaf(value, path) {
        if (typeof value !== 'string') return value;
        if (path.at(-1) === 'modelProvider' || path[1] === 'modelProviders') return settings.provider(value);
        const namesTool =
          path[1] === 'dynamicTools' &&
          !path.includes('inputSchema') &&
          /^name(space)?$/.test(String(path.at(-1)));
        return namesTool ? TOOL_PREFIX + value : value;
      },
    },
  );
}

/** Settings travel as a thread's `config`, as one write to config.toml, or as a list of `edits` to it. */
function safeSettings(params: JsonObject, settings: SettingsFilter): JsonObject | undefined {
  const safeWrite = (write: Json): JsonObject | undefined => {
    const setting =
      isObject(write) && settings.setting(stringAt(write, 'keyPath') ?? '', write.value ?? null);
    return setting ? { ...write, keyPath: setting[0], value: setting[1] } : undefined;
  };
  const safe: JsonObject = isObject(params.config)
    ? { ...params, config: settings.table(params.config) }
    : { ...params };
  if (Array.isArray(safe.edits)) {
    const edits = safe.edits.map(safeWrite).filter((edit) => edit !== undefined);
    if (edits.length === 0 && safe.edits.length > 0) return undefined;
    safe.edits = edits;
  }
  return safe.keyPath === undefined ? safe : safeWrite(safe);
}

/** The recorded tokens are redacted, and Codex reads their claims. These are of our made-up account. */
export function madeUpTokens(recorded: Json | undefined): JsonObject {
  const login = new Accounts().login({ type: 'chatgpt', plan: stringAt(recorded, 'chatgptPlanType') });
  return {
    accessToken: stringAt(login, 'tokens', 'id_token'),
    chatgptAccountId: stringAt(login, 'tokens', 'account_id'),
  };
}

const leadsAnywhere = (text: string) => isAbsolutePath(text) || /^(?:~|file:)/i.test(text);
const PATH_KEY = /(cwds?|paths?|roots?|dirs?|read|write)$/i;
const TEXT_KEY = /^(text|name|query|searchTerm|\w*[iI]nstructions|description|pattern|\w+Base64)$/;

/**
 * Moves every path in a frame into the workspace, except for what Codex handed out itself and `live` has the
 * new value of. `onFile` is told the name of each path that is not a working folder.
 */
export function confinePaths<T extends JsonObject>(
  frame: T,
  workspace: string,
  live: ReadonlyMap<string, string>,
  onFile: (name: string) => void,
): T {
  function confine(path: string): string {
    const name = `given/${basename(path.replaceAll('\\', '/')).replace(/^\.*$/, 'folder')}`;
    onFile(name);
    return `${workspace}/${name}`;
  }
  return mapJson(frame, {
    key: (key) => (leadsAnywhere(key) ? confine(key) : key),
    leaf(value, path) {
      const key = String(path.findLast((part) => typeof part === 'string'));
      // A tool's arguments only reach a stub of ours, a command is ours, and `keyPath` is the name of a setting.
      if (typeof value !== 'string' || path.length < 2 || TEXT_KEY.test(key) || key === 'keyPath')
        return value;
      if (path[1] === 'arguments' || path[1] === 'command') return value;
      if (live.has(value)) return live.get(value) ?? value;
      if (/(cwds?|roots?)$/i.test(key)) return workspace;
      return leadsAnywhere(value) || PATH_KEY.test(key) ? confine(value) : value;
    },
  });
}
