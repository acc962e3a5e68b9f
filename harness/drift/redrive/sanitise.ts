import { basename } from 'node:path/posix';
import { FLAGS, mayResendSetting } from '../../protocol/resend.ts';
import { mapFrameSettings, settingName } from '../../protocol/settings.ts';
import { parseSetting } from '../../record/redirect.ts';
import { isAbsolutePath } from '../../wire/file-path.ts';
import type { Frame } from '../../wire/frame.ts';
import { isObject, mapJson, type Json, type JsonObject } from '../../wire/json.ts';

/** Told what was left out, such as `the argument --foo`. */
export type Drop = (what: string) => void;

/** Stands before each dynamic tool's name, so that a recorded call cannot reach a built-in tool such as the shell. */
export const TOOL_PREFIX = 'tape_';

/** The arguments of `app-server` that may be repeated. */
export function safeArguments(args: string[], drop: Drop): string[] {
  const safe: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const first = at;
    const arg = args[at] ?? '';
    const [, flag = arg, attached] = /^(--[\w-]+(?==)|-\w)=?(.+)?$/s.exec(arg) ?? [];
    const isSetting = ['-c', '--config', '--enable', '--disable'].includes(flag);
    const value = isSetting || FLAGS.get(flag) || flag === '--listen' ? (attached ?? args[++at] ?? '') : '';

    if (flag === '--listen') safe.push(flag, 'stdio://');
    else if (isSetting) {
      const { key, value: setting } = parseSetting(
        flag.endsWith('able') ? `features.${value}=${flag === '--enable'}` : value,
      );
      if (unsafeSettings(key, setting).length === 0) safe.push(...args.slice(first, at + 1));
      else drop(`the setting ${key}`);
    } else if (arg === 'app-server' || FLAGS.get(flag) || FLAGS.has(arg))
      safe.push(...args.slice(first, at + 1));
    else if (arg.startsWith('-')) drop(`the argument ${flag}`);
  }
  return safe;
}

/** The frame without the settings that may not be repeated, or `undefined` if it writes one to the config. */
export function safeFrame(frame: Frame, drop: Drop): Frame | undefined {
  let writesUnsafe = false;
  const safe = mapFrameSettings(frame, (key, value) => {
    const isThreadConfig =
      key === '' && isObject(value) && !String(frame.method as string).startsWith('config/');
    if (!isThreadConfig) {
      writesUnsafe ||= unsafeSettings(key, value).length > 0;
      return value;
    }
    const kept = Object.entries(value).filter(([name, setting = null]) => {
      const isSafe = unsafeSettings(name, setting).length === 0;
      if (!isSafe) drop(`the setting ${name}`);
      return isSafe;
    });
    return Object.fromEntries(kept);
  });
  if (writesUnsafe) return undefined;
  return mapJson(safe, {
    leaf: (value, path) =>
      typeof value === 'string' &&
      path[1] === 'dynamicTools' &&
      !path.includes('inputSchema') &&
      /^name(space)?$/.test(String(path.at(-1)))
        ? TOOL_PREFIX + value
        : value,
  });
}

function unsafeSettings(key: string, value: Json): string[] {
  const unsafe: string[] = [];
  mapJson(value, {
    leaf(leaf, path) {
      if (!mayResendSetting(settingName(key, path), leaf)) unsafe.push(settingName(key, path));
      return leaf;
    },
  });
  return unsafe;
}

const leadsAnywhere = (text: string) => isAbsolutePath(text) || /^(?:~|file:)/i.test(text);
const PATH_KEY = /(cwds?|paths?|roots?|dirs?|read|write)$/i;
const TEXT_KEY = /^(text|name|query|searchTerm|\w*[iI]nstructions|description|pattern)$/;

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
      if (typeof value !== 'string' || path.length < 2 || TEXT_KEY.test(key)) return value;
      if (live.has(value)) return live.get(value) ?? value;
      if (/(cwds?|roots?)$/i.test(key)) return workspace;
      return leadsAnywhere(value) || PATH_KEY.test(key) ? confine(value) : value;
    },
  });
}
