import type { Message, Thread } from '../../conversation/model.ts';
import { Tracker } from '../../conversation/tracker.ts';
import { methodFor } from '../../protocol/roles.ts';
import { idOf, type Frame } from '../../wire/frame.ts';
import { valueAt, type JsonObject } from '../../wire/json.ts';
import { errorFor, frameOutput, type Output } from '../play/output.ts';

/** What the client is waiting for, so that a replay that goes wrong can let it go. */
export class Outstanding {
  readonly #tracker = new Tracker({ forgets: true });
  /** Most replays never go wrong, so the traffic is only put aside until one does. */
  readonly #unread: (Frame | Output[])[] = [];
  #lastReceived: Message | undefined;

  received(frame: Frame): void {
    this.#unread.push(frame);
  }

  sent(outputs: Output[]): void {
    this.#unread.push(outputs);
  }

  /** Refuses the client's latest frame, and fails the turn that it was meant for. */
  refuseLast(reason: string): Output[] {
    this.#read();
    const message = this.#lastReceived!;
    const refusal = errorFor(idOf(message.entry.frame), this.#handshakeError(message) ?? reason);
    return [...(message.kind === 'request' ? [refusal] : []), ...failTurn(message.thread, reason)];
  }

  refuseAll(reason: string): Output[] {
    this.#read();
    const { unanswered, threads } = this.#tracker;
    return [
      ...unanswered.client.all.map(({ entry }) => errorFor(idOf(entry.frame), reason)),
      ...[...threads.values()].flatMap((thread) => failTurn(thread, reason)),
    ];
  }

  #read(): void {
    for (const traffic of this.#unread.splice(0)) {
      if (!Array.isArray(traffic)) this.#lastReceived = this.#tracker.add('client', traffic);
      else
        for (const output of traffic) if (output.kind === 'frame') this.#tracker.add('server', output.frame);
    }
  }

  /** Clients test for these two messages of Codex's. */
  #handshakeError({ role }: Message): string | undefined {
    const { isInitialized } = this.#tracker;
    if (role === 'handshake') return isInitialized ? 'Already initialized' : undefined;
    return isInitialized ? undefined : 'Not initialized';
  }
}

function failTurn(thread: Thread | undefined, message: string): Output[] {
  if (!thread?.running) return [];
  const [threadId, turnId] = [thread.id, thread.running.id];
  const started = valueAt(thread.running.started?.entry.frame.params, 'turn') as JsonObject;
  const error = { message, codexErrorInfo: 'other', additionalDetails: null };
  return [
    { method: 'error', params: { error, willRetry: false, threadId, turnId } },
    {
      method: methodFor('turn-completed'),
      params: { threadId, turn: { ...started, id: turnId, status: 'failed', error } },
    },
  ].map(frameOutput);
}
