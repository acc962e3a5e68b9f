import type { Role } from '../protocol/roles.ts';
import type { FrameEntry } from '../recording/format.ts';
import type { FrameKind } from '../wire/frame.ts';

/**
 * A frame, and its place in the conversation. A request and its response share their method, role, threads,
 * turn and item. What only the response says is added to the request when the response arrives.
 */
export interface Message {
  readonly entry: FrameEntry;
  readonly kind: FrameKind;
  /** Empty for a frame that has no method and answers no request. */
  method: string;
  role: Role | undefined;
  request: Message | undefined;
  response: Message | undefined;
  /** The thread that it is about. For a fork, that is the source. */
  named: Thread | undefined;
  /** The new thread that it results in. */
  opened: Thread | undefined;
  /** The thread that it belongs to: the one it opens, or else the one it names. */
  thread: Thread | undefined;
  turn: Turn | undefined;
  item: Item | undefined;
  /** The client answered a request that it had answered before. Codex ignores that. */
  isRepeat: boolean;
}

export interface Thread {
  readonly id: string;
  /** From 1, in order of appearance. */
  readonly number: number;
  /** The first request that started, forked or resumed it with success. A sub-agent's thread has none. */
  opening?: Message;
  forkedFrom?: Thread;
  /**
   * For a sub-agent or a detached review, the thread that started it. The first frames of a sub-agent's thread
   * come before the frame that says whose it is.
   */
  parent?: Thread;
  /** The parent's item that started it. */
  parentItem?: Item;
  /** The client asked that it not be saved. */
  isEphemeral: boolean;
  /** By id, in order of appearance. It includes turns that are only mentioned, and have no `started`. */
  readonly turns: Map<string, Turn>;
  /** The turn that has started and not completed. */
  running?: Turn;
}

export interface Turn {
  readonly id: string;
  /** From 1, within its thread. */
  readonly number: number;
  readonly thread: Thread;
  /** The client's request that started it. A sub-agent's turn has none. */
  request?: Message;
  started?: Message;
  completed?: Message;
  /** How it ended: `completed`, `interrupted` or `failed`. */
  status?: string;
  /** By id, in order of appearance. */
  readonly items: Map<string, Item>;
}

export interface Item {
  readonly id: string;
  readonly turn: Turn;
  /** Such as `agentMessage`. */
  type?: string;
  started?: Message;
  completed?: Message;
}
