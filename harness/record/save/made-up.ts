import { ticksPerSecond, volatilityOf } from '../../protocol/volatile.ts';
import { isFrameEntry, type Entry, type RecordedProcess } from '../../recording/format.ts';
import { contentOf } from '../../recording/write.ts';
import { mapJson, stringifyJson, type Json } from '../../wire/json.ts';
import type { Path } from '../../wire/path.ts';

/** A shorter value is no random one, and might also stand for something else. */
const SHORTEST_TOKEN = 16;

/**
 * Gives the cursors and revisions of a fresh recording the values that they have in its earlier version. They
 * are replaced in every frame, so a client that sends one back still sends the one that it was given.
 */
export function withEarlierTokens(earlier: RecordedProcess[], fresh: RecordedProcess[]): RecordedProcess[] {
  const old = tokensOf(earlier);
  if (old.size === 0) return fresh;
  const now = tokensOf(fresh);
  const gone = [...old].filter((token) => !now.has(token));
  const pairs = [...now]
    .filter((token) => !old.has(token))
    .map((token, index) => [token, gone[index]] as const);
  // Another length shows that a release has changed the form, which the recording must then show too.
  const earlierOf = new Map<Json, string | undefined>(
    pairs.filter(([one, other]) => one.length === other?.length),
  );
  const leaf = (value: Json) => earlierOf.get(value) ?? value;
  return fresh.map((process) => ({
    ...process,
    entries: process.entries.map((entry) =>
      isFrameEntry(entry) ? { ...entry, frame: mapJson(entry.frame, { leaf }) } : entry,
    ),
  }));
}

/** Whether two lines are equal but for the numbers that Codex makes up. A clock must keep its unit. */
export function saysTheSame(one: Entry, other: Entry): boolean {
  if (one === other || stringifyJson(contentOf(one)) === stringifyJson(contentOf(other))) return true;
  if (one.kind !== 'server' || other.kind !== 'server') return false;
  const textOf = ({ frame }: typeof one) => stringifyJson(mapJson(frame, { leaf: comparedPart }));
  return textOf(one) === textOf(other);
}

function comparedPart(value: Json, path: Path): Json {
  const volatility = typeof value === 'number' ? volatilityOf(path) : undefined;
  if (volatility === undefined) return value;
  return volatility === 'clock' ? ticksPerSecond(value as number) : 0;
}

/** In the order in which they first appear. */
function tokensOf(processes: RecordedProcess[]): Set<string> {
  const tokens = new Set<string>();
  const leaf = (value: Json, path: Path) => {
    if (typeof value === 'string' && value.length >= SHORTEST_TOKEN && volatilityOf(path) === 'opaque')
      tokens.add(value);
    return value;
  };
  for (const { entries } of processes)
    for (const entry of entries) if (entry.kind === 'server') mapJson(entry.frame, { leaf });
  return tokens;
}
