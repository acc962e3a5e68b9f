import { roleOf } from '../../protocol/roles.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { kindOf } from '../../wire/frame.ts';

type Entry = RecordedProcess['entries'][number];

const REQUEST_MS = 10;
/** While an item is open, a command or the model is at work. At other times a busy machine makes short waits. */
const SHORTEST_WAIT_MS = { inItem: 250, elsewhere: 1000 };
const PRECISION_MS = 100;
/** The time at the start of a line of Codex's log, which may be in colour. */
const LOG_TIME = /^(.{0,4})\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z/;

/**
 * Takes the jitter out of the times, which would otherwise change every line of a recording. Each client request
 * counts as 10 ms, and a wait counts only if it is long enough to be the script's doing. The time that Codex
 * takes to start is the machine's, and does not count.
 */
export function steadyTimes(process: RecordedProcess): RecordedProcess {
  let ms = 0;
  let countedUpTo = 0;
  let openItems = 0;
  let hasStarted = false;
  const entries = process.entries.map((entry): Entry => {
    const now = (entry.t ?? 0) * 1000;
    const wait = now - countedUpTo;
    const counts = hasStarted && wait >= SHORTEST_WAIT_MS[openItems > 0 ? 'inItem' : 'elsewhere'];
    if (counts) ms += Math.round(wait / PRECISION_MS) * PRECISION_MS;
    // Within an item short waits add up, so that a slow stream stays slow.
    if (counts || openItems === 0) countedUpTo = now;

    if (entry.kind === 'client' && kindOf(entry.frame) === 'request') ms += REQUEST_MS;
    if (entry.kind === 'server') openItems = openItemsAfter(entry.frame.method, openItems);
    hasStarted ||= entry.kind === 'server' || (entry.kind === 'note' && 'stdout' in entry.note);
    return { ...withoutLogTime(entry), t: ms / 1000 };
  });
  return { ...process, entries };
}

function openItemsAfter(method: unknown, open: number): number {
  const role = roleOf(method);
  if (role === 'item-started') return open + 1;
  if (role === 'item-completed') return Math.max(0, open - 1);
  return role === 'turn-completed' ? 0 : open;
}

function withoutLogTime(entry: Entry): Entry {
  if (entry.kind !== 'note' || entry.note.stderr === undefined) return entry;
  const stderr = entry.note.stderr.replace(
    LOG_TIME,
    (_, colour: string) => `${colour}2026-01-01T00:00:00.000000Z`,
  );
  return { ...entry, note: { ...entry.note, stderr } };
}
