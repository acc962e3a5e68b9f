import type { Frame } from '../../wire/frame.ts';
import { byLine, type ClientNode, type Node, type ServerNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';

const DONE = 1;
const SENT = 2;

/** How far one client has got in a plan. */
export class Progress {
  /** The frame that the client sent for each of its nodes. */
  readonly live = new Map<ClientNode, Frame>();
  readonly #flags: Uint8Array;

  constructor({ size }: Plan) {
    this.#flags = new Uint8Array(size);
  }

  isDone(node: Node): boolean {
    return (this.#flags[node.index]! & DONE) !== 0;
  }

  isSent(node: ServerNode): boolean {
    return (this.#flags[node.index]! & SENT) !== 0;
  }

  isReady({ needs }: Node): boolean {
    for (const need of needs) if (!this.isDone(need)) return false;
    return true;
  }

  markSent(node: ServerNode): void {
    this.#flags[node.index]! |= SENT;
  }

  /** Makes a node one that is still to come. */
  reset(node: Node): void {
    this.#flags[node.index] = 0;
  }

  /** Marks a node as done, and returns the server's nodes that are done as a result. */
  complete(start: ClientNode | ServerNode): ServerNode[] {
    const completed: Node[] = [start];
    this.#flags[start.index]! |= DONE;
    for (const { dependents } of completed) {
      for (const next of dependents) {
        if (next.kind === 'client' || this.isDone(next) || !this.isReady(next)) continue;
        this.#flags[next.index]! |= DONE;
        completed.push(next);
      }
    }
    return completed.filter((node) => node.kind === 'server');
  }

  /** The client's frames that keep a node from being ready, in file order. */
  blockersOf(node: Node): ClientNode[] {
    const open = new Set(node.needs.filter((need) => !this.isDone(need)));
    for (const { needs } of open) {
      for (const need of needs) if (!this.isDone(need)) open.add(need);
    }
    return [...open].filter((need) => need.kind === 'client').sort(byLine);
  }
}
