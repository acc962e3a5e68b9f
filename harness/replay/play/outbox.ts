import { lineOf, type Cue, type Step } from '../plan/graph.ts';

/**
 * Decides when a cue that is done goes out. While the client does exactly what was recorded, nothing passes
 * the first frame that it has yet to send, so the server's frames keep the file's order. From its first
 * deviation on, a cue goes out as soon as it is done.
 */
export class Outbox {
  readonly #nodes: (Step | Cue)[];
  /** The first node that has not been played, or `undefined` once the file's order is given up. */
  #horizon: number | undefined = 0;
  #withheld: number;

  constructor(nodes: (Step | Cue)[]) {
    this.#nodes = nodes;
    this.#withheld = nodes.filter((node) => node.done).length;
  }

  get isWithholding(): boolean {
    return this.#horizon !== undefined && this.#withheld > 0;
  }

  /** The frame that a client sends next if it keeps to the file's order. */
  get next(): Step | undefined {
    const node = this.#horizon === undefined ? undefined : this.#nodes[this.#horizon];
    return node?.kind === 'step' ? node : undefined;
  }

  /** Takes cues that have just been completed, and returns those that are due. */
  add(cues: Cue[]): Cue[] {
    if (this.#horizon === undefined) return send(cues.sort((a, b) => lineOf(a) - lineOf(b)));
    const start = this.#horizon;
    while (this.#nodes[this.#horizon]?.done) this.#horizon++;
    const due = send(this.#nodes.slice(start, this.#horizon));
    this.#withheld += cues.length - due.length;
    return due;
  }

  /** Gives up the file's order, and returns what that was holding back. */
  relax(): Cue[] {
    const rest = this.#horizon === undefined ? [] : this.#nodes.slice(this.#horizon);
    this.#horizon = undefined;
    return send(rest);
  }
}

function send(nodes: (Step | Cue)[]): Cue[] {
  const due = nodes.filter((node): node is Cue => node.kind === 'cue' && node.done && !node.sent);
  for (const cue of due) cue.sent = true;
  return due;
}
