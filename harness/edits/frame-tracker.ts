import type { Message, Thread } from '../conversation/model.ts';
import { Tracker } from '../conversation/tracker.ts';
import { isReadOnly } from '../protocol/client-traffic.ts';
import type { Role } from '../protocol/roles.ts';
import { isEvent } from '../protocol/staged-frames.ts';
import type { Frame, FrameKind } from '../wire/frame.ts';
import { isObject, type Json } from '../wire/json.ts';

/** A frame as edits see it. */
export interface TrackedFrame extends Order {
  frame: Frame;
  sender: 'client' | 'server';
  /** An `event` is a line of `codex exec --json`. */
  kind: FrameKind | 'event';
  /** A response has the method of its request, and an event its `type`. */
  method: string;
  role: Role | undefined;
  request: Frame | undefined;
}

/** What a frame has to do with holds. Threads are given by their ids. */
export interface Order {
  /** A hold on one of these threads keeps the frame back. */
  follows: string[];
  /** While the frame is kept back, so is the later traffic of these threads. */
  leads: string[];
}

/** The traffic that belongs to no thread counts as one more thread. */
const NO_THREAD = '';
export const ALL_THREADS = '*';
export const IN_ORDER: Order = { follows: [ALL_THREADS], leads: [ALL_THREADS] };
export const IN_NO_ORDER: Order = { follows: [], leads: [] };

/** The key of the part of a frame that `where` and `merge` refer to. An event is all content. */
export function contentKey({ kind }: TrackedFrame): 'result' | 'params' | undefined {
  if (kind === 'event') return undefined;
  return kind === 'response' ? 'result' : 'params';
}

export function contentOf(tracked: TrackedFrame): Json | undefined {
  const key = contentKey(tracked);
  return key ? tracked.frame[key] : tracked.frame;
}

/** Follows the frames of one connection, and works out what follows from what. */
export class FrameTracker {
  readonly #tracker = new Tracker({ forgets: true });
  #lastThread = NO_THREAD;

  add(sender: TrackedFrame['sender'], frame: Frame): TrackedFrame {
    const knownThreads = this.#tracker.threads.size;
    const message = this.#tracker.add(sender, frame);
    const { kind, method, role, thread } = message;
    const tracked = { frame, sender, kind, method, role, request: message.request?.entry.frame };
    if (sender === 'client') return { ...tracked, ...IN_NO_ORDER };
    if (kind === 'response') return { ...tracked, ...orderOfResponse(message) };
    if (isEvent(frame)) return { ...tracked, kind: 'event', method: frame.type, ...IN_ORDER };

    // A frame that names no thread may still be part of a turn, as a request for fresh tokens is.
    const isPartOfTurn = kind === 'request' || role === 'rate-limits';
    const id = thread?.id ?? (isPartOfTurn ? this.#lastThread : NO_THREAD);
    const follows = thread && this.#isStarting(thread, knownThreads) ? [id, this.#lastThread] : [id];
    this.#lastThread = thread?.id ?? this.#lastThread;
    return { ...tracked, follows, leads: [id, ...this.#threadsAfter(knownThreads)] };
  }

  /** A sub-agent's first frame comes before the one that names its parent, which is the thread that spoke last. */
  #isStarting(thread: Thread, knownThreads: number): boolean {
    return (
      thread.number > knownThreads &&
      !this.#tracker.unanswered.client.all.some(({ role }) => role === 'opens-thread')
    );
  }

  /** The threads that the latest frame was the first to mention. */
  #threadsAfter(knownThreads: number): string[] {
    const { threads } = this.#tracker;
    return threads.size === knownThreads ? [] : [...threads.keys()].slice(knownThreads);
  }
}

function orderOfResponse({ entry, method, role, named, thread }: Message): Order {
  // An empty result, such as that of an interrupt, gives away nothing about the frames that are kept back.
  const { result } = entry.frame;
  const isEmpty = isObject(result) && Object.keys(result).length === 0;
  const follows = named && !isEmpty ? [named.id] : [];
  if (role === 'handshake') return { follows, leads: [ALL_THREADS] };
  return { follows, leads: isReadOnly(method) ? [] : [thread?.id ?? NO_THREAD] };
}
