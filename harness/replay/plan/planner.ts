import type { Message, Thread } from '../../conversation/model.ts';
import { actsOnTurn } from '../../protocol/roles.ts';
import type { NoteEntry } from '../../recording/format.ts';
import { Graph, type ClientNode, type Node, type Run, type ServerNode } from './graph.ts';
import type { Lane, Opening } from './lane.ts';
import type { PresenceRules } from './presence.ts';

/** Works out what each line of a recorded process has to wait for. It takes the lines in file order. */
export class Planner {
  readonly graph = new Graph();
  readonly openings = new Map<string, Opening>();
  /** The note that says how the process ended, if the server chose that itself. */
  end: ServerNode | undefined;
  readonly #rules: PresenceRules;
  readonly #global: Lane = {};
  readonly #lanes = new Map<Thread | undefined, Lane>([[undefined, this.#global]]);
  readonly #requests = new Map<Message | undefined, ClientNode>();
  /** The requests of the server, each with the lane that waits for the answer. */
  readonly #questions = new Map<Message | undefined, { node: ServerNode; lane: Lane | undefined }>();
  #handshake: ClientNode | undefined;
  /** The handshake, and every global write that has been answered. */
  #setUp: Node | undefined;
  #lastRequired: ClientNode | undefined;
  #lastRequiredTurnEnd: ServerNode | undefined;
  #lastInThread: { lane: Lane; node: ServerNode } | undefined;

  constructor(rules: PresenceRules) {
    this.#rules = rules;
  }

  /** Output that is not a frame is replayed too. */
  addNote(entry: NoteEntry, gap: number, isOwnEnd: boolean): void {
    if (typeof (entry.note.stdout ?? entry.note.stderr) !== 'string' && !isOwnEnd) return;
    const node = this.#server([entry], gap, [this.#lastRequired], undefined);
    if (isOwnEnd) this.end ??= node;
  }

  addMessage(message: Message, run: Run, gap: number): void {
    if (message.entry.kind === 'client') return this.#addClientFrame(message, gap);
    const request = this.#requests.get(message.request);
    if (request) return this.#addResponse(message, gap, request);
    const lane = this.#laneFollowed(message);
    const node = lane
      ? this.#addToLane(lane, message, run, gap)
      : this.#server(run, gap, [this.#lastRequired], this.#lastRequired);
    if (message.kind === 'request') this.#questions.set(message, { node, lane });
  }

  #addClientFrame(message: Message, gap: number): void {
    const { graph } = this;
    const { kind, role, thread, opened } = message;
    const question = this.#questions.get(message.request);
    const lane = question?.lane ?? this.#laneOf(thread);
    const presence = this.#rules.of(message);
    let needs = [this.#setUp, lane.seen];
    if (question) needs = [question.node];
    else if (!presence.keepsPlace) needs = [this.#handshake, lane.lastTurnEnd];

    const node = graph.client(needs, {
      message,
      presence,
      gap,
      after: this.#lastRequired,
      afterTurn: thread ? lane.lastTurnEnd : this.#lastRequiredTurnEnd,
      cause: question ? question.node.cause : this.#causeOfRequest(message),
      reply: undefined,
    });
    if (kind === 'request') this.#requests.set(message, node);
    if (!presence.keepsPlace) return;
    if (presence.isRequired) this.#lastRequired = node;
    if (role === 'handshake' && !this.#handshake) this.#setUp = this.#handshake = node;
    if (question) lane.settled = graph.join(lane.settled, node);
    else if (message.response?.entry.frame.error === undefined) noteRequest(lane, node);
    if (opened) {
      this.openings.set(opened.id, (lane.opening = { request: node, effects: [] }));
    } else {
      lane.sent = graph.join(lane.sent, node);
      if (role === 'resumes-thread') lane.opening = undefined;
    }
  }

  #addResponse({ entry, role, thread }: Message, gap: number, request: ClientNode): void {
    const lane = this.#laneOf(thread);
    const opening = lane.opening?.request === request ? lane.opening : undefined;
    const { keepsPlace } = request.presence;
    const needs = keepsPlace && !opening ? [request, lane.settled] : [request];
    const node = (request.reply = this.graph.server(needs, {
      entries: [entry],
      gap,
      request,
      cause: request,
    }));
    opening?.effects.push(node);
    if (!keepsPlace) return;
    lane.seen = this.graph.join(lane.seen, node);
    if (role === 'global-write' || role === 'handshake') this.#setUp = this.graph.join(this.#setUp, node);
  }

  /** Adds a notification or a request of the server. */
  #addToLane(lane: Lane, message: Message, run: Run, gap: number): ServerNode {
    const { kind, role, thread, turn } = message;
    const { opening } = lane;
    const isOfOpening = !lane.sent || role === 'thread-started' || role === 'thread-starting';
    if (opening && kind !== 'request' && isOfOpening) {
      const node = this.#server(run, gap, [opening.request, this.#global.sent], opening.request);
      opening.effects.push(node);
      return node;
    }

    const parent = thread?.parent && this.#laneOf(thread.parent);
    const needs = [lane.seen, lane.sent ?? opening?.request, lane.childTurnEnds];
    if (parent && !lane.running) {
      // A sub-agent works only when its parent has told it to.
      needs.push(parent.seen, parent.sent);
      lane.lastRequest = this.#causeIn(parent);
    }
    // Any other thread that the client did not ask for begins where it first shows.
    if (!needs.some(Boolean)) needs.push(this.#lastRequired, this.#lastInThread?.node);
    const node = this.#server(run, gap, needs, this.#causeIn(lane, message));
    lane.seen = lane.settled = node;
    lane.childTurnEnds = undefined;
    this.#lastInThread = { lane, node };
    if (role === 'turn-started') lane.running = turn;
    if (role !== 'turn-completed') return node;
    lane.lastTurnEnd = node;
    lane.running = lane.interrupt = undefined;
    if (node.cause?.presence.isRequired) this.#lastRequiredTurnEnd = node;
    if (parent) parent.childTurnEnds = this.graph.join(parent.childTurnEnds, node);
    return node;
  }

  #causeIn(lane: Lane, message?: Message): ClientNode | undefined {
    const input = message?.item?.type === 'userMessage' ? lane.lastInput : undefined;
    const starter = this.#requests.get((message?.turn ?? lane.running)?.request);
    return lane.interrupt ?? input ?? starter ?? lane.lastRequest;
  }

  /** A request that starts a turn or opens a thread is not planned yet, so it is never its own cause. */
  #causeOfRequest({ turn, named }: Message): ClientNode | undefined {
    const subAgent = named?.parent && this.#laneOf(named).lastRequest;
    return this.#requests.get(turn?.request) ?? this.#requests.get(named?.opening) ?? subAgent;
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

  #server(entries: Run, gap: number, needs: (Node | undefined)[], cause: ClientNode | undefined): ServerNode {
    return this.graph.server(needs, { entries, gap, request: undefined, cause });
  }
}

/** Takes notice of a request that the server did not refuse. */
function noteRequest(lane: Lane, node: ClientNode): void {
  const { role } = node.message;
  lane.lastRequest = node;
  if (role === 'interrupts-turn') lane.interrupt = lane.running && node;
  else if (actsOnTurn(role)) lane.lastInput = node;
}
