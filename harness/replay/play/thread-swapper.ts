import type { Binding } from '../match/live-values.ts';
import type { Matcher } from '../match/matcher.ts';
import type { ClientNode, ServerNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import type { Opening } from '../plan/lane.ts';
import type { Aliases } from './aliases.ts';
import type { Progress } from './progress.ts';

/** What a swap of two threads changed. */
export interface Swap {
  /** If the other thread had not been opened: its request now counts as sent, and this thread's as still to come. */
  requests?: { taken: ClientNode; reopened: ClientNode };
  /** What was waiting for the other opening request. */
  completed: ServerNode[];
}

/**
 * Threads that were opened alike and have not been used are interchangeable. A client that runs several
 * prompts at once gives them to its threads in no fixed order.
 */
export class ThreadSwapper {
  readonly #openings: Plan['openings'];
  readonly #progress: Progress;
  readonly #matcher: Matcher;
  readonly #aliases: Aliases;
  readonly #used = new Set<string>();
  /** What matching each opening request bound, such as the thread's own directory. */
  readonly #bound = new Map<ClientNode, Binding[]>();

  constructor({ openings }: Plan, progress: Progress, matcher: Matcher, aliases: Aliases) {
    this.#openings = openings;
    this.#progress = progress;
    this.#matcher = matcher;
    this.#aliases = aliases;
  }

  played(node: ClientNode, bound: Binding[]): void {
    const { thread, role } = node.message;
    if (!thread || node.presence.isRead) return;
    if (role === 'opens-thread') this.#bound.set(node, bound);
    else this.#used.add(thread.id);
  }

  /** Lets the client's thread stand for the first other one with whose opening request `fits` holds. */
  swap(thread: string, fits: (opening: ClientNode) => boolean): Swap | undefined {
    const own = this.#openings.get(thread);
    if (!own || !this.#isUnused(thread, own) || !this.#progress.live.has(own.request)) return undefined;
    for (const [otherThread, other] of this.#openings) {
      if (other === own || !this.#isUnused(otherThread, other)) continue;
      this.#aliases.swap(thread, otherThread);
      if (this.#rematch(own.request, other.request, fits)) return this.#trade(own, other);
      this.#aliases.swap(thread, otherThread);
    }
    return undefined;
  }

  #isUnused(thread: string, { request }: Opening): boolean {
    return request.message.role === 'opens-thread' && !this.#used.has(thread);
  }

  /** Matches each of two opening requests with what the client sent for the other. It changes nothing if that fails. */
  #rematch(own: ClientNode, other: ClientNode, fits: (opening: ClientNode) => boolean): boolean {
    const { values } = this.#matcher;
    const bound = new Map<ClientNode, Binding[]>();
    const takesFrameOf = (node: ClientNode, giver: ClientNode) => {
      const live = this.#progress.live.get(giver);
      const made = live ? this.#matcher.match(node.message.method, node.message.entry.frame, live) : [];
      if (made) bound.set(node, made);
      return made !== undefined;
    };
    const kept = values.attempt(() => {
      for (const node of [own, other]) values.forget(this.#bound.get(node) ?? []);
      return takesFrameOf(other, own) && takesFrameOf(own, other) && fits(other);
    });
    if (kept) for (const [node, made] of bound) this.#bound.set(node, made);
    return kept !== undefined;
  }

  #trade(own: Opening, other: Opening): Swap {
    const progress = this.#progress;
    const { live } = progress;
    const othersFrame = live.get(other.request);
    live.set(other.request, live.get(own.request)!);
    if (othersFrame) {
      live.set(own.request, othersFrame);
      return { completed: [] };
    }
    // The client has had the frames of one opening and is owed those of a second, whichever thread is which.
    live.delete(own.request);
    for (const node of other.effects) progress.markSent(node);
    for (const node of [own.request, ...own.effects]) progress.reset(node);
    return {
      requests: { taken: other.request, reopened: own.request },
      completed: progress.complete(other.request),
    };
  }
}
