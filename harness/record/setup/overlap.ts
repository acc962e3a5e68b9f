import type { RecordedProcess } from '../../recording/format.ts';

/** When a process was started and when the client was done with it, in seconds on one clock. */
export interface Lifetime {
  start: number;
  end: number;
}

/**
 * Each process has a clock of its own, so a recording does not show which ran at the same time. Where two servers
 * did, this adds a note `{sequence}` wherever the client turns from one process to another.
 */
export function withSequenceNotes(processes: RecordedProcess[], lifetimes: Lifetime[]): RecordedProcess[] {
  let lastEnd = -Infinity;
  const overlaps = processes.some(({ entries }, index) => {
    if (!entries.some(({ kind }) => kind === 'client')) return false;
    const { start, end } = lifetimes[index]!;
    const startsEarly = start < lastEnd;
    lastEnd = Math.max(lastEnd, end);
    return startsEarly;
  });
  if (!overlaps) return processes;

  // What the client did, each with the index of the entry before which its note would stand.
  const events = processes.flatMap(({ entries }, process) => {
    const { start, end } = lifetimes[process]!;
    const sent = entries.flatMap(({ kind, t = 0 }, at) =>
      kind === 'client' ? [{ process, at, time: start + t }] : [],
    );
    const exit = entries.findLastIndex(
      (entry) => entry.kind === 'note' && ('exit' in entry.note || 'signal' in entry.note),
    );
    const closing = {
      process,
      at: exit < 0 ? entries.length : exit,
      time: Math.max(end, sent.at(-1)?.time ?? start),
    };
    return [{ process, at: 0, time: start }, ...sent, closing];
  });
  const switches = events
    .sort((a, b) => a.time - b.time)
    .filter(({ process }, index) => process !== events[index - 1]?.process)
    .map((event, index) => ({ ...event, sequence: index + 1 }));

  const noted = processes.map((process) => ({ ...process, entries: [...process.entries] }));
  for (const { process, at, sequence } of switches.reverse()) {
    const { entries } = noted[process]!;
    entries.splice(at, 0, { kind: 'note', note: { sequence }, t: entries[at - 1]?.t ?? 0, line: 0 });
  }
  return noted;
}
