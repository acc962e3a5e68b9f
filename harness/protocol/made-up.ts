import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { isNumberedId, isRenumberedPort } from './placeholders.ts';

// Tells a value that a run has made up, and that may therefore differ, from one that a test's author wrote.

/** What a client sends when it has lost a value. */
export const LOST_VALUE = /(?<![A-Za-z])(?:undefined|null|None|NaN|nil)(?![A-Za-z])|\[object /;

const LOWEST_FREE_PORT = 10_000;
/** The ports above that which a well-known service has, such as Memcached, Ollama and MongoDB. */
const SERVICE_PORTS = new Set([10250, 11211, 11434, 15672, 16686, 26257, 26379, 27017, 27018, 27019]);

const NIL_UUID = /^[0-]+$/;
/** A random UUID has fewer different digits about once in a hundred million times. */
const FEWEST_UUID_DIGITS = 7;

const SEPARATORS = /([^A-Za-z0-9]+)/;
const EXTENSION = /\.[a-z][a-z0-9]{0,4}$/;
const WORD = /^(?:[A-Z]+|[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*)?\d{0,2}$/;
const UNSPEAKABLE = /[b-df-hj-np-tv-xz]{5}/i;
const HEX = /^[0-9a-f]{4,}$/;
const TIME = /\d{4}-\d\d-\d\d(?:[T_-]\d\d(?:[.:_-]\d+)*Z?)?/g;
/** How Python and Rust name a temporary file when they are given no prefix. */
const DEFAULT_NAME = /^(?:tmp[a-z0-9_]{8}|\.tmp[A-Za-z0-9]{6})/;
const NUMBERED = /^([A-Za-z]*)(\d+)$/;
/** The random part of a name from `mkdtemp` and its like. Python's is the longest that may hold a separator. */
const RANDOM_PART = { shortest: 4, longest: 8 };

/** Whether both are ports that the system hands out on request. */
export function areFreePorts(recorded: number, live: number): boolean {
  const isFree = (port: number) => port >= LOWEST_FREE_PORT && !SERVICE_PORTS.has(port);
  return (isRenumberedPort(recorded) || isFree(recorded)) && isFree(live);
}

export function areRandomIds(recorded: string, live: string): boolean {
  if (NIL_UUID.test(recorded) || NIL_UUID.test(live)) return false;
  const isRandom = (id: string) => new Set(id.replaceAll('-', '')).size >= FEWEST_UUID_DIGITS;
  // Nothing is known about an id that the recording has replaced with a number.
  return isNumberedId(recorded) || (isRandom(recorded) && isRandom(live));
}

/**
 * Whether the names of two files or folders differ only in a part that is random, a time or a process id.
 * `allowsCounter` also lets a folder's short number differ, as in `pytest-7`.
 */
export function areMadeUpNames(recordedName: string, livePath: string, allowsCounter: boolean): boolean {
  const [recorded, live] = [recordedName, basename(livePath.replaceAll('\\', '/'))].map((name) =>
    name.replace(TIME, '<time>').replace(DEFAULT_NAME, '<random>'),
  ) as [string, string];
  const extension = EXTENSION.exec(recorded)?.[0];
  if (LOST_VALUE.test(live) && !LOST_VALUE.test(recorded)) return false;
  if (extension && !live.endsWith(extension)) return false;

  const [before, after] = [recorded.split(SEPARATORS), live.split(SEPARATORS)];
  const fitsPart = (part: string, at: number) =>
    part === after[at] || (at % 2 === 0 && areMadeUpParts(part, after[at]!, allowsCounter && !extension));
  if (before.length === after.length && before.every(fitsPart)) return true;
  if (recorded.length !== live.length) return false;

  // A random part may hold `_` or `-` itself, and now and then it reads like a word.
  const [a, b] = withoutCommonEnds(recorded, live);
  const hasSameLayout = a.replace(/[A-Za-z0-9]/g, 'x') === b.replace(/[A-Za-z0-9]/g, 'x');
  if (a.length < RANDOM_PART.shortest || (hasSameLayout && a.length > RANDOM_PART.longest)) return false;
  return [...a.split(SEPARATORS), ...b.split(SEPARATORS)].some(looksRandom) || isPrivateOnDisk(livePath);
}

/** For two different runs of letters and digits. */
function areMadeUpParts(a: string, b: string, allowsCounter: boolean): boolean {
  const [numberedA, numberedB] = [NUMBERED.exec(a), NUMBERED.exec(b)];
  if (numberedA && numberedB && numberedA[1] === numberedB[1]) {
    return allowsCounter || Math.max(numberedA[2]!.length, numberedB[2]!.length) > 2;
  }
  if (a.length === b.length && HEX.test(a) && HEX.test(b)) return true;
  return Math.abs(a.length - b.length) <= 2 && (looksRandom(a) || looksRandom(b));
}

function looksRandom(part: string): boolean {
  return !SEPARATORS.test(part) && (!WORD.test(part) || UNSPEAKABLE.test(part));
}

/** It takes two different texts of one length. */
function withoutCommonEnds(a: string, b: string): [string, string] {
  let [start, end] = [0, a.length];
  while (a[start] === b[start]) start++;
  while (a[end - 1] === b[end - 1]) end--;
  return [a.slice(start, end), b.slice(start, end)];
}

/** `mkdtemp` and `mkstemp` give others no access, which sets their results apart from an ordinary file. */
function isPrivateOnDisk(path: string): boolean {
  try {
    const stats = statSync(path);
    return process.platform === 'win32' ? stats.isDirectory() : (stats.mode & 0o077) === 0;
  } catch {
    return false;
  }
}
