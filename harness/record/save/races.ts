import { messagesOf } from '../../conversation/conversation.ts';
import type { Message, Thread } from '../../conversation/model.ts';
import { FLOATING, ORDERED_RESPONSES } from '../../protocol/order.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { stringAt } from '../../wire/json.ts';

type Entry = RecordedProcess['entries'][number];

/** All that the client does, and whatever Codex says that belongs to no thread. */
const MAIN = 'main';

/**
 * Makes a test for whether two lines of a process may come in either order without a change of meaning.
 * Each line belongs to some sequences whose order is fixed, and two lines race if they share none.
 */
export function racesIn(process: RecordedProcess): (one: Entry, other: Entry) => boolean {
  const sequences = new Map<Entry, unknown[]>();
  const running = new Set<Thread | undefined>();
  let lastToRespond: Thread | undefined;
  for (const message of messagesOf(process)) {
    const { role } = message;
    if (role === 'token-usage') lastToRespond = message.thread;
    const thread = role === 'rate-limits' ? lastToRespond : message.thread;
    if (role === 'turn-started') running.add(thread);
    sequences.set(message.entry, sequencesOf(message, thread, running.has(thread)));
    if (role === 'turn-completed') running.delete(thread);
  }

  const of = (entry: Entry) =>
    sequences.get(entry) ?? (entry.kind === 'note' && 'stderr' in entry.note ? ['stderr'] : [MAIN]);
  return (one, other) => !isEnd(one) && !isEnd(other) && !of(one).some((name) => of(other).includes(name));
}

function sequencesOf(message: Message, thread: Thread | undefined, isInTurn: boolean): unknown[] {
  const { entry, kind, method, request } = message;
  const exchange = request ?? message;
  // A replay holds the rest of a turn back until the client has sent what it sent at that point.
  const turns = thread ? [`turns of ${thread.id}`] : [];
  if (entry.kind === 'client') return kind === 'response' ? [MAIN, exchange] : [MAIN, exchange, ...turns];
  if (kind === 'response') return thread && ORDERED_RESPONSES.has(method) ? [exchange, thread] : [exchange];
  if (FLOATING.has(method)) return [`${thread?.id} ${method} ${stringAt(entry.frame, 'params', 'name')}`];
  if (!thread) return [MAIN, exchange];
  return isInTurn ? [exchange, thread, ...turns] : [exchange, thread];
}

function isEnd(entry: Entry): boolean {
  return entry.kind === 'note' && ('exit' in entry.note || 'signal' in entry.note);
}
