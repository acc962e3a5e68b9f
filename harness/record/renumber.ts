import { holdsIds, LOOPBACK_HOST, UUID } from '../protocol/ids.ts';
import { isNumberedId, renumberedId } from '../protocol/placeholders.ts';
import { STEADY_TEXTS, ticksPerSecond, volatilityOf } from '../protocol/volatile.ts';
import { entriesOf, isFrameEntry, toRecording, type Entry, type Recording } from '../recording/format.ts';
import { kindOf, methodOf } from '../wire/frame.ts';
import { mapJson, stringAt, type Json, type JsonMapper } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

const FIRST_SECOND = Date.UTC(2026, 0, 1) / 1000;
const LOOPBACK_PORT = new RegExp(String.raw`(?<=${LOOPBACK_HOST})\d{5}\b`, 'g');
/** Ports from here on are handed out at random. */
const FIRST_EPHEMERAL_PORT = 32_768;
const SHORTEST_MATCH = '[::1]:32768'.length;

/**
 * Replaces ids, ports and clocks with numbers that come out the same in every run, so that `git diff` shows
 * what changed. The clock advances one second for each client request: a new notification shifts nothing.
 */
export function renumber(recording: Recording): Recording {
  const entries = entriesOf(recording);
  const ids = protocolIds(entries);
  const uuid = numbering(renumberedId);
  const port = numbering((n) => String(4600 + n));
  const digits = numbering((n) => String(1000 + n));
  const clocks = new Map<string, number>();
  let second = FIRST_SECOND;
  let fromServer = false;
  let method: string | undefined;

  function text(value: string): string {
    if (value.length < SHORTEST_MATCH) return value;
    if (ids.has(value)) return uuid(value);
    return STEADY_TEXTS.reduce((result, [pattern, fixed]) => result.replace(pattern, fixed), value)
      .replace(LOOPBACK_PORT, (found) => (Number(found) < FIRST_EPHEMERAL_PORT ? found : port(found)))
      .replace(UUID, (found) => (ids.has(found) ? uuid(found) : found));
  }

  /** The same reading on the same thread, turn or item stays the same wherever it is repeated. */
  function clock(value: number, path: Path, parent: Json | undefined): number {
    const owner = stringAt(parent, 'id');
    if (owner === undefined || path.length === 1) return second;
    const key = `${owner} ${path.at(-1)} ${value}`;
    if (!clocks.has(key)) clocks.set(key, second);
    return clocks.get(key) ?? second;
  }

  const mapper: JsonMapper = {
    key: text,
    leaf(value, path, parent) {
      const volatility = fromServer ? volatilityOf(path, method) : undefined;
      if (typeof value === 'string')
        return volatility === 'digits' && /^\d+$/.test(value) ? digits(value) : text(value);
      if (typeof value !== 'number') return value;
      if (volatility === 'duration') return 1;
      // A reading keeps its unit, so that a release which changes the unit can be told apart.
      return volatility === 'clock' ? Math.round(clock(value, path, parent) * ticksPerSecond(value)) : value;
    },
  };

  return toRecording(
    recording.path,
    entries.map((entry): Entry => {
      fromServer = entry.kind === 'server';
      method = isFrameEntry(entry) ? methodOf(entry.frame) : undefined;
      if (entry.kind === 'meta') return { ...entry, meta: mapJson(entry.meta, mapper) };
      if (entry.kind === 'note') return { ...entry, note: mapJson(entry.note, mapper) };
      if (entry.kind === 'client' && kindOf(entry.frame) === 'request') second++;
      return { ...entry, frame: mapJson(entry.frame, mapper) };
    }),
  );
}

/** The UUIDs that name something in the protocol. One in a message or a tool's data is the user's to keep. */
function protocolIds(entries: Entry[]): Set<string> {
  const ids = new Set<string>();
  const collect: JsonMapper = {
    leaf(value, path) {
      if (typeof value !== 'string' || ids.has(value) || !holdsIds(path, value)) return value;
      // The redactor's placeholders are numbered already.
      for (const id of value.match(UUID) ?? []) if (!isNumberedId(id)) ids.add(id);
      return value;
    },
  };
  for (const entry of entries) if (isFrameEntry(entry)) mapJson(entry.frame, collect);
  return ids;
}

function numbering(format: (n: number) => string): (value: string) => string {
  const seen = new Map<string, string>();
  return (value) => {
    let number = seen.get(value);
    if (number === undefined) seen.set(value, (number = format(seen.size + 1)));
    return number;
  };
}
