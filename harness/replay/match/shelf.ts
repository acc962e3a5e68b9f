import stableStringify from 'fast-json-stable-stringify';
import type { Frame } from '../../wire/frame.ts';
import { isReady, type Step } from '../plan/graph.ts';
import { bodyOf } from './matcher.ts';

/** Recorded steps with equal frames, in file order. */
interface Group {
  steps: Step[];
  /** For reads, the one served last. Otherwise, no step before this one is still to come. */
  at: number;
}

/** The requests and notifications of one method in one thread. */
export class Shelf {
  readonly steps: Step[] = [];
  #byBody: Map<string, Group> | undefined;
  /** The groups with a step that is still to come. */
  readonly #open = new Set<Group>();
  /** Groups of reads that have been served. They may repeat, but the others are likelier. */
  readonly #served = new Set<Group>();

  /** The steps that a live frame may stand for: one from each group, the one with an equal frame first. */
  *candidates(frame: Frame): Generator<Step> {
    const byBody = this.#index();
    const equal = byBody.size > 1 ? byBody.get(keyOf(frame)) : undefined;
    const first = equal && nextOf(equal);
    if (first) yield first;
    for (const group of this.#open) {
      const step = nextOf(group);
      if (step && !step.done) {
        if (group !== equal) yield step;
      } else {
        this.#open.delete(group);
        if (step) this.#served.add(group);
      }
    }
    for (const group of this.#served) if (group !== equal) yield nextRead(group);
  }

  /** Takes notice of a step that is to come once more. */
  reopen(step: Step): void {
    const group = this.#index().get(keyOf(step.message.entry.frame))!;
    group.at = Math.min(group.at, group.steps.indexOf(step));
    this.#open.add(group);
  }

  /** Built on first use, so that start-up does not pay for methods that come later. */
  #index(): Map<string, Group> {
    if (this.#byBody) return this.#byBody;
    this.#byBody = new Map();
    for (const step of this.steps) {
      const key = keyOf(step.message.entry.frame);
      const group = this.#byBody.get(key) ?? { steps: [], at: 0 };
      group.steps.push(step);
      this.#byBody.set(key, group);
      this.#open.add(group);
    }
    return this.#byBody;
  }
}

function keyOf(frame: Frame): string {
  return stableStringify(bodyOf(frame));
}

function nextOf(group: Group): Step | undefined {
  const { steps } = group;
  if (steps[0]!.role === 'read') return nextRead(group);
  while (steps[group.at]?.done) group.at++;
  return steps[group.at];
}

/** The answers of the latest state that the client has reached come in order, and the last one repeats. */
function nextRead(group: Group): Step {
  const { steps } = group;
  const isReached = (step: Step | undefined) =>
    step?.role === 'read' && (step.after?.done ?? true) && isReady(step);
  while (steps[group.at]!.done && isReached(steps[group.at + 1])) group.at++;
  for (let next = endOfState(steps, group.at); isReached(steps[next]); next = endOfState(steps, next)) {
    group.at = next;
  }
  return steps[group.at]!;
}

/** The first read that was recorded in a later state than the one at `start`. */
function endOfState(steps: Step[], start: number): number {
  let [low, high] = [start + 1, steps.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (steps[middle]!.after === steps[start]!.after) low = middle + 1;
    else high = middle;
  }
  return low;
}
