import type { Thread, Turn } from '../../conversation/model.ts';
import { lineageOf, type Numbered, type NumberedThread } from './row.ts';

/** A thread that lies deeper than this is shown at this depth. */
const MAX_DEPTH = 4;

/** Numbers threads and turns over a whole file, since a later process may resume the thread of an earlier one. */
export class Numbering {
  readonly #threads = new Map<string, { thread: NumberedThread; turns: Map<string, Numbered> }>();

  thread(thread: Thread): NumberedThread {
    return this.#known(thread).thread;
  }

  turn({ id, thread }: Turn): Numbered {
    const { turns } = this.#known(thread);
    let turn = turns.get(id);
    if (!turn) turns.set(id, (turn = { id, number: turns.size + 1 }));
    return turn;
  }

  #known({ id, parent }: Thread) {
    let known = this.#threads.get(id);
    if (!known) {
      known = { thread: { id, number: this.#threads.size + 1 }, turns: new Map() };
      this.#threads.set(id, known);
    }
    if (parent && !known.thread.parent) {
      const above = lineageOf(this.thread(parent));
      // Two processes of one file could each claim the other's thread.
      if (!above.includes(known.thread)) known.thread.parent = above.slice(0, MAX_DEPTH).at(-1);
    }
    return known;
  }
}
