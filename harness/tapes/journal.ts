import { appendFileSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../findings.ts';
import { parseFrame } from '../wire/frame.ts';

/** What a replay tells its test: line numbers and findings, and no traffic. A session's name starts with its pid. */
export type Event =
  /** For each recorded process that still fits, by its first line: the line of the awaited frame, or 0. */
  | { type: 'progress'; session: string; awaited: [process: number, line: number][] }
  | { type: 'ended'; session: string }
  /** A process that is no server was played, the one that starts on this line. */
  | { type: 'command'; process: number }
  | { type: 'fault' }
  | { type: 'finding'; finding: Finding }
  | { type: 'error'; message: string };

export interface Journal {
  add(event: Event): void;
  /** How often this key has been taken before. */
  take(key: string): number;
}

const EVENTS = 'journal.jsonl';

/** Every event is on disk before the client hears of it, so the verdict survives a SIGKILL. */
export function fileJournal(folder: string): Journal {
  const descriptor = openSync(join(folder, EVENTS), 'a');
  let tickets = 0;
  return {
    add: (event) => void writeSync(descriptor, `${JSON.stringify(event)}\n`),
    take(key) {
      // Appends do not overlap, so stand-ins that start at once still get a number each.
      const [queue, ticket] = [join(folder, `queue-${key}`), `${process.pid}.${tickets++}`];
      appendFileSync(queue, `${ticket}\n`);
      return readFileSync(queue, 'utf8').split('\n').lastIndexOf(ticket);
    },
  };
}

export function readJournal(folder: string): Event[] {
  const lines = readFileSync(join(folder, EVENTS), { encoding: 'utf8', flag: 'a+' }).split('\n');
  // The last line may be one that a stand-in is writing just now.
  return lines.flatMap((line) => (parseFrame(line) as Event | undefined) ?? []);
}

export function memoryJournal(events: Event[]): Journal {
  const taken = new Map<string, number>();
  return {
    add: (event) => void events.push(event),
    take: (key) => taken.set(key, (taken.get(key) ?? -1) + 1).get(key)!,
  };
}
