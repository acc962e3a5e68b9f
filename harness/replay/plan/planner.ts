import type { Message, Thread } from '../../conversation/model.ts';
import type { NoteEntry } from '../../recording/format.ts';
import { Graph, type ClientNode, type Node, type Run, type ServerNode } from './graph.ts';
import type { PresenceRules } from './presence.ts';

/** The request that opens a thread, and the frames that it causes by itself. */
export interface Opening {
  request: ClientNode;
  effects: ServerNode[];
}

/** The traffic of one thread, or all traffic that names no thread. */
interface Lane {
  /** Every server frame so far. The client had seen them when it sent its next frame. */
  seen?: Node;
  /** Every client frame so far that keeps its place. */
  sent?: Node;
  /** What a response follows: notifications and answers, but no request that was in flight beside its own. */
  settled?: Node;
  lastTurnEnd?: ServerNode;
  opening?: Opening;
}

/** Works out what each line of a recorded process has to wait for. It takes the lines in file order. */
export class Planner {
  readonly graph = new Graph();
  readonly openings = new Map<string, Opening>();
  readonly #rules: PresenceRules;
  readonly #global: Lane = {};
  readonly #lanes = new Map<Thread | undefined, Lane>([[undefined, this.#global]]);
  readonly #requests = new Map<Message | undefined, ClientNode | ServerNode>();
  /** The lane of each request of the server. That lane then waits for the answer. */
  readonly #askedIn = new Map<Node | undefined, Lane>();
  #handshake: ClientNode | undefined;
  /** The handshake, and every global write that has been answered. */
  #setUp: Node | undefined;
  #lastRequired: ClientNode | undefined;
  #lastInThread: { lane: Lane; node: ServerNode } | undefined;

  constructor(rules: PresenceRules) {
    this.#rules = rules;
  }

  /** Output that is not a frame is replayed too, and so is an exit that the server chose itself. */
  addNote(entry: NoteEntry, gap: number): void {
    const { stdout, stderr, exit } = entry.note;
    const failed = typeof exit === 'number' && exit !== 0;
    if (typeof (stdout ?? stderr) === 'string' || failed) this.#server([entry], gap, [this.#lastRequired]);
  }

  addMessage(message: Message, run: Run, gap: number): void {
    const request = this.#requests.get(message.request);
    let node: ClientNode | ServerNode;
    if (message.entry.kind === 'client') node = this.#addClientFrame(message, gap, request);
    else if (request?.kind === 'client') node = this.#addResponse(message, gap, request);
    else node = this.#addNotification(message, run, gap);
    if (message.kind === 'request') this.#requests.set(message, node);
  }

  #addClientFrame(message: Message, gap: number, question: Node | undefined): ClientNode {
    const { graph } = this;
    const { role, thread, opened } = message;
    const lane = this.#askedIn.get(question) ?? this.#laneOf(thread);
    const presence = this.#rules.of(message);
    let needs = [this.#setUp, lane.seen];
    if (question) needs = [question];
    else if (!presence.keepsPlace) needs = [this.#handshake, lane.lastTurnEnd];

    const node = graph.client(needs, { message, presence, gap, after: this.#lastRequired, reply: undefined });
    if (!presence.keepsPlace) return node;
    if (presence.isRequired) this.#lastRequired = node;
    if (role === 'handshake' && !this.#handshake) this.#setUp = this.#handshake = node;
    if (question) lane.settled = graph.join(lane.settled, node);
    if (opened) {
      this.openings.set(opened.id, (lane.opening = { request: node, effects: [] }));
    } else {
      lane.sent = graph.join(lane.sent, node);
      if (role === 'resumes-thread') lane.opening = undefined;
    }
    return node;
  }

  #addResponse({ entry, role, thread }: Message, gap: number, request: ClientNode): ServerNode {
    const lane = this.#laneOf(thread);
    const opening = lane.opening?.request === request ? lane.opening : undefined;
    const { keepsPlace } = request.presence;
    const node = this.#server(
      [entry],
      gap,
      keepsPlace && !opening ? [request, lane.settled] : [request],
      request,
    );
    request.reply = node;
    opening?.effects.push(node);
    if (!keepsPlace) return node;
    lane.seen = this.graph.join(lane.seen, node);
    if (role === 'global-write' || role === 'handshake') this.#setUp = this.graph.join(this.#setUp, node);
    return node;
  }

  #addNotification(message: Message, run: Run, gap: number): ServerNode {
    const { kind, role } = message;
    const lane = this.#laneFollowed(message);
    if (!lane) return this.#server(run, gap, [this.#lastRequired]);

    const { opening } = lane;
    const isOfOpening = !lane.sent || role === 'thread-started' || role === 'thread-starting';
    if (opening && kind !== 'request' && isOfOpening) {
      const node = this.#server(run, gap, [opening.request, this.#global.sent]);
      opening.effects.push(node);
      return node;
    }
    // A thread that the client did not ask for, such as a sub-agent's, begins where it first shows.
    const cause = lane.sent ?? lane.seen ?? opening?.request;
    const node = this.#server(
      run,
      gap,
      cause ? [lane.seen, cause] : [this.#lastRequired, this.#lastInThread?.node],
    );
    lane.seen = lane.settled = node;
    if (kind === 'request') this.#askedIn.set(node, lane);
    if (role === 'turn-completed') lane.lastTurnEnd = node;
    this.#lastInThread = { lane, node };
    return node;
  }

  /** A frame that names no thread may still be part of a turn, as a request for fresh tokens is. */
  #laneFollowed({ kind, role, thread }: Message): Lane | undefined {
    if (thread) return this.#laneOf(thread);
    const last = this.#lastInThread;
    const running = last && last.lane.lastTurnEnd !== last.node ? last.lane : undefined;
    return kind === 'request' || role === 'rate-limits' ? running : undefined;
  }

  #laneOf(thread: Thread | undefined): Lane {
    let lane = this.#lanes.get(thread);
    if (!lane) this.#lanes.set(thread, (lane = {}));
    return lane;
  }

  #server(entries: Run, gap: number, needs: (Node | undefined)[], request?: ClientNode): ServerNode {
    return this.graph.server(needs, { entries, gap, request });
  }
}
