import { isContent } from '../protocol/ids.ts';
import { ticksPerSecond, volatilityOf } from '../protocol/volatile.ts';
import {
  entriesOf,
  isFrameEntry,
  toRecording,
  type Entry,
  type FrameEntry,
  type Recording,
} from '../recording/format.ts';
import { ScriptText } from '../redact/script-text.ts';
import { kindOf, methodOf } from '../wire/frame.ts';
import { mapJson, stringAt, type Json, type JsonMapper, type JsonObject } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import { createReplacer, isFurtherDelta } from './run-values.ts';

const FIRST_SECOND = Date.UTC(2026, 0, 1) / 1000;

/**
 * Replaces ids, ports and clocks with numbers that come out the same in every run, so that `git diff` shows
 * what changed. The clock advances one second for each client request: a new notification shifts nothing.
 */
export function renumber(recording: Recording, script = new ScriptText()): Recording {
  const entries = entriesOf(recording);
  const text = createReplacer(entries, script);
  const digits = new Map<string, string>();
  const clocks = new Map<string, number>();
  let second = FIRST_SECOND;
  let fromServer = false;
  let method: string | undefined;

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

  function renumbered(entry: Entry): Entry {
    fromServer = entry.kind === 'server';
    method = isFrameEntry(entry) ? methodOf(entry.frame) : undefined;
    if (entry.kind === 'meta') return { ...entry, meta: mapJson(entry.meta, mapper) };
    if (entry.kind === 'note') return { ...entry, note: mapJson(entry.note, mapper) };
    if (entry.kind === 'client' && kindOf(entry.frame) === 'request') second++;
    return { ...entry, frame: mapJson(entry.frame, mapper) };
  }

  const result: Entry[] = [];
  for (const [index, entry] of entries.entries()) {
    if (!isFurtherDelta(entry, entries[index - 1])) {
      result.push(renumbered(entry));
      continue;
    }
    // It differs from the delta before it only in its text.
    const { frame } = result.at(-1) as FrameEntry;
    const delta = text(stringAt(entry.frame.params, 'delta')!);
    result.push({ ...entry, frame: { ...frame, params: { ...(frame.params as JsonObject), delta } } });
  }
  return toRecording(recording.path, result);
}
