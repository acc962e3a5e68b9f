import {
  AFTERTHOUGHTS,
  SIDE_THREAD_RESULTS,
  THREAD_OPENERS,
  TURN_STARTERS,
} from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import type { Message } from '../../recording/messages.ts';
import { methodOf, type Frame } from '../../wire/frame.ts';
import { valueAt } from '../../wire/json.ts';

/** The thread that a message belongs to. The request that opens a thread belongs to the new one. */
export function threadOf(message: Message): string | undefined {
  const request = message.request ?? message;
  return openedBy(request) ?? threadIdOf(request.entry.frame);
}

export function openedBy({ entry, method, response }: Message): string | undefined {
  const opens = entry.kind === 'client' && THREAD_OPENERS.has(method);
  return opens && response ? threadIdOf(response.entry.frame) : undefined;
}

/** Work that a client does on the side, and that may or may not get done before it leaves. */
export interface Background {
  /** Whether the client may leave this frame out. */
  includes(message: Message): boolean;
  /** Whether a request is the outcome of such work, or mere bookkeeping, which nothing else waits for. */
  isResult(method: string): boolean;
  /** Whether an unrecorded frame only takes such work past the point at which the recording ended. */
  continues(frame: Frame): boolean;
}

/** Finds side threads, and turns that were unfinished while another turn did finish. */
export function findBackground(messages: Message[]): Background {
  const ephemeral: string[] = [];
  let hasLasting = false;
  const finished = new Set<string>();
  const unfinished = new Map<string, number>();

  for (const message of messages) {
    const { entry, kind, method, response } = message;
    const thread = threadOf(message);
    if (thread === undefined) continue;
    if (method === 'turn/completed') {
      finished.add(thread);
      unfinished.delete(thread);
    } else if (entry.kind === 'client' && kind === 'request' && response?.entry.frame.error === undefined) {
      if (TURN_STARTERS.has(method) && !unfinished.has(thread)) unfinished.set(thread, entry.line);
      if (!THREAD_OPENERS.has(method) && method !== 'thread/resume') continue;
      if (valueAt(entry.frame, 'params', 'ephemeral') === true) ephemeral.push(thread);
      else hasLasting = true;
    }
  }

  const sides = new Set(hasLasting ? ephemeral : []);
  const firstLines = new Map<string | undefined, number>([...sides].map((thread) => [thread, 0]));
  // Where no turn finished, an unfinished one is all that the recording tests.
  if ([...finished].some((thread) => !sides.has(thread))) {
    for (const [thread, line] of unfinished) {
      if (!sides.has(thread)) firstLines.set(thread, finished.has(thread) ? line : 0);
    }
  }
  const isResult = (method: string) =>
    AFTERTHOUGHTS.has(method) || (sides.size > 0 && SIDE_THREAD_RESULTS.has(method));
  return {
    includes: (message) => message.entry.line >= (firstLines.get(threadOf(message)) ?? Infinity),
    isResult,
    continues(frame) {
      if (isResult(methodOf(frame) ?? '')) return true;
      const thread = threadIdOf(frame) ?? '';
      return sides.has(thread) && (!finished.has(thread) || frame.method === 'thread/unsubscribe');
    },
  };
}
