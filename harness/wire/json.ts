import { TapeError } from '../errors.ts';
import type { Path } from './path.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type JsonType = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';

/** Codex stops at 128 levels. Code that walks a value may recurse this deep. */
export const MAX_DEPTH = 512;

// A double cannot hold 9007199254740993, so such an integer travels as its digits behind this mark.
const EXACT = '\0integer:';
// Written out and first, the digits let V8 skip ahead, which is several times faster than `\d{16}`.
const MAY_HOLD_LONG_INTEGER = new RegExp(String.raw`${'\\d'.repeat(16)}(?<=(?:^|[:,[])\s*-?\d{16})`);
const WRITTEN_EXACT = /(?<!\\)"\\u0000integer:(-?\d+)"/g;

/** `JSON.parse`, except that nesting is limited and long integers survive the way back through `stringifyJson`. */
export function parseJson(text: string): Json {
  if (text.length > MAX_DEPTH) limitDepth(text);
  const value = JSON.parse(text) as Json;
  return MAY_HOLD_LONG_INTEGER.test(text) ? (JSON.parse(markLongIntegers(text)) as Json) : value;
}

function limitDepth(text: string): void {
  if (countToLimit(text, '{') + countToLimit(text, '[') <= MAX_DEPTH) return;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = closingQuote(text, at);
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > MAX_DEPTH) {
      throw new TapeError('limit', `the JSON is nested deeper than the limit of ${MAX_DEPTH} levels`);
    }
  }
}

function countToLimit(text: string, character: string): number {
  let count = 0;
  for (let at = 0; count <= MAX_DEPTH && (at = text.indexOf(character, at) + 1) > 0;) count++;
  return count;
}

function markLongIntegers(text: string): string {
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g;
  let marked = '';
  let copied = 0;
  for (let match; (match = quoteOrNumber.exec(text));) {
    const [token] = match;
    if (token === '"') {
      quoteOrNumber.lastIndex = closingQuote(text, match.index) + 1;
    } else if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
      marked += text.slice(copied, match.index) + JSON.stringify(EXACT + token);
      copied = quoteOrNumber.lastIndex;
    }
  }
  return marked + text.slice(copied);
}

/** A regular expression for a whole string would overflow its stack on some millions of escapes. */
function closingQuote(text: string, opening: number): number {
  for (let at = opening; (at = text.indexOf('"', at + 1)) !== -1;) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

export function stringifyJson(value: Json, indent?: number): string {
  const text = JSON.stringify(value, undefined, indent);
  return text.includes('\\u0000') ? text.replace(WRITTEN_EXACT, '$1') : text;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether two values are the same JSON. Key order is no difference. */
export function isEqualJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isEqualJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isEqualJson(a[key], b[key]))
  );
}

export function typeOf(value: Json): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  if (typeof value === 'string' && value.startsWith(EXACT)) return 'number';
  return typeof value as JsonType;
}

/** The value at a path, or `undefined` where the path leads nowhere. */
export function valueAt(value: Json | undefined, ...path: Path): Json | undefined {
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

export function stringAt(value: Json | undefined, ...path: Path): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function arrayAt(value: Json | undefined, ...path: Path): Json[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

export interface JsonMapper {
  /** Replaces a value that is not an array or object. `path` is reused between calls: copy it to keep it. */
  leaf(value: null | boolean | number | string, path: Path, parent: Json | undefined): Json;
  key?(key: string): string;
}

/** Rewrites leaves and keys. What does not change is shared, so `result === value` means "untouched". */
export function mapJson<T extends Json>(root: T, mapper: JsonMapper): T {
  const path: (string | number)[] = [];

  function child(value: Json, key: string | number, parent: Json): Json {
    path.push(key);
    const mapped = visit(value, parent);
    path.pop();
    return mapped;
  }

  function visit(value: Json, parent: Json | undefined): Json {
    if (typeof value !== 'object' || value === null) return mapper.leaf(value, path, parent);
    if (Array.isArray(value)) {
      const items = value.map((item, index) => child(item, index, value));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    let changed: [string, Json | undefined][] | undefined;
    let index = 0;
    for (const key in value) {
      const item = value[key];
      const newKey = mapper.key ? mapper.key(key) : key;
      const newItem = item === undefined ? item : child(item, key, value);
      if (newKey !== key || newItem !== item) (changed ??= Object.entries(value))[index] = [newKey, newItem];
      index++;
    }
    return changed ? Object.fromEntries(changed) : value;
  }

  return visit(root, undefined) as T;
}

/** Rewrites every string, keys included. */
export function mapStrings<T extends Json>(root: T, rewrite: (text: string) => string): T {
  return mapJson(root, {
    leaf: (value) => (typeof value === 'string' ? rewrite(value) : value),
    key: rewrite,
  });
}
