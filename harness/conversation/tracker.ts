import {
  itemIdOf,
  parentThreadIdOf,
  reviewThreadIdOf,
  spawnedThreadIdsOf,
  threadIdOf,
  turnIdOf,
} from '../protocol/ids.ts';
import { opensThread, roleOf, startsTurn } from '../protocol/roles.ts';
import type { FrameEntry } from '../recording/format.ts';
import { idOf, kindOf, methodOf, type Frame } from '../wire/frame.ts';
import { stringAt, valueAt, type Json } from '../wire/json.ts';
import type { Item, Message, Thread, Turn } from './model.ts';
import { OpenRequests } from './requests.ts';

/** Follows the conversation with one Codex process, frame by frame, whether it is live or recorded. */
export class Tracker {
  /** By id, in order of appearance. */
  readonly threads = new Map<string, Thread>();
  /** The two sides count their request ids separately. */
  readonly unanswered = { client: new OpenRequests('client'), server: new OpenRequests('server') };
  /** Whether the server has accepted the handshake. */
  isInitialized = false;
  /** A review or compaction that was accepted. The next `turn/started` of its thread is for it. */
  readonly #awaitingTurn = new Map<Thread, Message>();
  readonly #forgets: boolean;

  /** With `forgets`, it keeps only the id, number and status of a completed turn, so memory stays small. */
  constructor({ forgets = false } = {}) {
    this.#forgets = forgets;
  }

  /** Takes a live frame. */
  add(sender: FrameEntry['kind'], frame: Frame): Message {
    return this.addEntry({ kind: sender, frame, line: 0 });
  }

  addEntry(entry: FrameEntry): Message {
    const { frame } = entry;
    const message: Message = {
      entry,
      kind: kindOf(frame),
      method: methodOf(frame) ?? '',
      role: roleOf(frame.method),
      request: undefined,
      response: undefined,
      named: undefined,
      opened: undefined,
      thread: undefined,
      turn: undefined,
      item: undefined,
      isRepeat: false,
    };
    if (message.kind === 'response') this.#addResponse(message);
    else this.#locate(message);
    if (message.kind === 'request') this.unanswered[entry.kind].add(idOf(frame)!, message);
    else if (message.kind === 'notification' && entry.kind === 'server') this.#addNotification(message);
    return message;
  }

  #locate(message: Message): void {
    const { frame } = message.entry;
    const thread = (message.thread = message.named = this.#thread(threadIdOf(frame)));
    const turn = (message.turn = thread && turnIn(thread, turnIdOf(frame)));
    message.item = turn && itemIn(turn, itemIdOf(frame));
  }

  #addResponse(response: Message): void {
    const { kind, frame } = response.entry;
    const asked = this.unanswered[kind === 'client' ? 'server' : 'client'];
    const request = asked.take(idOf(frame)!);
    if (!request) {
      response.isRepeat = asked.wasAnswered(idOf(frame)!);
      return this.#locate(response);
    }
    request.response = response;
    if (kind === 'server' && frame.error === undefined) this.#learnFromResult(request, frame);
    response.request = request;
    response.method = request.method;
    response.role = request.role;
    response.named = request.named;
    response.opened = request.opened;
    response.thread = request.thread;
    response.turn = request.turn;
    response.item = request.item;
  }

  #learnFromResult(request: Message, response: Frame): void {
    const { role } = request;
    if (role === 'handshake') this.isInitialized = true;
    const reported = this.#thread(threadIdOf(response));
    if (opensThread(role)) request.opened = reported;
    else request.named ??= reported;
    const thread = (request.thread = request.opened ?? request.named);
    if (!thread) return;

    if (reported) this.#adopt(reported, valueAt(response.result, 'thread'));
    if ((request.opened || role === 'resumes-thread') && !thread.opening) {
      thread.opening = request;
      thread.isEphemeral = valueAt(request.entry.frame.params, 'ephemeral') === true;
      if (request.opened) thread.forkedFrom = request.named;
    }
    const host = (role === 'starts-task' && this.#thread(reviewThreadIdOf(response))) || thread;
    if (host !== thread) setParent(host, thread);
    request.turn ??= turnIn(host, turnIdOf(response));
    if (!startsTurn(role)) return;
    // `turn/started` may come before the response.
    if (host.running && !host.running.request) request.turn ??= host.running;
    if (request.turn) request.turn.request ??= request;
    if (role === 'starts-task' && !request.turn?.started) this.#awaitingTurn.set(host, request);
  }

  #addNotification(message: Message): void {
    const { role, thread, turn, item } = message;
    const { params } = message.entry.frame;
    if (role === 'thread-started' && thread) {
      this.#adopt(thread, valueAt(params, 'thread'));
    } else if (role === 'turn-started' && turn) {
      this.#startTurn(turn, message);
    } else if (role === 'turn-completed' && turn) {
      this.#completeTurn(turn, message);
    } else if ((role === 'item-started' || role === 'item-completed') && item) {
      item[role === 'item-started' ? 'started' : 'completed'] ??= message;
      item.type ??= stringAt(params, 'item', 'type');
      for (const id of spawnedThreadIdsOf(valueAt(params, 'item'))) {
        setParent(this.#thread(id)!, item.turn.thread, item);
      }
    }
  }

  #startTurn(named: Turn, message: Message): void {
    const { thread } = named;
    const request = this.#awaitingTurn.get(thread);
    this.#awaitingTurn.delete(thread);
    // A review's `turn/started` has an id that none of its other frames have.
    const turn = (named.request ? undefined : request?.turn) ?? named;
    if (turn !== named) thread.turns.delete(named.id);
    turn.started ??= message;
    thread.running = message.turn = turn;
    if (!request || turn.request) return;
    turn.request = request;
    request.turn = request.response!.turn = turn;
  }

  #completeTurn(turn: Turn, message: Message): void {
    const { id, number, thread } = turn;
    turn.completed ??= message;
    turn.status ??= stringAt(message.entry.frame.params, 'turn', 'status');
    thread.running = undefined;
    if (this.#awaitingTurn.get(thread)?.turn === turn) this.#awaitingTurn.delete(thread);
    if (this.#forgets) thread.turns.set(id, { id, number, thread, status: turn.status, items: new Map() });
  }

  /** Takes the parent from a description of the thread. */
  #adopt(thread: Thread, description: Json | undefined): void {
    const parent = this.#thread(parentThreadIdOf(description));
    if (parent) setParent(thread, parent);
  }

  #thread(id: string | undefined): Thread | undefined {
    if (id === undefined) return undefined;
    let thread = this.threads.get(id);
    if (!thread) {
      thread = { id, number: this.threads.size + 1, isEphemeral: false, turns: new Map() };
      this.threads.set(id, thread);
    }
    return thread;
  }
}

function turnIn(thread: Thread, id: string | undefined): Turn | undefined {
  if (id === undefined) return undefined;
  let turn = thread.turns.get(id);
  if (!turn) thread.turns.set(id, (turn = { id, number: thread.turns.size + 1, thread, items: new Map() }));
  return turn;
}

function itemIn(turn: Turn, id: string | undefined): Item | undefined {
  if (id === undefined) return undefined;
  let item = turn.items.get(id);
  if (!item) turn.items.set(id, (item = { id, turn }));
  return item;
}

/** It refuses a circle, so that walking up from any thread ends, whatever a file holds. */
function setParent(child: Thread, parent: Thread, item?: Item): void {
  for (let above: Thread | undefined = parent; above; above = above.parent) if (above === child) return;
  child.parent ??= parent;
  child.parentItem ??= item;
}
