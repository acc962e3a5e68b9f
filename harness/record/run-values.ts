import { parseInvocation } from '../protocol/command-line.ts';
import { continuesStream } from '../protocol/deltas.ts';
import { holdsIds, isContent, isToolData, LOOPBACK_HOST, UUID, UUID_LENGTH } from '../protocol/ids.ts';
import { isNumberedId, renumberedId, renumberedPort } from '../protocol/placeholders.ts';
import { STEADY_TEXTS } from '../protocol/volatile.ts';
import { isFrameEntry, type Entry, type FrameEntry } from '../recording/format.ts';
import { contentOf } from '../recording/write.ts';
import type { ScriptText } from '../redact/script-text.ts';
import { eachMatch } from '../redact/span.ts';
import { mapJson, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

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

interface Origin {
  kind: 'id' | 'port' | 'text';
  /** Who made the value. It is absent for a UUID that has stood only in paths and messages. */
  maker?: 'run' | 'author';
}

/**
 * Makes a function that replaces the ids, ports and digests which the run made up. A value that a prompt, a patch
 * or a command's output held first is the author's, and stays. One that the run made is replaced wherever it is
 * repeated, since a client that quotes its thread's id will quote the renumbered one on replay.
 */
export function createReplacer(entries: Entry[], script: ScriptText): (text: string) => string {
  const origins = originsOf(entries, script);
  const isKept = (value: string) => origins.has(value) && origins.get(value)!.maker !== 'run';
  const next = { id: series(renumberedId, isKept), port: series((n) => String(renumberedPort(n)), isKept) };
  const replacements = new Map<string, string>();
  for (const [value, { kind, maker }] of origins) {
    if (maker === 'run') replacements.set(value, kind === 'text' ? steady(value) : next[kind]());
  }
  const replace = (found: string) => replacements.get(found) ?? found;
  return (text) => {
    if (text.length < SHORTEST_MATCH) return text;
    return (text.length === UUID_LENGTH && replacements.get(text)) || text.replace(RUN_VALUE, replace);
  };
}

function originsOf(entries: Entry[], script: ScriptText): Map<string, Origin> {
  const origins = new Map<string, Origin>();
  let printsTurn = false;

  function visit(entry: Entry, value: Json, path: Path): Json {
    if (typeof value !== 'string' || value.length < SHORTEST_MATCH) return value;
    const isFrame = isFrameEntry(entry);
    const isQuoted = isFrame ? isContent(path) : printsTurn || isToolData(path);
    eachMatch(RUN_VALUE, value, ({ 0: found, 1: id, 2: port }) => {
      const origin = origins.get(found) ?? { kind: id ? 'id' : port ? 'port' : 'text' };
      origins.set(found, origin);
      // A port of the config may be a fixed one, so any text that names it keeps it.
      if (isNumberedId(found) || (port && (isQuoted || Number(port) < FIRST_EPHEMERAL_PORT)))
        origin.maker = 'author';
      // A script that names a thread has learnt its id while it ran.
      else if (id && entry.kind === 'server' && !isQuoted && /^(?:thread|turn)Id$/.test(String(path.at(-1))))
        origin.maker = 'run';
      else if (isQuoted || script.holds(found)) origin.maker ??= 'author';
      else if (port || (id ? isFrame && holdsIds(path, value) : entry.kind !== 'client'))
        origin.maker ??= 'run';
      else if (!id) origin.maker ??= 'author';
    });
    return value;
  }

  for (const [index, entry] of entries.entries()) {
    if (isFurtherDelta(entry, entries[index - 1])) continue;
    // `codex exec` has its prompt in its arguments, and its answer in its output.
    if (entry.kind === 'meta')
      printsTurn = parseInvocation(entry.meta.cmd?.slice(1) ?? []).effect === 'runs-turn';
    mapJson(contentOf(entry), { leaf: (value, path) => visit(entry, value, path) });
  }
  return origins;
}

/** Whether a line goes on with the stream of the line before it. */
export function isFurtherDelta(
  entry: Entry,
  before: Entry | undefined,
): entry is FrameEntry & { kind: 'server' } {
  return entry.kind === 'server' && before?.kind === 'server' && continuesStream(before.frame, entry.frame);
}

function steady(text: string): string {
  return STEADY_TEXTS.reduce((result, [pattern, fixed]) => result.replace(pattern, fixed), text);
}

/** Counts from 1, and passes over the values that stand for themselves. */
function series(format: (n: number) => string, isTaken: (value: string) => boolean): () => string {
  let count = 0;
  return () => {
    while (isTaken(format(++count)));
    return format(count);
  };
}
