import type { Message } from '../../conversation/model.ts';
import type { FrameEntry, NoteEntry } from '../../recording/format.ts';

// Only the planner writes to these nodes. How far a client has got is kept beside them, in `play/progress.ts`.

interface Links {
  /** Its place in the arrays that hold a player's progress. */
  readonly index: number;
  /** What must be done first. All of it comes earlier in the file. */
  readonly needs: readonly Node[];
  /** The nodes that need this one. */
  readonly dependents: Node[];
}

/** A frame that the client sends. It is done once it has arrived. */
export interface ClientNode extends Links {
  readonly kind: 'client';
  readonly message: Message;
  readonly presence: Presence;
  /** The last frame before it that keeps its place and is required. */
  readonly after: ClientNode | undefined;
  /** The end of the last turn before it: in its own thread, if it names one. */
  readonly afterTurn: ServerNode | undefined;
  /** The request without which it would not exist, such as the one that opened its thread. */
  readonly cause: ClientNode | undefined;
  /** Seconds since the line before it. */
  readonly gap: number;
  reply: ServerNode | undefined;
}

/** How often and when a recorded client frame has to come. */
export interface Presence {
  isRequired: boolean;
  /** It changes nothing, so it may repeat. */
  isRead: boolean;
  /** The frames after it in its thread wait for it. */
  keepsPlace: boolean;
}

/** One line, or a stream of deltas that differ in their text alone. */
export type Run = [FrameEntry | NoteEntry, ...FrameEntry[]];

/** Something that the server writes. It is done once all that it needs is done. */
export interface ServerNode extends Links {
  readonly kind: 'server';
  readonly entries: Run;
  /** Seconds since the line before the first. */
  readonly gap: number;
  /** For a response, its request. */
  readonly request: ClientNode | undefined;
  /** The request that made the server write it. Its `needs` also hold what merely came before it. */
  readonly cause: ClientNode | undefined;
}

/** Stands for two nodes, so that "everything so far" is one edge and the graph stays linear in size. */
export interface JoinNode extends Links {
  readonly kind: 'join';
}

export type Node = ClientNode | ServerNode | JoinNode;

export function lineOf(node: ClientNode | ServerNode): number {
  return (node.kind === 'client' ? node.message.entry : node.entries[0]).line;
}

export function byLine(a: ClientNode | ServerNode, b: ClientNode | ServerNode): number {
  return a.index - b.index;
}

type Own<T extends Node> = Omit<T, keyof Links | 'kind'>;
type Needs = (Node | undefined)[];

/** Makes nodes, and links each to what it needs. */
export class Graph {
  /** In file order, without the joins. */
  readonly nodes: (ClientNode | ServerNode)[] = [];
  size = 0;

  client(needs: Needs, own: Own<ClientNode>): ClientNode {
    return this.#add({
      kind: 'client',
      index: this.size++,
      needs: needs.filter(isPresent),
      dependents: [],
      ...own,
    });
  }

  server(needs: Needs, own: Own<ServerNode>): ServerNode {
    return this.#add({
      kind: 'server',
      index: this.size++,
      needs: needs.filter(isPresent),
      dependents: [],
      ...own,
    });
  }

  /** A node that is done when both are. */
  join(a: Node | undefined, b: Node): Node {
    return a ? this.#add({ kind: 'join', index: this.size++, needs: [a, b], dependents: [] }) : b;
  }

  #add<T extends Node>(node: T): T {
    for (const need of node.needs) need.dependents.push(node);
    if (node.kind !== 'join') this.nodes.push(node);
    return node;
  }
}

function isPresent(node: Node | undefined): node is Node {
  return node !== undefined;
}
