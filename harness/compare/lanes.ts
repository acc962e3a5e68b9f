import type { Message, Thread } from '../conversation/model.ts';
import { itemIdOf } from '../protocol/ids.ts';
import { FLOATING, isNoise, ORDERED_RESPONSES } from '../protocol/order.ts';
import { stringAt, valueAt } from '../wire/json.ts';
import { normalise } from './normalise.ts';

/** Frames whose order among each other is the same in every run: one turn of one thread, or one floating kind. */
export interface Lane {
  /** The same in both recordings. */
  name: string;
  /** The name of its thread, or empty. */
  thread: string;
  messages: Message[];
}

export interface Lanes {
  byName: Map<string, Lane>;
  /** For a client's request too, although it is not among the lane's messages. */
  laneOf: Map<Message, Lane>;
}

/** `threadName` gives a thread the name that it has in both recordings. */
export function toLanes(messages: Message[], threadName: (thread: Thread) => string): Lanes {
  const byName = new Map<string, Lane>();
  const laneOf = new Map<Message, Lane>();
  const turnsDone = new Map<Thread, number>();
  const running = new Set<Thread>();
  const responded = new Set<Thread>();

  for (const message of messages) {
    const { entry, kind, method, role, request } = message;
    const owner = message.thread ?? (role === 'rate-limits' ? lastToRespond(running, responded) : undefined);
    const thread = owner ? threadName(owner) : '';
    const name =
      !owner || FLOATING.has(method)
        ? `${thread} ${method} ${stringAt(entry.frame, 'params', 'name') ?? ''}`
        : `${thread} turn ${turnsDone.get(owner) ?? 0}`;
    let lane = byName.get(name);
    if (!lane) byName.set(name, (lane = { name, thread, messages: [] }));
    laneOf.set(message, lane);

    const fromClient = entry.kind === 'client';
    const isOrdered =
      kind === 'response' ? fromClient || (request && ORDERED_RESPONSES.has(method)) : !fromClient;
    if (!isOrdered || isNoise(entry.frame)) continue;
    lane.messages.push(message);

    if (!owner) continue;
    if (role === 'token-usage' && running.has(owner)) responded.add(owner);
    if (role === 'turn-started') running.add(owner);
    if (role === 'turn-completed') {
      running.delete(owner);
      responded.delete(owner);
      turnsDone.set(owner, (turnsDone.get(owner) ?? 0) + 1);
    }
  }
  return { byName, laneOf };
}

/**
 * Rate limits name no thread, but follow a model response. They belong to the first thread that has reported its
 * token usage since its last rate limits, or else to the only thread that is running.
 */
function lastToRespond(running: Set<Thread>, responded: Set<Thread>): Thread | undefined {
  const [thread] = responded.size > 0 || running.size > 1 ? responded : running;
  if (thread) responded.delete(thread);
  return thread;
}

/** What kind of frame this is, as a person would name it: `item/started (agentMessage)`. */
export function labelOf({ entry, kind, method }: Message): string {
  if (kind === 'response')
    return `the ${entry.kind === 'client' ? 'answer' : 'response'} to ${method || 'an unknown request'}`;
  const itemType = stringAt(entry.frame, 'params', 'item', 'type');
  return itemType === undefined ? method || 'a frame with no method' : `${method} (${itemType})`;
}

/** Tells a frame from its neighbours of the same kind. */
export function signatureOf(message: Message): string {
  const { frame } = message.entry;
  const itemId = itemIdOf(frame) ?? '';
  const status = JSON.stringify(valueAt(frame, 'params', 'status')) ?? '';
  return `${labelOf(message)} ${itemId.length < 20 ? itemId : normalise(itemId).text} ${status}`;
}
