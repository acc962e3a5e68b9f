import { diffArrays } from 'diff';
import { isEstimate } from '../../protocol/estimates.ts';
import { itemIdOf } from '../../protocol/ids.ts';
import { ticksPerSecond, volatilityOf } from '../../protocol/volatile.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { contentOf } from '../../recording/write.ts';
import type { Frame } from '../../wire/frame.ts';
import { groupBy } from '../../wire/group.ts';
import { isEqualJson, mapJson, parseJson, stringifyJson, type Json } from '../../wire/json.ts';
import { racesIn } from './races.ts';

type Entry = RecordedProcess['entries'][number];

/** Past this many added and removed lines, the two versions are not the same conversation. */
const MAX_EDITS = 2000;
/** A busy machine can add this many seconds to any wait. */
const JITTER_S = 1.5;

/**
 * The fresh process, written as much like its earlier version as its meaning allows: lines that raced are in
 * the earlier order, and waits of about the same length have the earlier times. No line is added or dropped.
 */
export function followEarlier(earlier: RecordedProcess, fresh: RecordedProcess): RecordedProcess {
  const { counterparts, ranks } = pairLines(earlier.entries, fresh.entries);
  const waits = new Map(
    fresh.entries.map((entry, at) => [entry, timeOf(entry) - timeOf(fresh.entries[at - 1])]),
  );
  const races = racesIn(fresh);

  // An insertion sort, in which a line passes only those with which it races.
  const ordered: Entry[] = [];
  for (const entry of fresh.entries) {
    let at = ordered.length;
    while (at > 0 && ranks.get(ordered[at - 1]!)! > ranks.get(entry)! && races(ordered[at - 1]!, entry)) at--;
    ordered.splice(at, 0, entry);
  }

  let previous = 0;
  let shift = 0;
  const entries = ordered.map((entry) => {
    const old = counterparts.get(entry);
    const wait = waits.get(entry)!;
    const oldWait = timeOf(old) + shift - previous;
    // How long the client takes is no part of a replay.
    const keepsTime =
      old?.t !== undefined && oldWait > -1e-6 && (entry.kind === 'client' || isAbout(oldWait, wait));
    // A line that is new gets only a real wait, so that it does not shift the times of all that follow.
    const added = old || wait > JITTER_S ? wait : 0;
    previous = Math.round((previous + (keepsTime ? oldWait : added)) * 1000) / 1000;
    if (old) shift = previous - timeOf(old);
    return { ...(old && saysTheSame(old, entry) ? old : entry), t: previous };
  });
  return { ...fresh, entries };
}

/** Finds each fresh line's counterpart, and the place in the earlier version at which it would stand. */
function pairLines(earlier: Entry[], fresh: Entry[]) {
  const changes = diffArrays(earlier.map(shapeOf), fresh.map(shapeOf), { maxEditLength: MAX_EDITS }) ?? [];
  const counterparts = new Map<Entry, Entry>();
  const ranks = new Map(fresh.map((entry) => [entry, 0]));
  const removed: number[] = [];
  const added: Entry[] = [];
  let [before, after] = [0, 0];
  for (const change of changes) {
    for (let left = change.count; left > 0; left--) {
      if (change.removed) {
        removed.push(before++);
        continue;
      }
      const entry = fresh[after++]!;
      ranks.set(entry, change.added ? before - 0.5 : before);
      if (change.added) added.push(entry);
      else counterparts.set(entry, earlier[before++]!);
    }
  }

  // A line that is removed in one place and added in another has moved.
  const moved = groupBy(removed, (at) => shapeOf(earlier[at]!));
  for (const entry of added) {
    const at = moved.get(shapeOf(entry))?.shift();
    if (at === undefined) continue;
    counterparts.set(entry, earlier[at]!);
    ranks.set(entry, at);
  }
  return { counterparts, ranks };
}

/** What a line keeps when a release changes its fields. */
function shapeOf(entry: Entry): string {
  if (entry.kind === 'note')
    return Object.keys(entry.note)
      .filter((key) => entry.note[key] !== undefined)
      .join();
  const { id, method, params } = entry.frame;
  const { name, threadId, status } = (params ?? {}) as Record<string, unknown>;
  return JSON.stringify([entry.kind, id, method, threadId, name, status, itemIdOf(entry.frame)]);
}

/** Whether two lines are equal but for the order of keys and the numbers that Codex makes up. */
export function saysTheSame(one: Entry, other: Entry): boolean {
  if (one.kind !== 'server' || other.kind !== 'server')
    return isEqualWhenWritten(contentOf(one), contentOf(other));
  return (
    isEqualJson(one.frame, other.frame) || isEqualJson(comparedPart(one.frame), comparedPart(other.frame))
  );
}

/** A key whose value is `undefined` is not written, so it is no difference. */
export function isEqualWhenWritten(one: Json, other: Json): boolean {
  return isEqualJson(parseJson(stringifyJson(one)), parseJson(stringifyJson(other)));
}

/** Of a number that Codex makes up or estimates, only a clock's unit counts. */
function comparedPart(frame: Frame): Frame {
  return mapJson(frame, {
    leaf(value, path) {
      if (typeof value !== 'number') return value;
      const volatility = volatilityOf(path);
      if (volatility === 'clock') return ticksPerSecond(value);
      return volatility || isEstimate(frame, path) ? 0 : value;
    },
  });
}

function isAbout(one: number, other: number): boolean {
  return Math.abs(one - other) <= Math.max(JITTER_S, Math.max(one, other) / 4);
}

function timeOf(entry: Entry | undefined): number {
  return entry?.t ?? 0;
}
