import type { FrameEntry } from '../recording/format.ts';
import type { RequestId } from '../wire/frame.ts';
import type { Message } from './model.ts';

/** The requests of one side that have no response yet. An id that is used again belongs to the oldest. */
export class OpenRequests {
  readonly #byId = new Map<RequestId, Message[]>();
  /** Kept for the server's requests only, which are few. */
  readonly #answered: Set<RequestId> | undefined;

  constructor(side: FrameEntry['kind']) {
    this.#answered = side === 'server' ? new Set() : undefined;
  }

  get isEmpty(): boolean {
    return this.#byId.size === 0;
  }

  get all(): Message[] {
    return [...this.#byId.values()].flat();
  }

  add(id: RequestId, request: Message): void {
    const waiting = this.#byId.get(id);
    if (waiting) waiting.push(request);
    else this.#byId.set(id, [request]);
  }

  take(id: RequestId): Message | undefined {
    const waiting = this.#byId.get(id);
    if (!waiting) return undefined;
    if (waiting.length === 1) this.#byId.delete(id);
    this.#answered?.add(id);
    return waiting.shift();
  }

  wasAnswered(id: RequestId): boolean {
    return this.#answered?.has(id) ?? false;
  }
}
