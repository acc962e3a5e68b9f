import type { Path } from '../wire/path.ts';

/** A list's key, and what one element of it is called elsewhere. */
const ELEMENTS = new Map([
  ['turns', 'turn'],
  ['items', 'item'],
]);

/** Keys that say nothing without the method. */
const ENVELOPES = new Set(['params', 'result', 'data']);

/** These answer with the same fields as `thread/start`. */
const LIKE_THREAD_START = new Set(['thread/resume', 'thread/fork']);

/** Tables of settings, whose keys are data. */
const TABLES = ['config', 'origins', 'layers'];

/** Counters, whose values change together. */
const BUNDLES = ['tokenUsage'];

/** What a change is about. `scope` is the method, or empty for a field that many methods share. */
export interface Subject {
  name: string;
  scope: string;
  /** The name stops at a table or a counter above the field. */
  bundled: boolean;
}

/**
 * Names a field so that it is the same in every frame that carries it: `thread.historyMode`, whether in
 * `thread/started` or in the result of `thread/read`.
 */
export function subjectOf(method: string, path: Path, change: 'value' | 'addition' | 'shape'): Subject {
  const all = path.filter((key) => typeof key === 'string');
  const stops = { value: [...TABLES, ...BUNDLES], addition: TABLES, shape: [] as string[] }[change];
  const keys = all.slice(0, all.findIndex((key) => stops.includes(key)) + 1 || all.length);
  const bundled = keys.length < all.length;
  const [parent = '', key = ''] = keys.slice(-2);
  if (keys.length > 2 && !ENVELOPES.has(parent) && !keys.some((part) => TABLES.includes(part))) {
    return { name: `${ELEMENTS.get(parent) ?? parent}.${key}`, scope: '', bundled };
  }
  return { name: keys.join('.'), scope: LIKE_THREAD_START.has(method) ? 'thread/start' : method, bundled };
}
