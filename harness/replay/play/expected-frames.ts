import type { Frame } from '../../wire/frame.ts';
import type { MethodFrames } from '../plan/frame-index.ts';
import type { ClientNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { MethodQueue } from './method-queue.ts';
import type { Progress } from './progress.ts';

/** The recorded frames that a client may still send, arranged so that a live frame finds its own quickly. */
export class ExpectedFrames {
  readonly #plan: Plan;
  readonly #progress: Progress;
  readonly #queues = new Map<MethodFrames, MethodQueue>();
  /** No required frame before this position is still to come. */
  #position = 0;

  constructor(plan: Plan, progress: Progress) {
    this.#plan = plan;
    this.#progress = progress;
  }

  /** The first required frame that is still to come. */
  get awaited(): ClientNode | undefined {
    const { required } = this.#plan;
    while (this.#position < required.length && this.#progress.isDone(required[this.#position]!))
      this.#position++;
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

  /** Takes notice of a frame that is to come once more. */
  reopen(node: ClientNode): void {
    const { frames, required } = this.#plan;
    this.#queueOf(frames.like(node.message.entry.frame)!).reopen(frames.groupOf(node));
    if (node.presence.isRequired) this.#position = Math.min(this.#position, required.indexOf(node));
  }

  #queueOf(frames: MethodFrames): MethodQueue {
    let queue = this.#queues.get(frames);
    if (!queue) this.#queues.set(frames, (queue = new MethodQueue(frames, this.#progress)));
    return queue;
  }
}
