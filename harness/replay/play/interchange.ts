import type { Frame } from '../../wire/frame.ts';
import type { Aliases } from './aliases.ts';
import type { Binding, LiveValues } from '../match/live-values.ts';
import { complete, type Cue, type Step } from '../plan/graph.ts';
import type { Matcher } from '../match/matcher.ts';
import type { Opening } from '../plan/plan.ts';

/** What an exchange of threads changed. */
export interface Exchange {
  /** An opening request that the client has yet to send after all. */
  reopened?: Step;
  /** Cues that were waiting for the other opening request. */
  cues: Cue[];
}

/**
 * Threads that were opened alike and have not been used are interchangeable. A client that runs several
 * prompts at once gives them to its threads in no fixed order.
 */
export class Interchange {
  readonly #unused: Map<string, Opening>;
  readonly #matcher: Matcher;
  readonly #values: LiveValues;
  readonly #aliases: Aliases;
  /** What matching each opening request bound, such as the thread's own directory. */
  readonly #bound = new Map<Step, Binding[]>();

  constructor(openings: Map<string, Opening>, matcher: Matcher, values: LiveValues, aliases: Aliases) {
    this.#unused = new Map([...openings].filter(([, { step }]) => step.message.method === 'thread/start'));
    this.#matcher = matcher;
    this.#values = values;
    this.#aliases = aliases;
  }

  played(step: Step, bound: Binding[]): void {
    if (step.thread === undefined || step.role === 'read') return;
    if (this.#unused.get(step.thread)?.step === step) this.#bound.set(step, bound);
    else this.#unused.delete(step.thread);
  }

  /** Lets the client's thread stand for the first other one with which `fits` holds. */
  exchange(thread: string, fits: (opening: Step) => boolean): Exchange | undefined {
    const own = this.#unused.get(thread);
    if (!own?.step.live) return undefined;
    for (const [otherThread, other] of this.#unused) {
      if (other === own) continue;
      const bound = new Map<Step, Binding[]>();
      const crosses = (step: Step, live: Frame | undefined) => {
        const made = live ? this.#matcher.match('thread/start', step.message.entry.frame, live) : [];
        return made !== undefined && Boolean(bound.set(step, made));
      };
      this.#aliases.swap(thread, otherThread);
      const kept = this.#values.attempt(() => {
        for (const { step } of [own, other]) this.#values.forget(this.#bound.get(step) ?? []);
        return crosses(other.step, own.step.live) && crosses(own.step, other.step.live) && fits(other.step);
      });
      if (kept) {
        for (const [step, made] of bound) this.#bound.set(step, made);
        return trade(own, other);
      }
      this.#aliases.swap(thread, otherThread);
    }
    return undefined;
  }
}

function trade(own: Opening, other: Opening): Exchange {
  [own.step.live, other.step.live] = [other.step.live, own.step.live];
  if (other.step.done) return { cues: [] };
  // The client has had one opening and is owed the other, whichever of the two the recording calls which.
  for (const cue of other.cues) cue.sent = true;
  for (const cue of own.cues) cue.done = cue.sent = false;
  own.step.done = false;
  return { reopened: own.step, cues: complete(other.step) };
}
