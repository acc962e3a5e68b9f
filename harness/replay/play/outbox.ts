import { byLine, type ClientNode, type ServerNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import type { Progress } from './progress.ts';

/**
 * Decides when a server frame that is done goes out. While the client does exactly what was recorded, nothing
 * passes the first frame that it has yet to send, so the server's frames keep the file's order. From the client's
 * first deviation on, a frame goes out as soon as it is done.
 */
export class Outbox {
  readonly #nodes: Plan['nodes'];
  readonly #progress: Progress;
  /** The position of the first node that is not done, or `undefined` once the file's order is given up. */
  #position: number | undefined = 0;
  /** The nodes beyond that position that are done. */
  readonly #withheld = new Set<ServerNode>();

  constructor({ nodes }: Plan, progress: Progress) {
    this.#nodes = nodes;
    this.#progress = progress;
  }

  get isWithholding(): boolean {
    return this.#withheld.size > 0;
  }

  /** The frame that a client sends next if it keeps to the file's order. */
  get next(): ClientNode | undefined {
    const node = this.#position === undefined ? undefined : this.#nodes[this.#position];
    return node?.kind === 'client' ? node : undefined;
  }

  /** Takes nodes that have just been completed, and returns those that are due. */
  add(completed: ServerNode[]): ServerNode[] {
    if (this.#position === undefined) return this.#send(completed.sort(byLine));
    const due: ServerNode[] = [];
    for (let node; (node = this.#nodes[this.#position]) && this.#progress.isDone(node); this.#position++) {
      if (node.kind === 'server') due.push(node);
    }
    if (this.#withheld.size > 0) for (const node of due) this.#withheld.delete(node);
    const sent = this.#send(due);
    for (const node of completed) if (!this.#progress.isSent(node)) this.#withheld.add(node);
    return sent;
  }

  /** Gives up the file's order, and returns what that was holding back. */
  relax(): ServerNode[] {
    if (this.#position === undefined) return [];
    this.#position = undefined;
    const withheld = [...this.#withheld];
    this.#withheld.clear();
    return this.add(withheld);
  }

  #send(nodes: ServerNode[]): ServerNode[] {
    const unsent = nodes.filter((node) => !this.#progress.isSent(node));
    for (const node of unsent) this.#progress.markSent(node);
    return unsent;
  }
}
