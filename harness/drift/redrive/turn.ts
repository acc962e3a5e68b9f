import type { Gate, Step } from '../../backend/script.ts';
import { itemIdOf } from '../../protocol/ids.ts';
import type { Message } from '../../conversation/model.ts';
import { isObject, stringAt, valueAt, type JsonObject } from '../../wire/json.ts';
import { groupBy } from '../../wire/group.ts';
import type { Drop } from './sanitise.ts';
import { stepForError, stepForFrame, stepForItem, type Props } from './stand-ins.ts';

/** A request that the client sent in mid-turn, and the point of the stream at which to send it again. */
export interface Hold {
  request: Message;
  at: { deltas: number; gate: Gate } | { commands: number } | { questions: number };
}

/** What the model and the client must do for a turn to go as it did. */
export interface TurnPlan {
  /** One for the prompt, and one after each input that joined the turn. */
  replies: Step[][];
  holds: Hold[];
  /** The server's requests, each tied to its recorded answer. */
  questions: Message[];
}

const DELTA = 'item/agentMessage/delta';
/** Codex sends these by itself. */
const UNSCRIPTED = new Set(['userMessage', 'contextCompaction', 'enteredReviewMode', 'exitedReviewMode']);

/** Infers the model's script from a turn's server frames, with the client's mid-turn requests among them. */
export function planTurn(messages: Message[], untrusted: boolean, props: Props, drop: Drop): TurnPlan {
  const byItem = groupBy(messages, ({ entry }) => itemIdOf(entry.frame) ?? '');
  const questions = messages.filter(({ entry, kind }) => entry.kind === 'server' && kind === 'request');
  const interrupts = messages.filter(({ method }) => method === 'turn/interrupt');
  const writer = new ScriptWriter();
  const holds: Hold[] = [];
  const running = new Set<string>();
  let commands = 0;
  let asked = 0;

  for (const message of messages) {
    const { entry, kind, method } = message;
    const item = valueAt(entry.frame, 'params', 'item');
    const itemId = itemIdOf(entry.frame) ?? '';

    if (entry.kind === 'client') {
      const question = questions[asked - 1];
      const waiting = question && (question.response?.entry.line ?? Infinity) > entry.line;
      const ends = method === 'turn/interrupt' && message.response?.entry.frame.error === undefined;
      if (ends && waiting) holds.push({ request: message, at: { questions: asked } });
      else if (ends && running.size > 0) holds.push({ request: message, at: { commands } });
      else
        holds.push({
          request: message,
          at: writer.hold(`line ${entry.line}`, message.response?.entry.frame.error === undefined),
        });
      if (ends) break;
    } else if (method === DELTA) writer.delta(stringAt(entry.frame, 'params', 'delta') ?? '');
    else if (method === 'item/completed') {
      running.delete(itemId);
      if (stringAt(item, 'type') === 'agentMessage') writer.endMessage(stringAt(item, 'text') ?? '');
    } else if (method === 'item/started' && isObject(item)) {
      const type = stringAt(item, 'type') ?? '';
      if (type === 'agentMessage') writer.startMessage(item);
      else if (!UNSCRIPTED.has(type)) {
        const own = byItem.get(itemId) ?? [];
        const end = own.find(({ method }) => method === 'item/completed');
        const during = ({ entry: { line } }: Message) =>
          line > entry.line && line < (end?.entry.line ?? Infinity);
        const how = {
          asked: type === 'mcpToolCall' ? questions.some(during) : own.some(({ kind }) => kind === 'request'),
          untrusted,
          endless: interrupts.some(during),
        };
        const step = stepForItem(
          (valueAt(end?.entry.frame, 'params', 'item') ?? item) as JsonObject,
          how,
          props,
        );
        if (step) writer.add(step);
        else drop(`an item of type ${type}`);
        if (type === 'commandExecution') {
          running.add(itemId);
          commands++;
        }
      }
    } else if (
      method === 'turn/completed' &&
      stringAt(entry.frame, 'params', 'turn', 'status') === 'failed'
    ) {
      writer.add(stepForError(valueAt(entry.frame, 'params', 'turn', 'error')));
    } else {
      if (kind === 'request') asked++;
      const step = stepForFrame(message);
      if (step) writer.add(step);
    }
  }
  return { replies: writer.replies, holds, questions };
}

class ScriptWriter {
  #steps: Step[] = [];
  readonly replies = [this.#steps];
  /** The message that is being streamed. */
  #parts: (string | Gate)[] | undefined;
  #deltas = 0;

  add(step: Step): void {
    this.#steps.push(step);
  }

  startMessage(item: JsonObject = {}): (string | Gate)[] {
    const phase = item.phase === 'commentary' || item.phase === 'final_answer' ? item.phase : undefined;
    this.#parts = [];
    this.add({ say: this.#parts, phase });
    return this.#parts;
  }

  delta(text: string): void {
    if (text !== '' && this.#parts?.push(text)) this.#deltas++;
  }

  endMessage(text: string): void {
    if (this.#parts?.length === 0) this.delta(text);
    this.#parts = undefined;
  }

  /**
   * Holds the stream right after a delta, making one up if need be: anywhere else, the request would race with
   * Codex's own frames. Input that Codex accepts ends the reply, since some releases drop the rest of it.
   */
  hold(name: string, accepted: boolean): { deltas: number; gate: Gate } {
    const gate = { gate: name };
    const parts = this.#parts ?? this.startMessage();
    if (parts.length === 0) this.delta('…');
    parts.push(gate);
    if (accepted) {
      this.#parts = undefined;
      this.replies.push((this.#steps = []));
    }
    return { deltas: this.#deltas, gate };
  }
}
