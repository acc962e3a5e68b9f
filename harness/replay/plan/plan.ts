import type { MatchConfig } from '../../config/config.ts';
import {
  GLOBAL_WRITES,
  isReadOnly,
  OPENING_NOTIFICATIONS,
  TRAILING_NOTIFICATIONS,
  TURN_STARTERS,
} from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import type { FrameEntry, NoteEntry, RecordedProcess } from '../../recording/format.ts';
import { messagesOf, type Message } from '../../recording/messages.ts';
import { both, follow, present, type Cue, type Node, type Step } from './graph.ts';
import { findBackground, openedBy, threadOf, type Background } from './threads.ts';

/** A recorded process as a graph of causes. A player uses it up. */
export interface Plan {
  /** In file order. */
  nodes: (Step | Cue)[];
  /** By thread. */
  openings: Map<string, Opening>;
  background: Background;
}

/** The request that opens a thread, and the frames that it causes by itself. */
export interface Opening {
  step: Step;
  cues: Cue[];
}

/** The traffic of one thread, or all that names no thread. */
interface Lane {
  /** Every server frame so far, which the client had seen when it sent its next step. */
  seen?: Node;
  /** Every client step so far. */
  sent?: Node;
  /** What a response follows: notifications and answers, but no request that was in flight beside its own. */
  settled?: Node;
  lastTurnEnd?: Cue;
  opening?: Opening;
}

export function planOf(process: RecordedProcess, match: MatchConfig): Plan {
  const messages = messagesOf(process);
  const planner = new Planner(findBackground(messages), match);
  let next = 0;
  let time = 0;
  for (const entry of process.entries) {
    const gap = Math.max(0, (entry.t ?? time) - time);
    time = entry.t ?? time;
    if (entry.kind === 'note') planner.addNote(entry, gap);
    else if (entry === messages[next]?.entry) planner.addMessage(messages[next++]!, gap);
  }
  return planner.plan;
}

class Planner {
  readonly plan: Plan;
  readonly #match: MatchConfig;
  readonly #global: Lane = {};
  readonly #lanes = new Map<string | undefined, Lane>([[undefined, this.#global]]);
  readonly #requests = new Map<Message | undefined, Step | Cue>();
  /** Requests that their lane does not wait for. */
  readonly #asides = new Set<Step>();
  /** The lane of each question to the client, which then waits for the answer. */
  readonly #askedIn = new Map<Node | undefined, Lane>();
  #initialize: Step | undefined;
  /** The handshake, and every global write that has been answered. */
  #setUp: Node | undefined;
  #lastRequired: Step | undefined;
  #lastInThread: { lane: Lane; cue: Cue } | undefined;

  constructor(background: Background, match: MatchConfig) {
    this.plan = { nodes: [], openings: new Map(), background };
    this.#match = match;
  }

  /** Output that is not a frame is replayed too, and so is an exit that the server chose itself. */
  addNote(entry: NoteEntry, gap: number): void {
    const { stdout, stderr, exit } = entry.note;
    const failed = typeof exit === 'number' && exit !== 0;
    if (typeof (stdout ?? stderr) === 'string' || failed) this.#cue(entry, gap, [this.#lastRequired]);
  }

  addMessage(message: Message, gap: number): void {
    if (this.#extendRun(message)) return;
    const request = this.#requests.get(message.request);
    let node: Step | Cue;
    if (message.entry.kind === 'client') node = this.#addStep(message, gap, request);
    else if (request?.kind === 'step') node = this.#addResponse(message, gap, request);
    else node = this.#addNotification(message, gap);
    if (message.kind === 'request') this.#requests.set(message, node);
  }

  /** A stream is one cue, however long it is. */
  #extendRun({ entry, kind, method }: Message): boolean {
    const last = this.#lastInThread;
    const [first] = last?.cue.entries ?? [];
    if (!last || last.cue !== this.plan.nodes.at(-1) || first?.kind !== 'server') return false;
    if (entry.kind !== 'server' || kind !== 'notification' || method !== first.frame.method) return false;
    if (threadIdOf(entry.frame) !== threadIdOf(first.frame)) return false;
    last.cue.entries.push(entry);
    return true;
  }

  #addStep(message: Message, gap: number, question: Node | undefined): Step {
    const thread = threadOf(message);
    const lane = this.#askedIn.get(question) ?? this.#laneOf(thread);
    const aside = this.#asideRole(message);
    const role = aside ?? (this.plan.background.includes(message) ? 'optional' : 'required');
    let needs = [this.#setUp, lane.seen];
    if (question) needs = [question];
    else if (aside) needs = [this.#initialize, lane.lastTurnEnd];

    const step: Step = {
      kind: 'step',
      needs: present(needs),
      unlocks: [],
      done: false,
      message,
      thread,
      role,
      gap,
      after: this.#lastRequired,
    };
    this.plan.nodes.push(step);
    if (aside) {
      this.#asides.add(step);
      return step;
    }
    if (role === 'required') this.#lastRequired = step;
    if (message.method === 'initialize' && !this.#initialize) this.#setUp = this.#initialize = step;
    if (question) lane.settled = both(lane.settled, step);
    if (thread !== undefined && openedBy(message) !== undefined) {
      this.plan.openings.set(thread, (lane.opening = { step, cues: [] }));
    } else {
      lane.sent = both(lane.sent, step);
      if (message.method === 'thread/resume') lane.opening = undefined;
    }
    return step;
  }

  #asideRole({ kind, method, request, response }: Message): 'read' | 'optional' | undefined {
    if (request) return undefined;
    const { strict, background } = this.#match;
    if (strict.some((rule) => rule.path === undefined && (rule.method ?? method) === method))
      return undefined;
    // Codex drops what is pending when its input ends. A handshake or a turn is no less meant for that.
    const isEssential = method === 'initialize' || TURN_STARTERS.has(method);
    if (kind === 'request' && !response && !isEssential) return 'optional';
    if (kind === 'request' && isReadOnly(method)) return 'read';
    // Codex ignores a frame that is neither a request, a notification nor an answer to a question of its own.
    const isStray = kind === 'other' || kind === 'response';
    const isBackground = background.includes(method) || this.plan.background.isResult(method);
    return isStray || isBackground || method === 'initialized' ? 'optional' : undefined;
  }

  #addResponse({ entry, method }: Message, gap: number, request: Step): Cue {
    const lane = this.#laneOf(request.thread);
    const opening = lane.opening?.step === request ? lane.opening : undefined;
    const isAside = this.#asides.has(request);
    const cue = this.#cue(entry, gap, isAside || opening ? [request] : [request, lane.settled]);
    cue.request = request;
    request.reply = cue;
    opening?.cues.push(cue);
    if (isAside) return cue;
    lane.seen = both(lane.seen, cue);
    if (GLOBAL_WRITES.has(method)) this.#setUp = both(this.#setUp, cue);
    return cue;
  }

  #addNotification(message: Message, gap: number): Cue {
    const { entry, kind, method } = message;
    const lane = this.#laneFollowed(message);
    if (!lane) return this.#cue(entry, gap, [this.#lastRequired]);

    const { opening } = lane;
    if (opening && kind !== 'request' && (!lane.sent || OPENING_NOTIFICATIONS.has(method))) {
      const cue = this.#cue(entry, gap, [opening.step, this.#global.sent]);
      opening.cues.push(cue);
      return cue;
    }
    // A thread that the client did not ask for, such as a subagent's, begins where it first shows.
    const cause = lane.sent ?? lane.seen ?? opening?.step;
    const needs = cause ? [lane.seen, cause] : [this.#lastRequired, this.#lastInThread?.cue];
    const cue = this.#cue(entry, gap, needs);
    lane.seen = lane.settled = cue;
    if (kind === 'request') this.#askedIn.set(cue, lane);
    if (method === 'turn/completed') lane.lastTurnEnd = cue;
    this.#lastInThread = { lane, cue };
    return cue;
  }

  /** A frame that names no thread may still be part of a turn, as a request for fresh tokens is. */
  #laneFollowed(message: Message): Lane | undefined {
    const thread = threadOf(message);
    if (thread !== undefined) return this.#laneOf(thread);
    const last = this.#lastInThread;
    const turn = last && last.lane.lastTurnEnd !== last.cue ? last.lane : undefined;
    return message.kind === 'request' || TRAILING_NOTIFICATIONS.has(message.method) ? turn : undefined;
  }

  #laneOf(thread: string | undefined): Lane {
    let lane = this.#lanes.get(thread);
    if (!lane) this.#lanes.set(thread, (lane = {}));
    return lane;
  }

  #cue(entry: FrameEntry | NoteEntry, gap: number, needs: (Node | undefined)[]): Cue {
    const cue = follow<Cue>({
      kind: 'cue',
      entries: [entry],
      gap,
      sent: false,
      needs: present(needs),
      unlocks: [],
      done: false,
    });
    this.plan.nodes.push(cue);
    return cue;
  }
}
