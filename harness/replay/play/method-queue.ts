import type { Frame } from '../../wire/frame.ts';
import type { Group, MethodFrames } from '../plan/frame-index.ts';
import type { ClientNode } from '../plan/graph.ts';
import type { Progress } from './progress.ts';

/** The recorded frames of one method in one thread that a client may still send. */
export class MethodQueue {
  readonly #frames: MethodFrames;
  readonly #progress: Progress;
  /** The groups that may have a frame which is still to come. */
  readonly #open: Set<Group>;
  /** Groups of reads that have been served. They may repeat, but the open ones are likelier. */
  readonly #served = new Set<Group>();
  /** In a group of reads, the one served last. In any other group, all frames before this one have come. */
  readonly #positions = new Map<Group, number>();

  constructor(frames: MethodFrames, progress: Progress) {
    this.#frames = frames;
    this.#progress = progress;
    this.#open = new Set(frames.groups.values());
  }

  /** The nodes that a live frame may stand for: one from each group, and first the one with an equal frame. */
  *candidates(frame: Frame): Generator<ClientNode> {
    const equal = this.#frames.groups.size > 1 ? this.#frames.equalTo(frame) : undefined;
    const first = equal && this.#nextIn(equal);
    if (first) yield first;
    for (const group of this.#open) {
      const node = this.#nextIn(group);
      if (node && !this.#progress.isDone(node)) {
        if (group !== equal) yield node;
      } else {
        this.#open.delete(group);
        if (node) this.#served.add(group);
      }
    }
    for (const group of this.#served) if (group !== equal) yield this.#nextRead(group);
  }

  /** Takes notice that a frame of this group is to come once more. */
  reopen(group: Group): void {
    this.#positions.delete(group);
    this.#open.add(group);
  }

  #nextIn(group: Group): ClientNode | undefined {
    if (group[0]!.presence.isRead) return this.#nextRead(group);
    let at = this.#positions.get(group) ?? 0;
    while (at < group.length && this.#progress.isDone(group[at]!)) at++;
    this.#positions.set(group, at);
    return group[at];
  }

  /** The answers of the latest state that the client has reached come in order, and the last one repeats. */
  #nextRead(group: Group): ClientNode {
    let at = this.#positions.get(group) ?? 0;
    for (let next = endOfState(group, at); this.#isReached(group[next]); next = endOfState(group, next))
      at = next;
    while (this.#progress.isDone(group[at]!) && this.#isReached(group[at + 1])) at++;
    this.#positions.set(group, at);
    return group[at]!;
  }

  #isReached(read: ClientNode | undefined): boolean {
    if (!read?.presence.isRead) return false;
    const { after, afterTurn } = read;
    const progress = this.#progress;
    return (
      (!after || progress.live.has(after)) &&
      (!afterTurn || progress.isSent(afterTurn)) &&
      progress.isReady(read)
    );
  }
}

/** The first read that was recorded in a later state than the one at `start`. */
function endOfState(reads: Group, start: number): number {
  const { after, afterTurn } = reads[start]!;
  let [low, high] = [start + 1, reads.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (reads[middle]!.after === after && reads[middle]!.afterTurn === afterTurn) low = middle + 1;
    else high = middle;
  }
  return low;
}
