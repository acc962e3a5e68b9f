import { threadIdOf } from '../../protocol/ids.ts';
import { idOf, kindOf, type Frame, type RequestId } from '../../wire/frame.ts';
import { isObject, valueAt, type JsonObject } from '../../wire/json.ts';
import { errorFor, frameOutput, type Output } from '../play/output.ts';

/** What the client is waiting for, so that a replay that goes wrong can let it go. */
export class Outstanding {
  readonly #requests = new Set<RequestId | undefined>();
  /** By thread. */
  readonly #turns = new Map<string | undefined, JsonObject>();
  /** The thread of each question to the client. */
  readonly #questions = new Map<RequestId | undefined, string | undefined>();
  #initialized = false;

  received(frame: Frame): void {
    if (kindOf(frame) === 'request') this.#requests.add(idOf(frame));
  }

  sent(outputs: Output[]): void {
    for (const output of outputs) {
      if (output.kind !== 'frame') continue;
      const { frame } = output;
      if (frame.method === undefined) {
        this.#requests.delete(idOf(frame));
        this.#initialized ||= valueAt(frame.result, 'userAgent') !== undefined;
      } else if (frame.id !== undefined) {
        this.#questions.set(idOf(frame), threadIdOf(frame));
      } else if (frame.method === 'turn/completed') {
        this.#turns.delete(threadIdOf(frame));
      } else if (frame.method === 'turn/started') {
        const turn = valueAt(frame.params, 'turn');
        if (isObject(turn)) this.#turns.set(threadIdOf(frame), turn);
      }
    }
  }

  /** Refuses a frame, and fails the turn that it was meant for. */
  refuse(frame: Frame, reason: string): Output[] {
    const kind = kindOf(frame);
    const thread = kind === 'response' ? this.#questions.get(idOf(frame)) : threadIdOf(frame);
    const refusal = kind === 'request' ? [errorFor(idOf(frame), this.#handshakeError(frame) ?? reason)] : [];
    return [...refusal, ...this.#failTurn(thread, reason)];
  }

  refuseAll(reason: string): Output[] {
    return [
      ...[...this.#requests].map((id) => errorFor(id, reason)),
      ...[...this.#turns.keys()].flatMap((thread) => this.#failTurn(thread, reason)),
    ];
  }

  /** Clients test for these two messages of Codex's. */
  #handshakeError({ method }: Frame): string | undefined {
    if (method === 'initialize') return this.#initialized ? 'Already initialized' : undefined;
    return this.#initialized ? undefined : 'Not initialized';
  }

  #failTurn(threadId: string | undefined, message: string): Output[] {
    const turn = this.#turns.get(threadId);
    if (!turn) return [];
    const error = { message, codexErrorInfo: 'other', additionalDetails: null };
    return [
      { method: 'error', params: { error, willRetry: false, threadId, turnId: turn.id } },
      { method: 'turn/completed', params: { threadId, turn: { ...turn, status: 'failed', error } } },
    ].map(frameOutput);
  }
}
