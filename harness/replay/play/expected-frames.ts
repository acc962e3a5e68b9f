import type { Frame } from '../../wire/frame.ts';
import type { Group, MethodFrames } from '../plan/frame-index.ts';
import type { ClientNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { MethodQueue } from './method-queue.ts';
import type { Progress } from './progress.ts';
import type { Refusals } from './refusals.ts';

/** The recorded frames that a client may still send, arranged so that a live frame finds its own quickly. */
export class ExpectedFrames {
  readonly #plan: Plan;
  readonly #progress: Progress;
  readonly #refusals: Refusals;
  /** Reads that came out of the file's order. One read stands for all that are equal to it. */
  readonly #served = new Set<Group>();
  readonly #queues = new Map<MethodFrames, MethodQueue>();
  /** No required frame before this position is still to come. */
  #position = 0;

  constructor(plan: Plan, progress: Progress, refusals: Refusals) {
    this.#refusals = refusals;
    this.#plan = plan;
    this.#progress = progress;
  }

  /** The first required frame that is still to come. */
  get awaited(): ClientNode | undefined {
    const { required } = this.#plan;
    while (this.#position < required.length && !this.#isMissing(required[this.#position]!)) this.#position++;
    return required[this.#position];
  }

  /** The nodes of a frame's method and thread that it may stand for, the likeliest first. */
  candidates(frame: Frame): Iterable<ClientNode> {
    const frames = this.#plan.frames.like(frame);
    return frames ? this.#queueOf(frames).candidates(frame) : [];
  }

  /** The same, from every thread. */
  inAnyThread(frame: Frame): ClientNode[] {
    return this.#plan.frames
      .withMethodOf(frame)
      .flatMap((frames) => [...this.#queueOf(frames).candidates(frame)]);
  }

  /** The nodes that a frame was probably meant to be, when it matches none. */
  nearest(frame: Frame): ClientNode[] {
    return this.#plan.frames.like(frame) ? [...this.candidates(frame)] : this.inAnyThread(frame);
  }

  /** Takes notice that a read has been sent, whichever of the equal recorded ones it is. */
  markServed(read: ClientNode): void {
    this.#served.add(this.#plan.frames.groupOf(read));
  }

  /** Takes notice of a frame that is to come once more. */
  reopen(node: ClientNode): void {
    const { frames } = this.#plan;
    this.#queueOf(frames.like(node.message.entry.frame)!).reopen(frames.groupOf(node));
    this.reconsiderFrom(node);
  }

  /** Takes notice that a frame, or one after it, may be required again. */
  reconsiderFrom({ index }: ClientNode): void {
    const { required } = this.#plan;
    while (this.#position > 0 && required[this.#position - 1]!.index >= index) this.#position--;
  }

  #isMissing(node: ClientNode): boolean {
    if (this.#progress.isDone(node) || this.#refusals.excuses(node)) return false;
    return (
      !node.presence.isRead || this.#served.size === 0 || !this.#served.has(this.#plan.frames.groupOf(node))
    );
  }

  #queueOf(frames: MethodFrames): MethodQueue {
    let queue = this.#queues.get(frames);
    if (!queue) this.#queues.set(frames, (queue = new MethodQueue(frames, this.#progress)));
    return queue;
  }
}
