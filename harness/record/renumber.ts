import { parseInvocation } from '../protocol/command-line.ts';
import { continuesStream } from '../protocol/deltas.ts';
import { holdsIds, isContent, isToolData, LOOPBACK_HOST, UUID, UUID_LENGTH } from '../protocol/ids.ts';
import { isNumberedId, renumberedId } from '../protocol/placeholders.ts';
import { STEADY_TEXTS, ticksPerSecond, volatilityOf } from '../protocol/volatile.ts';
import { entriesOf, isFrameEntry, toRecording, type Entry, type Recording } from '../recording/format.ts';
import { ScriptText } from '../redact/script-text.ts';
import { kindOf, methodOf } from '../wire/frame.ts';
import { mapJson, stringAt, type Json, type JsonMapper, type JsonObject } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

const FIRST_SECOND = Date.UTC(2026, 0, 1) / 1000;
/** Ports from here on are handed out at random. */
const FIRST_EPHEMERAL_PORT = 32_768;
const SHORTEST_MATCH = '[::1]:4601'.length;
/** A UUID, a port, or one of the `STEADY_TEXTS`. The first two are groups. */
const RUN_VALUE = new RegExp(
  [
    `(${UUID.source.replaceAll('a-f', 'a-fA-F')})`,
    String.raw`(?<=${LOOPBACK_HOST})(\d{4,5})\b`,
    ...STEADY_TEXTS.map(([pattern]) => pattern.source),
  ].join('|'),
  'g',
);

/**
 * Replaces ids, ports and clocks with numbers that come out the same in every run, so that `git diff` shows
 * what changed. The clock advances one second for each client request: a new notification shifts nothing.
 */
export function renumber(recording: Recording, script = new ScriptText()): Recording {
  const entries = entriesOf(recording);
  const replacements = replacementsOf(entries, script);
  const digits = new Map<string, string>();
  const clocks = new Map<string, number>();
  let second = FIRST_SECOND;
  let fromServer = false;
  let method: string | undefined;

  function text(value: string): string {
    if (value.length < SHORTEST_MATCH) return value;
    return (
      (value.length === UUID_LENGTH && replacements.get(value)) ||
      value.replace(RUN_VALUE, (found) => replacements.get(found) ?? found)
    );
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
      if (typeof value === 'string' && !/^\d+$/.test(value)) return text(value);
      const volatility = fromServer && !isContent(path) ? volatilityOf(path, method) : undefined;
      if (volatility === 'digits' && typeof value === 'string') {
        if (!digits.has(value)) digits.set(value, String(1001 + digits.size));
        return digits.get(value)!;
      }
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

/** What is known about a value that may have been made up by the run. */
interface Origin {
  kind: 'id' | 'port' | 'text';
  /** Whether it is the protocol's. This is `false` for good once it shows to be the author's. */
  isProtocols?: boolean;
}

/**
 * The values that the run made up, each with what replaces it. A value that a prompt, a patch or a command's output
 * held first is the author's, and stays. One that the protocol made is replaced wherever it is repeated, since a
 * client that quotes its thread's id will quote the renumbered one on replay.
 */
function replacementsOf(entries: Entry[], script: ScriptText): Map<string, string> {
  const origins = new Map<string, Origin>();
  let isServer = true;
  entries.forEach((entry, index) => {
    const before = entries[index - 1];
    if (entry.kind === 'server' && before?.kind === 'server' && continuesStream(before.frame, entry.frame))
      return;
    if (entry.kind === 'meta') isServer = parseInvocation(entry.meta.cmd?.slice(1) ?? []).serves;
    const object: JsonObject =
      entry.kind === 'meta' ? entry.meta : entry.kind === 'note' ? entry.note : entry.frame;

    function leaf(value: Json, path: Path): Json {
      if (typeof value !== 'string' || value.length < SHORTEST_MATCH) return value;
      // Outside its frames, a server prints only its log. Another command prints its prompt and its answer.
      const isQuoted = isFrameEntry(entry) ? isContent(path) : !isServer || isToolData(path);
      for (const { 0: found, 1: id, 2: port } of value.matchAll(RUN_VALUE)) {
        const origin = origins.get(found) ?? { kind: id ? 'id' : port ? 'port' : 'text' };
        origins.set(found, origin);
        // A port of the config may be a fixed one, so any text that names it keeps it.
        if (port && (isQuoted || Number(port) < FIRST_EPHEMERAL_PORT)) origin.isProtocols = false;
        else if (isQuoted || isNumberedId(found)) origin.isProtocols ??= false;
        else if (id && isFrameEntry(entry) && holdsIds(path, value)) origin.isProtocols ??= true;
        else if (!id) origin.isProtocols ??= port !== undefined || entry.kind !== 'client';
      }
      return value;
    }
    mapJson(object, { leaf });
  });

  const replacements = new Map<string, string>();
  const isKept = (value: string) =>
    origins.has(value) && (!origins.get(value)!.isProtocols || script.holds(value));
  const next = { id: series(renumberedId, isKept), port: series((n) => String(4600 + n), isKept) };
  for (const [value, { kind }] of origins) {
    if (isKept(value)) continue;
    replacements.set(
      value,
      kind === 'text'
        ? STEADY_TEXTS.reduce((text, [pattern, fixed]) => text.replace(pattern, fixed), value)
        : next[kind](),
    );
  }
  return replacements;
}

/** Counts from 1, and passes over the values that stand for themselves. */
function series(format: (n: number) => string, isTaken: (value: string) => boolean): () => string {
  let count = 0;
  return () => {
    while (isTaken(format(++count)));
    return format(count);
  };
}
