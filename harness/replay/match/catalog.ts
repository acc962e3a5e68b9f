import { threadIdOf } from '../../protocol/ids.ts';
import { idOf, kindOf, methodOf, type Frame } from '../../wire/frame.ts';
import type { Cue, Step } from '../plan/graph.ts';
import { Shelf } from './shelf.ts';

/** The steps of a plan, arranged so that a live frame finds its own without a search. */
export class Catalog {
  /** By label, then by thread. */
  readonly #shelves = new Map<string, Map<string | undefined, Shelf>>();
  readonly #required: Step[] = [];
  /** No required step before this one is still to come. */
  #progress = 0;

  constructor(nodes: (Step | Cue)[]) {
    for (const step of nodes) {
      if (step.kind !== 'step') continue;
      const { frame } = step.message.entry;
      const [label, thread] = [labelOf(frame), threadIdOf(frame)];
      const byThread = this.#shelves.get(label) ?? new Map<string | undefined, Shelf>();
      const shelf = byThread.get(thread) ?? new Shelf();
      this.#shelves.set(label, byThread.set(thread, shelf));
      shelf.steps.push(step);
      if (step.role === 'required') this.#required.push(step);
    }
  }

  /** The first required step that is still to come. */
  get awaited(): Step | undefined {
    while (this.#required[this.#progress]?.done) this.#progress++;
    return this.#required[this.#progress];
  }

  /** The steps of a frame's method and thread that it may stand for, the likeliest first. */
  candidates(frame: Frame): Iterable<Step> {
    return this.#shelfOf(frame)?.candidates(frame) ?? [];
  }

  /** The same, from every thread. */
  namesakes(frame: Frame): Step[] {
    const shelves = this.#shelves.get(labelOf(frame))?.values() ?? [];
    return [...shelves].flatMap((shelf) => [...shelf.candidates(frame)]);
  }

  /** The steps that a frame was probably meant to be, when it matches none. */
  rivals(frame: Frame): Step[] {
    return this.#shelfOf(frame) ? [...this.candidates(frame)] : this.namesakes(frame);
  }

  /** Every step with a frame's method and thread, played or not. */
  recordedLike(frame: Frame): Step[] {
    return this.#shelfOf(frame)?.steps ?? [];
  }

  /** Takes notice of a step that is to come once more. */
  reopen(step: Step): void {
    this.#shelfOf(step.message.entry.frame)?.reopen(step);
    if (step.role === 'required') this.#progress = Math.min(this.#progress, this.#required.indexOf(step));
  }

  #shelfOf(frame: Frame): Shelf | undefined {
    return this.#shelves.get(labelOf(frame))?.get(threadIdOf(frame));
  }
}

/** A method, or for an answer the id of its question, which replay leaves as it was recorded. */
function labelOf(frame: Frame): string {
  const kind = kindOf(frame);
  return `${kind} ${kind === 'response' ? JSON.stringify(idOf(frame)) : methodOf(frame)}`;
}
