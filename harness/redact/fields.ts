import { isMasked } from '../protocol/placeholders.ts';
import {
  AGENT_PATH_FIELDS,
  CHECKOUT_FIELD,
  FOLDER_KEYS,
  HOST_FIELD,
  MADE_UP_VALUES,
  PERSONAL_FIELDS,
  VARIABLE_TABLE,
  VOCABULARY_FIELDS,
  type PrivateKind,
} from '../protocol/private.ts';
import { isObject, stringAt, type Json, type JsonObject } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import { isOpaque, isPathOrUrl } from './looks.ts';
import { classOfName, kindOfName } from './names.ts';
import { isExampleAddress } from './patterns/people.ts';
import { isPrivateSetting } from './settings.ts';

/** A string that is private as a whole. Its place may prove that, or only suggest it. */
export interface PrivateField {
  kind: PrivateKind;
  basis: 'field' | 'guess';
}

/** What the place of a string says about it. */
export type Field =
  | PrivateField
  /** One of Codex's own words, in which a user or host name is a coincidence. */
  | 'vocabulary'
  | 'agent-path'
  /** A real folder, and never a route or a piece of code. */
  | 'folder'
  | 'base64'
  | 'text';

/** What a key says on its own. `password` is a name such as `pwd`, which has other meanings too. */
type KeyMeaning = PrivateKind | 'password' | Exclude<Field, PrivateField>;

const TABLE_KEY = /(?:^|\.)(?:env|\w*headers|query_params|gitInfo|value)(?:$|\.)/i;

/** Keys repeat in every frame, so each is judged once. */
const keys = new Map<string, { meaning: KeyMeaning; mayBeTable: boolean }>();

/** Judges the string at a path inside `root`, which is a frame or a whole line. */
export function fieldAt(root: JsonObject, path: Path, parent: Json | undefined, value: string): Field {
  const key = path.at(-1)!;
  const owner = judgeKey(path.at(-2) ?? '');
  const own = typeof key === 'number' ? owner : judgeKey(key);
  const meaning = byNeighbour(root, key, parent, value) ?? own.meaning;
  if (meaning === 'secret' || meaning === 'id' || meaning === 'email') {
    const isPrivate = fills(meaning, key, value) && !dottedName(root, path).includes(VARIABLE_TABLE);
    return isPrivate ? { kind: meaning, basis: 'field' } : 'text';
  }
  if (own.mayBeTable || owner.mayBeTable) {
    const name = dottedName(root, path);
    if (isPrivateSetting(name, value) || CHECKOUT_FIELD.test(name)) return { kind: 'secret', basis: 'guess' };
  }
  if (key === 'name' && isPersonal(stringAt(parent, 'email'))) return { kind: 'user', basis: 'guess' };
  if (meaning === 'password') return isOpaque(value) ? { kind: 'secret', basis: 'guess' } : 'text';
  return meaning === 'user' || meaning === 'host' || meaning === 'path' || meaning === 'platform'
    ? { kind: meaning, basis: 'field' }
    : meaning;
}

/** Whether an address is somebody's, or was before it was hidden. */
function isPersonal(email = ''): boolean {
  return /^[^\s@]+@[^\s@]+$/.test(email.slice(0, 320)) && (isMasked(email) || !isExampleAddress(email));
}

/** Some values are named by what stands next to them. */
function byNeighbour(
  root: JsonObject,
  key: string | number,
  parent: Json | undefined,
  value: string,
): PrivateKind | undefined {
  if (typeof key === 'number') return afterFlag((parent as Json[])[key - 1], value);
  if (key === 'value') return kindOfName(stringAt(parent, 'keyPath') ?? stringAt(parent, 'name') ?? '');
  if (PERSONAL_FIELDS.keys.includes(key)) {
    return PERSONAL_FIELDS.siblings.some((sibling) => sibling in (parent as JsonObject)) ? 'id' : undefined;
  }
  return key === HOST_FIELD.key && namesHost(root, parent) ? 'host' : undefined;
}

/** Whether a value is what its name promises. `GOOGLE_APPLICATION_CREDENTIALS` holds only the path of a secret. */
function fills(kind: PrivateKind, key: string | number, value: string): boolean {
  if (MADE_UP_VALUES.has(value)) return false;
  if (kind === 'email') return isPersonal(value);
  // A tool's argument `userId: "42"` identifies nobody.
  if (kind === 'id' && /id$/i.test(String(key)) && value.length < 6) return false;
  return !isPathOrUrl(value) || value.startsWith('http');
}

function judgeKey(key: string | number): { meaning: KeyMeaning; mayBeTable: boolean } {
  const name = typeof key === 'string' ? key : '';
  let judged = keys.get(name);
  if (!judged) {
    if (keys.size > 10_000) keys.clear();
    keys.set(name, (judged = { meaning: meaningOf(name), mayBeTable: TABLE_KEY.test(name.slice(-200)) }));
  }
  return judged;
}

function meaningOf(key: string): KeyMeaning {
  if (VOCABULARY_FIELDS.has(key)) return 'vocabulary';
  if (AGENT_PATH_FIELDS.has(key)) return 'agent-path';
  if (key.endsWith('Base64')) return 'base64';
  if (FOLDER_KEYS.has(key)) return 'folder';
  return (
    kindOfName(key) ??
    (/^(?:auth|pass|pwd?)$/.test(key) || classOfName(key.slice(-200)) === 'password' ? 'password' : 'text')
  );
}

/** The second of `["--api-key", "…"]`. */
function afterFlag(previous: Json | undefined, value: string): PrivateKind | undefined {
  const isFlag = typeof previous === 'string' && previous.startsWith('--') && !previous.includes('=');
  return isFlag && !value.startsWith('--') ? kindOfName(previous) : undefined;
}

function namesHost({ method }: JsonObject, parent: Json | undefined): boolean {
  return (
    (typeof method === 'string' && method.startsWith(HOST_FIELD.methods)) ||
    (isObject(parent) && HOST_FIELD.sibling in parent)
  );
}

/** A config write names its place in `keyPath`, next to its `value`. */
function dottedName(root: JsonObject, path: Path): string {
  const names = path.map(
    (key, depth) => (key === 'value' && stringAt(root, ...path.slice(0, depth), 'keyPath')) || key,
  );
  return names.join('.').slice(-400);
}
