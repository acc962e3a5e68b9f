import type { Message, Thread, Turn } from '../conversation/model.ts';
import { isReadOnly } from '../protocol/client-traffic.ts';
import { FLOATING } from '../protocol/order.ts';
import { startsExchange } from './exchanges.ts';

/**
 * The requests of one process that went through in this recording only, because the other refused them or never
 * sent them. What they caused has no counterpart either. It is left out, so that one refusal is one finding.
 */
export class OneSided {
  readonly #requests = new Set<Message>();
  readonly #turns = new Set<Turn>();
  readonly #resumed = new Set<Thread>();
  readonly #threadIds: Set<string>;
  #handshake = false;

  /** `threadIds` holds the threads that such requests opened. It carries over between processes. */
  constructor(threadIds: Set<string>) {
    this.#threadIds = threadIds;
  }

  add(request: Message): void {
    const { role, opened, named, turn } = request;
    this.#requests.add(request);
    if (role === 'handshake' && request.response?.entry.frame.result !== undefined) this.#handshake = true;
    if (opened) this.#threadIds.add(opened.id);
    else if (named?.opening === request) this.#resumed.add(named);
    if (turn?.request === request) this.#turns.add(turn);
  }

  /** Whether a message belongs to a connection, thread or turn that only this recording has. */
  covers({ named, thread, turn }: Message): boolean {
    return (
      this.#handshake ||
      this.#hasThread(named) ||
      this.#hasThread(thread) ||
      (!!turn && this.#turns.has(turn))
    );
  }

  /** The other messages. Statuses and rate limits name no turn, so they go by the turns that are running. */
  remove(messages: Message[]): Message[] {
    if (this.#requests.size + this.#threadIds.size === 0) return messages;
    const running = new Map<Thread, boolean>();
    return messages.filter((message) => {
      const { role, thread, turn, request, method } = message;
      const isCovered = this.covers(message);
      const starts = role === 'turn-started' || (request !== undefined && turn?.request === request);
      if (thread && starts) running.set(thread, isCovered);
      if (thread && role === 'turn-completed') running.delete(thread);
      if (isCovered) return false;
      if (role === 'rate-limits') return running.size === 0 || [...running.values()].includes(false);
      return !thread || FLOATING.has(method) || role === 'thread-started' || !running.get(thread);
    });
  }

  /**
   * What such requests may have changed. `announced` has the messages that come right after one and belong to no
   * turn, and `altered` all that follow one on its thread, or on any thread if it has none.
   */
  effectsIn(messages: Message[]): { announced: Set<Message>; altered: Set<Message> } {
    const effects = { announced: new Set<Message>(), altered: new Set<Message>() };
    const threads = new Set<Thread | undefined>();
    let follows = false;
    for (const message of this.#requests.size === 0 ? [] : messages) {
      if (startsExchange(message) && !isReadOnly(message.method)) {
        follows = this.#requests.has(message);
        if (follows && (message.thread || message.role === 'global-write')) threads.add(message.thread);
      }
      if (follows && !message.turn) effects.announced.add(message);
      if (threads.has(undefined) || threads.has(message.thread)) effects.altered.add(message);
    }
    return effects;
  }

  #hasThread(thread: Thread | undefined): boolean {
    return (
      !!thread &&
      (this.#threadIds.has(thread.id) || this.#resumed.has(thread) || this.#hasThread(thread.parent))
    );
  }
}
