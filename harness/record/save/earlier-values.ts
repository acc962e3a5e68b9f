import { volatilityOf } from '../../protocol/volatile.ts';
import { isFrameEntry, type RecordedProcess } from '../../recording/format.ts';
import { areMadeUpNames } from '../../protocol/made-up.ts';
import { PATH_CHARACTER } from '../../wire/file-path.ts';
import { mapJson, mapStrings, type Json } from '../../wire/json.ts';
import type { Path } from '../../wire/path.ts';
import { anyOf } from '../../wire/regexp.ts';

type Pair = [fresh: string, earlier: string];

/** A shorter value is no random one, and might also stand for something else. */
const SHORTEST_TOKEN = 16;
const TEMPORARY_PATH = new RegExp(String.raw`(?<![\w.~-])/tmp([\\/]${PATH_CHARACTER}+)`, 'g');

/**
 * Gives the cursors, revisions and random temporary folders of a fresh recording the values that they have in its
 * earlier version. They are replaced in every line, so a client that sends one back still sends what it was given.
 */
export function withEarlierValues(earlier: RecordedProcess[], fresh: RecordedProcess[]): RecordedProcess[] {
  if (earlier.length === 0) return fresh;
  // Another length shows that a release has changed the form, which the recording must then show too.
  const tokens = pairUp(tokensOf(fresh), tokensOf(earlier)).filter(
    ([one, other]) => one.length === other.length,
  );
  // A script that has changed may hold a temporary path, and its text must stay as its author wrote it.
  const hasSameScript = earlier[0]!.meta.model?.digest === fresh[0]?.meta.model?.digest;
  const paths = hasSameScript
    ? pairUp(temporaryPathsOf(fresh), temporaryPathsOf(earlier)).filter(differByChance)
    : [];
  const earlierOf = new Map([...tokens, ...paths]);
  if (earlierOf.size === 0) return fresh;

  const pattern = new RegExp(String.raw`(?:${anyOf(earlierOf.keys())})(?![\w-])`, 'g');
  const replace = <T extends Json>(value: T) =>
    mapStrings(value, (text) => text.replace(pattern, (found) => earlierOf.get(found)!));
  return fresh.map(({ meta, line, entries }) => ({
    meta: replace(meta),
    line,
    entries: entries.map((entry) =>
      isFrameEntry(entry)
        ? { ...entry, frame: replace(entry.frame) }
        : { ...entry, note: replace(entry.note) },
    ),
  }));
}

/** Pairs the values that only one of the versions has, in their order. */
function pairUp(fresh: Set<string>, earlier: Set<string>): Pair[] {
  const gone = [...earlier].filter((value) => !fresh.has(value));
  const added = [...fresh].filter((value) => !earlier.has(value));
  return added.slice(0, gone.length).map((value, index) => [value, gone[index]!]);
}

function tokensOf(processes: RecordedProcess[]): Set<string> {
  const found: [place: string, token: string][] = [];
  const leaf = (value: Json, path: Path) => {
    if (typeof value === 'string' && value.length >= SHORTEST_TOKEN && volatilityOf(path) === 'opaque')
      found.push([path.join('.'), value]);
    return value;
  };
  const tokens = processes.flatMap(({ entries }) =>
    entries.flatMap((entry) => {
      if (entry.kind === 'server') mapJson(entry.frame, { leaf });
      // Codex writes the keys of some objects in a random order.
      return found.splice(0).sort(([one], [other]) => one.localeCompare(other));
    }),
  );
  return new Set(tokens.map(([, token]) => token));
}

/** The temporary paths that the client names, and the folders above each. */
function temporaryPathsOf(processes: RecordedProcess[]): Set<string> {
  const paths = new Set<string>();
  const collect = (text: string) => {
    for (const [, below] of text.matchAll(TEMPORARY_PATH)) {
      for (const { 0: name, index } of below!.matchAll(/[^\\/]*[^\\/.!?]/g))
        paths.add(`/tmp${below!.slice(0, index + name.length)}`);
    }
    return text;
  };
  for (const { meta, entries } of processes) {
    mapStrings(meta, collect);
    for (const entry of entries) if (entry.kind === 'client') mapStrings(entry.frame, collect);
  }
  return paths;
}

/** The replay's own rule decides, so the client that made the fresh recording passes on the earlier names. */
function differByChance([fresh, earlier]: Pair): boolean {
  const [names, earlierNames] = [fresh.split(/[\\/]/), earlier.split(/[\\/]/)];
  return (
    names.length === earlierNames.length &&
    names.every(
      (name, at) => name === earlierNames[at] || areMadeUpNames(earlierNames[at]!, `/tmp/${name}`, true),
    )
  );
}
