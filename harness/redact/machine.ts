import { existsSync, realpathSync } from 'node:fs';
import { hostname, tmpdir, userInfo } from 'node:os';
import { homeFolder } from '../files.ts';
import { CODEX_HOME, HOME, isPlaceholderPath, TEMP, WORKSPACE } from '../protocol/placeholders.ts';
import { isAbsolutePath } from '../wire/file-path.ts';
import { isObject, stringAt, valueAt, type JsonObject } from '../wire/json.ts';
import type { KnownValues } from './known-values.ts';
import { isOpaque, isRandom } from './looks.ts';
import { classOfName, isSecretVariable } from './names.ts';
import { toPosix } from './patterns/folders.ts';
import { decodePercent } from './spellings.ts';

export type Variables = Record<string, string | undefined>;

export interface Machine {
  /** Real folders, each with the path that stands in for it, such as `/workspace`. */
  paths?: Record<string, string>;
  /** The environment of each launch. The value of a variable with a secret's name is hidden wherever it occurs. */
  envs?: Variables[];
}

/** Learns the given folders and variables, and this machine's home, temporary folder, user and name. */
export function learnMachine(known: KnownValues, { paths = {}, envs = [] }: Machine): void {
  for (const [folder, placeholder] of [
    ...Object.entries(paths),
    [homeFolder(), HOME],
    [tmpdir(), TEMP],
  ] as const) {
    const role = { placeholder, isNumbered: false };
    known.addFolder(folder, role);
    known.addPlaceholderPath(placeholder);
    if (existsSync(folder)) known.addFolder(realpathSync.native(folder), role);
  }
  known.addName('host', hostname());
  try {
    known.addName('user', userInfo().username);
  } catch {
    // A container may run as a number that has no name.
  }
  for (const env of envs) learnVariables(known, env);
}

export function learnVariables(known: KnownValues, env: Variables): void {
  for (const [name, value] of Object.entries(env)) {
    if (value && (isSecretVariable(name) || (classOfName(name) === 'vague' && isRandom(value))))
      known.addSecret('secret', value);
    // `DATABASE_URL` is no secret's name, but a program may print the password in it alone.
    const password = value?.includes('@') && URL.canParse(value) ? new URL(value).password : '';
    if (isOpaque(password)) known.addSecret('secret', decodePercent(password));
  }
}

/** Where a line names a folder of the machine that it was recorded on. */
const FOLDER_FIELDS: [placeholder: string, ...path: string[]][] = [
  [HOME, '_meta', 'env_extra', 'HOME'],
  [HOME, '_meta', 'env_extra', 'USERPROFILE'],
  [TEMP, '_meta', 'env_extra', 'TMPDIR'],
  [TEMP, '_meta', 'env_extra', 'TEMP'],
  [CODEX_HOME, '_meta', 'env_extra', 'CODEX_HOME'],
  [WORKSPACE, '_meta', 'cwd'],
  [CODEX_HOME, 'result', 'codexHome'],
];

/** Homes and the temporary folder of macOS are known by their look. */
const KNOWN_BY_LOOK = /^\/(?:home|Users)\/[^/]+$|^\/var\/folders\/[^/]+\/[^/]+\/T$/;

export function learnFolders(known: KnownValues, line: JsonObject): void {
  if (!isObject(line._meta) && valueAt(line.result, 'codexHome') === undefined) return;
  for (const [placeholder, ...path] of FOLDER_FIELDS) {
    const value = stringAt(line, ...path);
    if (value === undefined || !isAbsolutePath(value)) continue;
    const folder = toPosix(value);
    if (isPlaceholderPath(folder) || KNOWN_BY_LOOK.test(folder) || known.isInsideGiven(folder)) continue;
    if (/^\/root(?:\/|$)/.test(folder)) known.addFolder('/root', { placeholder: HOME, isNumbered: true });
    // A folder such as `/app` says nothing about anyone, and is too easily a part of something else.
    if (folder.lastIndexOf('/') > 0)
      known.addFolder(value, { placeholder, isNumbered: placeholder !== TEMP });
  }
}
