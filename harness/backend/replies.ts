import type { NumberedStep } from './events.ts';
import type { Action, Reply } from './script.ts';

interface Slot extends Reply {
  number: number;
  uses: number;
}

/** The replies of a script, and which of them have been used. */
export class Replies {
  readonly #slots: Slot[] = [];

  add(reply: Reply): void {
    this.#slots.push({ ...reply, number: this.#slots.length + 1, uses: 0 });
  }

  discardUnused(): void {
    for (const slot of this.#slots) if (slot.uses === 0) Object.assign(slot, { when: undefined, uses: 1 });
  }

  takeFor(prompt: string): NumberedStep[] | undefined {
    const fitting = this.#slots.filter(({ when }) => when !== undefined && prompt.includes(when));
    return take(
      fitting.find(({ uses }) => uses === 0) ??
        fitting.at(-1) ??
        this.#slots.find((slot) => slot.when === undefined && slot.uses === 0 && !compacts(slot)),
    );
  }

  takeCompaction(): NumberedStep[] | undefined {
    return take(this.#slots.find((slot) => slot.uses === 0 && compacts(slot)));
  }
}

/** Ids follow the script and not the order of requests, so parallel turns get the same ones every time. */
export function numbered(steps: Action[], prefix: string, suffix = ''): NumberedStep[] {
  return steps.map((step, index) => ({ step, id: `${prefix}_${index + 1}${suffix}` }));
}

function take(slot: Slot | undefined): NumberedStep[] | undefined {
  return slot && numbered(slot.steps, String(slot.number), slot.uses++ === 0 ? '' : `_${slot.uses}`);
}

function compacts({ steps }: Reply): boolean {
  return steps.some((step) => 'compact' in step);
}
