import type { Gate, Step } from '../../backend/script.ts';
import type { Item, Message, Turn } from '../../conversation/model.ts';
import { errorOf } from '../../wire/frame.ts';
import { arrayAt, stringAt, valueAt, type Json } from '../../wire/json.ts';
import type { PlanFixtures } from './fixtures.ts';
import { FRAME_STEPS, ITEM_STEPS, objectAt, stepForError, type StepContext } from './item-steps.ts';
import { KeptScript } from './kept-script.ts';
import { ScriptWriter } from './script-writer.ts';

/** How far a turn has come, counted in the frames of its own thread. */
export interface Progress {
  deltas: number;
  commands: number;
  questions: number;
}

/** A request that the client sent in mid-turn, and the point at which to send it again. */
export interface Hold {
  request: Message;
  at: Partial<Progress>;
  /** Where the model waits meanwhile. There is none if a command or a question holds the turn. */
  gate?: Gate;
}

/** What the model and the client must do for a turn to go as it did. */
export interface TurnPlan {
  recorded: Turn;
  /** One for the prompt, and one after each input that joined the turn. */
  replies: Step[][];
  holds: Hold[];
  /** The types of the items that the replies should bring about. */
  items: string[];
}

export interface TurnSource {
  /** The server's frames of each turn, with the client's mid-turn requests among them. */
  timelines: Map<Turn, Message[]>;
  /** By thread id, the turns of sub-agents. Planning one removes it. */
  tasks: Map<string, Turn[]>;
  /** What the recording has kept of the script, by turn id. */
  script: Json | undefined;
  fixtures: PlanFixtures;
  untrusted: boolean;
  /** Told what cannot be repeated. It is `substantial` if the turn then runs only in part. */
  drop(reason: string, substantial: boolean): void;
}

export function planTurn(turn: Turn, source: TurnSource): TurnPlan {
  return new TurnPlanner(turn, source).plan();
}

class TurnPlanner {
  readonly #turn: Turn;
  readonly #source: TurnSource;
  readonly #timeline: Message[];
  readonly #kept: KeptScript;
  readonly #writer = new ScriptWriter();
  readonly #frames = new Map<Item, Message[]>();
  readonly #holds: Hold[] = [];
  readonly #items: string[] = [];
  readonly #questions: Message[] = [];
  readonly #commands: Item[] = [];
  /** The server's requests and the client's interrupts. */
  readonly #requests: Message[];
  #requestsPassed = 0;

  constructor(turn: Turn, source: TurnSource) {
    this.#turn = turn;
    this.#source = source;
    this.#timeline = source.timelines.get(turn) ?? [];
    this.#requests = this.#timeline.filter(({ kind }) => kind === 'request');
    this.#kept = new KeptScript(arrayAt(source.script, turn.id));
    for (const message of this.#timeline) {
      const { item } = message;
      if (item)
        this.#frames
          .set(item, this.#frames.get(item) ?? [])
          .get(item)!
          .push(message);
    }
  }

  plan(): TurnPlan {
    for (const kind of this.#kept.omitted) {
      this.#source.drop(`a \`${kind}\` step of the script left no item, and is not repeated`, false);
    }
    for (const message of this.#timeline) {
      if (message.kind === 'request') this.#requestsPassed++;
      if (message.entry.kind === 'server') this.#follow(message);
      else if (this.#hold(message) === 'ends') break;
    }
    return { recorded: this.#turn, replies: this.#writer.replies, holds: this.#holds, items: this.#items };
  }

  #hold(request: Message): 'ends' | undefined {
    const { line } = request.entry;
    const isOpen = (end: Message | undefined) => (end?.entry.line ?? Infinity) > line;
    const isAccepted = request.response !== undefined && errorOf(request.response.entry.frame) === undefined;
    const ends = request.role === 'interrupts-turn' && isAccepted;
    const question = this.#questions.at(-1);

    if (question && isOpen(question.response)) {
      this.#holds.push({ request, at: { questions: this.#questions.length } });
    } else if (ends && this.#commands.some(({ completed }) => isOpen(completed))) {
      this.#holds.push({ request, at: { commands: this.#commands.length } });
    } else {
      const gate = { gate: `line ${line}` };
      this.#writer.hold(gate, isAccepted);
      this.#holds.push({ request, at: { deltas: this.#writer.deltas }, gate });
    }
    return ends ? 'ends' : undefined;
  }

  #follow(message: Message): void {
    const { role, kind, method, item } = message;
    const params = objectAt(message.entry.frame, 'params');
    const writer = this.#writer;
    if (kind === 'request') this.#questions.push(message);
    if (item) writer.add(...this.#kept.takeBefore(item.id));

    if (role === 'message-delta') writer.delta(stringAt(params, 'delta') ?? '');
    else if (role === 'item-started' && item) this.#startItem(item, message);
    else if (role === 'item-completed') {
      if (item?.type === 'agentMessage') writer.endMessage(stringAt(params, 'item', 'text') ?? '');
    } else if (role === 'turn-completed') {
      writer.add(...this.#kept.takeBefore());
      if (this.#turn.status === 'failed') this.#add(message, stepForError(valueAt(params, 'turn', 'error')));
    } else if (Object.hasOwn(FRAME_STEPS, method)) {
      this.#add(message, FRAME_STEPS[method]!(params, this.#contextOf(message)) ?? []);
    }
  }

  #startItem(item: Item, message: Message): void {
    const { type = '' } = item;
    const whole = objectAt((item.completed ?? message).entry.frame.params, 'item');
    if (type === 'agentMessage') {
      this.#items.push(type);
      return this.#writer.startMessage(whole);
    }
    const steps = Object.hasOwn(ITEM_STEPS, type)
      ? ITEM_STEPS[type]!(whole, this.#contextOf(message))
      : undefined;
    if (!steps) return this.#source.drop(`an item of type ${type} cannot be repeated`, true);
    if ([steps].flat().length > 0) this.#items.push(type);
    if (type === 'commandExecution') this.#commands.push(item);
    this.#add(message, steps);
  }

  #add({ item }: Message, inferred: Step | Step[]): void {
    const steps = [inferred].flat().filter((step) => !this.#kept.hasFailure || !(step.http ?? step.fail));
    this.#writer.add(...steps.map((step) => this.#kept.withArguments(item?.id, step)));
  }

  #contextOf(message: Message): StepContext {
    const { item } = message;
    const frames = (item && this.#frames.get(item)) ?? [message];
    const end = item ? (item.completed?.entry.line ?? Infinity) : 0;
    const during: Message[] = [];
    for (let at = this.#requestsPassed, next; (next = this.#requests[at]) && next.entry.line < end; at++)
      during.push(next);
    // A request to approve an MCP call does not name its item.
    const own = item?.type === 'mcpToolCall' ? during : frames;
    return {
      message,
      frames,
      turnFrames: this.#timeline,
      fixtures: this.#source.fixtures,
      untrusted: this.#source.untrusted,
      asked: own.some(({ kind, entry }) => kind === 'request' && entry.kind === 'server'),
      endless: during.some(({ role }) => role === 'interrupts-turn'),
      nextTaskOf: (threadId) => {
        const turn = this.#source.tasks.get(threadId)?.shift();
        return turn ? planTurn(turn, this.#source).replies.flat() : [];
      },
    };
  }
}
