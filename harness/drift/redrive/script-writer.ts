import type { Gate, Step } from '../../backend/script.ts';
import type { JsonObject } from '../../wire/json.ts';

/** Collects the model's script for one turn: one reply for the prompt, and one after each input that joined it. */
export class ScriptWriter {
  #steps: Step[] = [];
  readonly replies = [this.#steps];
  /** The deltas of messages so far. */
  deltas = 0;
  /** The message that is being streamed. */
  #parts: (string | Gate)[] | undefined;

  add(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  startMessage(item: JsonObject): void {
    const phase = item.phase === 'commentary' || item.phase === 'final_answer' ? item.phase : undefined;
    this.#parts = [];
    this.add({ say: this.#parts, phase });
  }

  delta(text: string): void {
    if (text !== '' && this.#parts?.push(text)) this.deltas++;
  }

  endMessage(text: string): void {
    if (this.#parts?.every((part) => typeof part !== 'string')) this.delta(text);
    this.#parts = undefined;
  }

  /** Holds the stream here. Input that Codex accepts ends the reply, since some releases drop the rest of it. */
  hold(gate: Gate, endsReply: boolean): void {
    (this.#parts ?? this.#steps).push(gate);
    if (!endsReply) return;
    this.#parts = undefined;
    this.replies.push((this.#steps = []));
  }
}
