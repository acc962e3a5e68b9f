import { TapeError } from '../errors.ts';
import type { Frame } from '../wire/frame.ts';
import type { Output } from './output.ts';
import { ALL_THREADS, type Order } from './frame-tracker.ts';

interface Hold {
  isReleased: boolean;
  reached: Promise<Frame>;
  reach(frame: Frame): void;
}

/** The named holds of one tape. */
export class Holds {
  readonly #holds = new Map<string, Hold>();

  constructor(names: string[]) {
    for (const name of names) {
      let reach!: Hold['reach'];
      const reached = new Promise<Frame>((resolve) => (reach = resolve));
      this.#holds.set(name, { isReleased: false, reached, reach });
    }
  }

  named(name: string): Hold {
    const hold = this.#holds.get(name);
    if (hold) return hold;
    const names = [...this.#holds.keys()].join(', ');
    throw new TapeError('usage', `no edit has the hold ${JSON.stringify(name)}`, {
      hint: names
        ? `The holds are: ${names}.`
        : 'Add an edit such as {"at": "turn/completed", "hold": "end"}.',
    });
  }
}

/** Outputs that go out together, or are kept back together. */
export interface Delivery extends Order {
  outputs: Output[];
  /** Whether a hold keeps this very delivery back. It may add outputs for the moment at which it is reached. */
  isHeld?(due: Output[]): boolean;
}

/** Keeps back the held deliveries of one connection, and those that follow from them. */
export class HeldDeliveries {
  #waiting: Delivery[] = [];
  readonly #blockedThreads = new Set<string>();

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  /** Returns the outputs that may go out now. */
  pass(deliveries: Delivery[]): Output[] {
    const due: Output[] = [];
    for (const delivery of deliveries) {
      if (this.#isBehind(delivery) || delivery.isHeld?.(due)) {
        this.#waiting.push(delivery);
        for (const thread of delivery.leads) this.#blockedThreads.add(thread);
      } else {
        for (const output of delivery.outputs) due.push(output);
      }
    }
    return due;
  }

  /** Returns the outputs that may go out after a release. */
  retry(): Output[] {
    const waiting = this.#waiting;
    this.#waiting = [];
    this.#blockedThreads.clear();
    return this.pass(waiting);
  }

  #isBehind({ follows }: Delivery): boolean {
    if (this.isEmpty) return false;
    const blocked = this.#blockedThreads;
    return (
      blocked.has(ALL_THREADS) || follows.some((thread) => thread === ALL_THREADS || blocked.has(thread))
    );
  }
}
